"""Annotated sentences, in the form that the parser reads them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

SHIPPABLE = ("ewt", "gumopen", "eslspok")
SHAPES = 5
TYPOGRAPHY = str.maketrans("’‘`´“”„«»‐‑‒–—―−", '\'\'\'\'"""""-------', "\u00ad")


class Word(NamedTuple):
    form: str
    lemma: str = "_"
    tag: str = "X|FW"  # UPOS|XPOS
    head: int = -1  # index in the sentence, -1 for a root
    relation: str = "dep"


Sentence = list[Word]


def key(form: str) -> str:
    """The word as the lexicon lists it. Mirrors `syntax::words::network_key`."""
    folded = unicodedata.normalize("NFKC", form.translate(TYPOGRAPHY)).lower()
    if folded == "''":
        return '"'
    if re.fullmatch(r"\.{2,}", folded):
        return "..."
    if re.fullmatch(r"[!?.]+", folded):
        return "?" if "?" in folded else "!" if "!" in folded else "."
    if re.fullmatch(r"([^\w\s])\1+", folded):
        return folded[0]
    if re.search(r"://|^www\.|\w@\w", folded):
        return "<address>"
    return folded if folded in ("1", "2") else re.sub(r"[0-9]", "0", folded)


def shape(form: str) -> int:
    """Mirrors `text::Shape`: lower, capitalised, upper, numeric, other."""
    letters = [c for c in form if c.isalpha()]
    if not letters:
        return 3 if any(c.isdigit() for c in form) else 4
    if len(letters) > 1 and all(c.isupper() for c in letters):
        return 2
    return 1 if letters[0].isupper() else 0


def read(path: Path) -> Iterator[Sentence]:
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        rows = (line.split("\t") for line in block.split("\n"))
        words = [Word(r[1], r[2], f"{r[3]}|{r[4]}", int(r[6]) - 1, r[7]) for r in rows if r[0].isdigit()]
        yield mark_agents(words) if path.name.startswith("eslspok") else words


def mark_agents(words: Sentence) -> Sentence:
    """ESLSpok leaves a passive's by-phrase as a plain oblique; the other treebanks mark it."""
    passives = {w.head for w in words if w.relation.endswith(":pass")}
    after_by = {w.head for w in words if w.relation == "case" and w.form.lower() == "by"}
    agents = {i for i in after_by if words[i].relation == "obl" and words[i].head in passives}
    return [w._replace(relation="obl:agent") if i in agents else w for i, w in enumerate(words)]


def load(data: Path, split: str) -> list[Sentence]:
    return [s for name in SHIPPABLE for s in read(data / "treebanks" / f"{name}-{split}.conllu")]


def join(first: Sentence, second: Sentence) -> Sentence:
    """Two trees side by side, as in a run-on or after a heading."""
    return first + [w._replace(head=w.head + len(first) if w.head >= 0 else -1) for w in second]


class Labels:
    """The commonest tags and relations; a rare one falls back on its nearest common kin."""

    def __init__(self, sentences: list[Sentence]) -> None:
        self.tags = [t for t, _ in Counter(w.tag for s in sentences for w in s).most_common(64)]
        self.relations = [r for r, _ in Counter(w.relation for s in sentences for w in s).most_common(48)]
        self.tag_ids = self._index(self.tags, "|")
        self.relation_ids = self._index(self.relations, ":")

    @staticmethod
    def _index(names: list[str], separator: str) -> dict[str, int]:
        kin = {name.split(separator)[0]: i for i, name in reversed(list(enumerate(names)))}
        return kin | {name: i for i, name in enumerate(names)}

    def tag(self, word: Word) -> int:
        return self.tag_ids.get(word.tag, self.tag_ids.get(word.tag.split("|")[0], 0))

    def relation(self, word: Word) -> int:
        fallback = self.relation_ids.get(word.relation.split(":")[0], self.relation_ids["dep"])
        return self.relation_ids.get(word.relation, fallback)
