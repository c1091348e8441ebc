"""Misreports made by changing one word of a faithful sentence. The written ones in labels/ reword more."""

import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from labelled import Answer, Record, Sentence

OPPOSITES = Path(__file__).parent.parent / "crates/analysis/src/sources/sentences/opposites.txt"
NAME = r"(?<=[a-z,] )[A-Z][a-z]{3,}(?= [a-z]|[,.])"
SOURCE_SENTENCE = r"(?<=[.!?]\s)[A-Z][^.!?\n]{30,220}\.(?=\s)"
LONGEST_STUDENT_SENTENCE = 170
COMMONEST_OF_A_SIDE = 3


def opposites() -> dict[str, str]:
    scales = [[side.split() for side in line.split("|")] for line in OPPOSITES.read_text().splitlines()]
    pairs = [(scale[side], scale[1 - side][0]) for scale in scales for side in (0, 1)]
    return {word: opposite for words, opposite in pairs for word in words[:COMMONEST_OF_A_SIDE]}


OPPOSITE_OF = opposites()


def changes(text: str, names: list[str], chance: random.Random) -> Iterator[tuple[str, str]]:
    """Each way to change the text, with the word that the change turns on."""

    def put(found: re.Match[str], words: str) -> str:
        return text[: found.start()] + words + text[found.end() :]

    for found in re.finditer(
        r"\b(?:is|are|was|were|can|could|will)\b(?! not| no\b| never|'t)(?= (?:an? |the |be )?(\w+))", text
    ):
        yield put(found, found[0] + " not"), found[1]
    for found in re.finditer(r" (not|never)\b(?! only| just)", text):
        yield put(found, ""), found[1]
    for found in re.finditer(r"\b\d{2,4}\b(?![,.]\d)", text):
        yield put(found, str(int(found[0]) + chance.choice([23, 41, 112]))), found[0]
    for found in re.finditer(r"\b(" + "|".join(OPPOSITE_OF) + r")\b", text):
        yield put(found, OPPOSITE_OF[found[0]]), found[0]
    for found in re.finditer(NAME, text):
        if others := [name for name in names if name not in text]:
            yield put(found, chance.choice(others)), found[0]


def altered(prompt: Record, text: str, cited: list[Any], chance: random.Random) -> list[Answer]:
    """One misreport, if a change turns on a word that the cited passage has."""
    texts = {source["name"]: source["text"] for source in prompt["sources"]}
    passage = " ".join(texts[name][start:end] for name, start, end in cited)
    names = sorted(set(re.findall(NAME, texts[cited[0][0]])))
    words = set(re.findall(r"\w+", passage))
    variants = [variant for variant, word in changes(text, names, chance) if word in words]
    chosen = chance.sample(variants, min(1, len(variants)))
    return [Answer(prompt["id"], own, [Sentence(0, len(own), "contradiction", cited)], "altered") for own in chosen]


def from_sources(prompt: Record, chance: random.Random) -> Iterator[Answer]:
    for source in prompt["sources"]:
        for found in re.finditer(SOURCE_SENTENCE, source["text"]):
            yield from altered(prompt, found[0], [[source["name"], *found.span()]], chance)


def from_paraphrases(answer: Answer, prompt: Record, chance: random.Random) -> Iterator[Answer]:
    for start, end, label, cited in answer.sentences:
        if label == "paraphrase" and cited and end - start <= LONGEST_STUDENT_SENTENCE:
            yield from altered(prompt, answer.text[start:end], cited, chance)
