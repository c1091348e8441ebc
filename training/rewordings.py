"""Faithful sentences made by putting synonyms into a source's, so that a changed word is not always a misreport."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

from labelled import Answer, Record, Sentence

SOURCE_SENTENCE = r"(?<=[.!?]\s)[A-Z][^.!?\n]{30,220}\.(?=\s)"
SYNONYMS = Path(__file__).parent.parent / "crates/analysis/src/sources/sentences/synonyms.txt"
LINES = [line.split() for line in SYNONYMS.read_text().splitlines()]
# The first words of a line are the plainest, and the likeliest to fit any context.
PLAINEST = 4
SYNONYMS_OF = {
    word: [other for other in line[:PLAINEST] if other != word and "_" not in other] for line in LINES for word in line
}
LEAST_SHARE_CHANGED = 0.15


def reworded(text: str, chance: random.Random) -> str:
    def synonym(found: re.Match[str]) -> str:
        word = found[0].lower()
        stem, ending = (word[:-1], "s") if word not in SYNONYMS_OF and word.endswith("s") else (word, "")
        return chance.choice(SYNONYMS_OF[stem]) + ending if SYNONYMS_OF.get(stem) else found[0]

    changed = re.sub(r"\b[A-Za-z]+\b", synonym, text)
    return changed[0].upper() + changed[1:]


def from_sources(prompt: Record, chance: random.Random) -> Iterator[Answer]:
    for source in prompt["sources"]:
        for found in re.finditer(SOURCE_SENTENCE, source["text"]):
            text = reworded(found[0], chance)
            changes = [old != new for old, new in zip(found[0].split(), text.split(), strict=True)]
            if sum(changes) >= LEAST_SHARE_CHANGED * len(changes):
                sentence = Sentence(0, len(text), "paraphrase", [[source["name"], *found.span()]])
                yield Answer(prompt["id"], text, [sentence], "altered")
