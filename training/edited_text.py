"""Openly licensed text without errors, parsed, for the error tagger to learn from."""

import json
import random
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import treebank
from treebank import Sentence
from wordnet import WordNet

# How often an epoch reads a sentence of each source: the more, the nearer its language is to an essay's.
READINGS = {
    "treebanks": 1.2, "examples": 1.2, "addresses": 0.55, "arguments": 1.0, "responses": 3.0,
    "captions": 0.25, "science": 1.0, "humanities": 0.35, "medical": 0.17,
}  # fmt: skip
FIRST_ADDRESS = 1913
MEDICAL_REPORTS = 600


def rows(path: Path) -> Iterator[dict[str, Any]]:
    return map(json.loads, path.open(encoding="utf-8"))


def as_sentence(text: str) -> str:
    text = text.strip()
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "!", "?")) else ".")


def without_citations(text: str) -> str:
    return re.sub(r" ?[(\[][^()\[\]]*\d[^()\[\]]*[)\]]", "", text)


def texts(data: Path, addresses: Path) -> dict[str, list[str]]:
    arguments = {r[side] for r in rows(data / "pairs/argkp.jsonl") if r["split"] != "test" for side in "ab"}
    captions = {r["a"] for r in rows(data / "pairs/inference.jsonl") if r["set"] != "mnli"}
    science = {r[field] for r in rows(data / "pairs/scientsbank.jsonl") for field in ("question", "a")}
    speeches = (path for path in sorted(addresses.glob("*.txt")) if int(path.name[:4]) >= FIRST_ADDRESS)
    # WordNet's examples are mostly fragments; those with a subject pronoun or a capital are sentences.
    is_whole = re.compile(r"[A-Z]|(he|she|it|they|we|you|the|this|these|his|her|their|my|our|there) ").match
    return {
        "examples": [as_sentence(example) for example in WordNet().examples() if is_whole(example)],
        "addresses": [path.read_text(encoding="utf-8") for path in speeches],
        "arguments": sorted(map(as_sentence, arguments)),
        "responses": [r["text"] for r in rows(data / "integrated/essays.jsonl") if r["kind"] != "learner"],
        "captions": sorted(map(as_sentence, captions)),
        "science": sorted(science),
        "humanities": [without_citations(r["text"]) for r in rows(data / "l1/humanities.jsonl")],
        "medical": [without_citations(r["text"]) for r in rows(data / "l1/medical.jsonl")][:MEDICAL_REPORTS],
    }


def parsed(binary: Path, texts: list[str], trees: Path) -> list[Sentence]:
    paragraphs = (paragraph[:50_000] for text in texts for paragraph in text.split("\n") if paragraph.strip())
    corpus = "".join(json.dumps({"id": str(n), "text": text}) + "\n" for n, text in enumerate(paragraphs))
    subprocess.run([binary, "parse", "-", "--conllu", "--out", trees], input=corpus, text=True, check=True)
    return list(treebank.read(trees))


def is_prose(sentence: Sentence) -> bool:
    words = sum(word.form.isalpha() for word in sentence)
    has_verb = any(word.tag.startswith(("VERB", "AUX")) for word in sentence)
    return words >= 3 and len(sentence) <= 48 and words >= 0.7 * len(sentence) and has_verb


def load(data: Path, addresses: Path, binary: Path, work: Path) -> dict[str, list[Sentence]]:
    found = {name: parsed(binary, own, work / "trees.conllu") for name, own in texts(data, addresses).items()}
    banks = (data / "treebanks" / f"{name}-train.conllu" for name in ("ewt", "gumopen"))
    found["treebanks"] = [sentence for bank in banks for sentence in treebank.read(bank)]
    return {name: [sentence for sentence in own if is_prose(sentence)] for name, own in found.items()}


def readings(source: str) -> int:
    """Rounded at random, so that the mean is the source's."""
    return int(READINGS[source] + random.random())
