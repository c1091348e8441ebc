"""The parser from raw text: tags, trees, subjects and objects, learners' errors, and pronouns."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from harness import Harness

ROLES = {"nsubj": "subject", "obl:agent": "subject", "obj": "object", "nsubj:pass": "object"}
FLOORS = {"ewt": 88.1, "gumessay": 86.4, "gumopen": 86.4, "eslspok": 91.0}
PRONOUNS = {"he", "him", "his", "she", "her", "it", "its", "they", "them", "their"}
AGREEMENT = {"is": "are", "are": "is", "was": "were", "were": "was", "has": "have", "does": "do"}


@dataclass(frozen=True)
class Word:
    form: str
    upos: str
    penn: str
    head: int  # in the same list, -1 for a root
    relation: str
    misc: str


def words_of(block: str) -> list[Word]:
    """The words of one or more sentences, as one list."""
    words: list[Word] = []
    first = 0
    for row in (line.split("\t") for line in block.split("\n")):
        if row[0].isdigit():
            first = len(words) if row[0] == "1" else first
            words.append(Word(row[1], row[3], row[4], first + int(row[6]) - 1 if row[6] != "0" else -1, row[7], row[9]))
    return words


def sentences(path: Path) -> Iterator[tuple[str, list[Word]]]:
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        words = words_of(block)
        if path.name.startswith("eslspok"):
            passive = {w.head for w in words if w.relation.endswith(":pass")}
            for by in (w for w in words if w.form.lower() == "by" and w.relation == "case"):
                if words[by.head].relation == "obl" and words[by.head].head in passive:
                    words[by.head] = replace(words[by.head], relation="obl:agent")
        yield re.findall(r"^# text = (.*)", block, re.M)[0], words


def parse(harness: Harness, texts: list[str]) -> list[list[Word]]:
    trees = harness.run("parse", "--conllu", harness.save("in.jsonl", ({"text": text} for text in texts)))
    return [words_of(block) for block in trees.split("# newdoc")[1:]]


def places(words: list[Word]) -> list[tuple[int, int]]:
    """Each word's offsets with white space left out, by which two tokenisations are compared."""
    spans, end = [], 0
    for word in words:
        spans.append((end, end + len("".join(word.form.split()))))
        end = spans[-1][1]
    return spans


def claims(words: list[Word]) -> dict[str, set[object]]:
    at = [*places(words), None]
    arguments = ((i, w) for i, w in enumerate(words) if w.relation in ROLES and words[w.head].upos == "VERB")
    return {
        "subject and object F1": {(at[i], at[w.head], ROLES[w.relation]) for i, w in arguments},
        "UPOS": {(at[i], w.upos) for i, w in enumerate(words)},
        "UAS": {(at[i], at[w.head]) for i, w in enumerate(words)},
        "LAS": {(at[i], at[w.head], w.relation.split(":")[0]) for i, w in enumerate(words)},
    }


def compare(harness: Harness, name: str, gold: list[tuple[str, list[Word]]], floor: float) -> None:
    shared: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for (_, right), found in zip(gold, parse(harness, [text for text, _ in gold]), strict=True):
        for (figure, wanted), given in zip(claims(right).items(), claims(found).values(), strict=True):
            shared[figure] += 2 * len(wanted & given)
            total[figure] += len(wanted) + len(given)
    for figure in total:
        harness.report(f"{name}: {figure}", 100 * shared[figure] / total[figure], floor if "F1" in figure else None)


def misspell(word: Word, chance: random.Random) -> str:
    form = word.form
    if form in AGREEMENT and chance.random() < 0.3:
        return AGREEMENT[form]
    if word.penn == "VBZ" and re.search(r"[^ehi'’]s$", form) and chance.random() < 0.3:
        return form[:-1]
    if len(form) > 4 and form.isalpha() and form.islower() and chance.random() < 0.1:
        at = chance.randrange(1, len(form) - 2)
        slip = chance.choice([form[at + 1] + form[at], form[at], form[at] * 2 + form[at + 1]])
        return form[:at] + slip + form[at + 2 :]
    return form


def with_errors(gold: list[tuple[str, list[Word]]]) -> list[tuple[str, list[Word]]]:
    """Articles dropped, agreement broken, words misspelled, sentences run together, and some in capitals."""
    chance = random.Random(0)
    damaged: list[list[Word]] = []
    for _, words in gold:
        runs_on = bool(damaged) and damaged[-1][-1].form == "." and len(damaged[-1]) > 1 and chance.random() < 0.2
        before = damaged.pop()[:-1] if runs_on else []
        heads = {w.head for w in words}
        is_dropped = [w.form.lower() in ("a", "an", "the") and chance.random() < 0.4 for w in words]
        kept = [i for i in range(len(words)) if i in heads or not is_dropped[i]] or [0]
        moved = {old: len(before) + new for new, old in enumerate(kept)}
        own = [replace(words[i], form=misspell(words[i], chance), head=moved.get(words[i].head, -1)) for i in kept]
        if runs_on and own[0].upos != "PROPN":
            own[0] = replace(own[0], form=own[0].form.lower())
        damaged.append(before + own)
    texts = (re.sub(r" (?=[,.;:?!]|n['’]t\b|['’]\w)", "", " ".join(w.form for w in words)) for words in damaged)
    return [(text.upper() if chance.random() < 0.1 else text, w) for text, w in zip(texts, damaged, strict=True)]


def entities(words: list[Word]) -> dict[int, set[str]]:
    """For each word, the entities that it names: those of the mentions that it heads, or is a name or conjunct in."""
    named: dict[int, set[str]] = {}
    starts: dict[str, list[int]] = {}
    for at, word in enumerate(words):
        marks = "".join(re.findall(r"Entity=([^|]*)", word.misc))
        for opened, closed_at_once, closed in re.findall(r"\((\d+)[^()]*(\)?)|(\d+)\)", marks):
            if opened:
                starts.setdefault(opened, []).append(at)
            if closed or closed_at_once:
                span = range(starts[closed or opened].pop(), at + 1)
                tops = [i for i in span if words[i].head not in span]
                parts = [i for i in span if words[i].head in tops and words[i].relation in ("flat", "conj", "appos")]
                for i in tops + parts:
                    named.setdefault(i, set()).add(closed or opened)
    return named


def nearest_agreeing(words: list[Word], pronoun: int) -> int | None:
    is_plural = words[pronoun].form.lower().startswith("the")
    nouns = (i for i in reversed(range(pronoun)) if words[i].upos in ("NOUN", "PROPN"))
    heads = (i for i in nouns if words[i].relation not in ("compound", "flat"))
    return next((i for i in heads if words[i].penn.endswith("S") == is_plural), None)


def pronouns(harness: Harness, path: Path) -> None:
    blocks = path.read_text(encoding="utf-8").split("# newdoc")[1:]
    texts = [" ".join(re.findall(r"^# text = (.*)", block, re.M)) for block in blocks]
    counts: Counter[str] = Counter()
    for gold, found in zip(map(words_of, blocks), parse(harness, texts), strict=True):
        named, in_gold = entities(gold), {place: i for i, place in enumerate(places(gold))}
        means = [named.get(in_gold.get(place, -1), set()) for place in places(found)]
        by_offset = {re.findall(r"TokenRange=(\d+)", w.misc)[0]: i for i, w in enumerate(found)}
        with_noun: set[str] = set()
        for at, word in enumerate(found):
            with_noun |= means[at] if word.upos in ("NOUN", "PROPN") else set()
            if word.form.lower() in PRONOUNS:
                ours = next((by_offset[offset] for offset in re.findall(r"Antecedent=(\d+)", word.misc)), None)
                counts["wanted"] += bool(means[at] & with_noun)
                for system, noun in (("ours", ours), ("nearest noun that agrees", nearest_agreeing(found, at))):
                    counts[f"{system} given"] += noun is not None
                    counts[system] += noun is not None and bool(means[at] & means[noun])
    for system in ("ours", "nearest noun that agrees"):
        given = counts[f"{system} given"]
        harness.report(f"{path.stem}: pronouns, {system}, precision", 100 * counts[system] / given)
        harness.report(f"{path.stem}: pronouns, {system}, recall", 100 * counts[system] / counts["wanted"])


def evaluate(harness: Harness) -> None:
    paths = {name: harness.data / "treebanks" / f"{name}-{harness.split}.conllu" for name in FLOORS}
    for name, path in paths.items():
        if path.exists():
            compare(harness, path.stem, list(sentences(path)), FLOORS[name])
    compare(harness, f"{paths['ewt'].stem} with errors", with_errors(list(sentences(paths["ewt"]))), 85.0)
    for path in (paths["gumopen"], paths["gumessay"]):
        if path.exists():
            pronouns(harness, path)
