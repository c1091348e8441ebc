"""The labelled answers that the judges learn from, joined with their essays, and the variants made of them."""

import json
import random
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

Record = dict[str, Any]
LABELS = Path(__file__).parent / "labels"
WITHOUT_SOURCES = "/without-sources"
CREDIT = re.compile(
    r"\b(?:(?:the )?(?:lecturer?|professor|speaker)|s?he) (?:also )?(?:\w+s(?: out)? that|says?)\b", re.I
)


class Sentence(NamedTuple):
    start: int
    end: int
    label: str
    # Each is a source's name, a start and an end.
    sources: list[Any]


@dataclass
class Answer:
    prompt: str
    text: str
    sentences: list[Sentence]
    # Where it comes from: "essay", "excerpt", "written", "altered", or "lecture", of which only the points are labelled.
    kind: str
    # Each key point that it makes, with the places of the sentences; None if its points are not labelled.
    made: dict[str, list[int]] | None = None
    # Points that an excerpt holds only a part of.
    unclear: set[str] = field(default_factory=set)

    def sentence_at(self, span: Record) -> int:
        def shared(at: int) -> int:
            return min(self.sentences[at].end, span["end"]) - max(self.sentences[at].start, span["start"])

        return max(range(len(self.sentences)), key=shared)


def read_lines(path: Path) -> list[Record]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def read_prompts(data: Path, corpus: str) -> dict[str, Record]:
    """A corpus's prompts, with the key points of DATA/marks and ours."""
    given = {prompt["id"]: prompt["key_points"] for prompt in json.loads((data / "marks/prompts.json").read_bytes())}
    ours = json.loads((LABELS / "key-points.json").read_bytes())
    prompts = json.loads((data / "essays" / corpus / "prompts.json").read_bytes())
    return {p["id"]: p | {"key_points": given.get(p["id"], []) + ours[p["id"]]} for p in prompts}


def written_prompts() -> dict[str, Record]:
    files = [LABELS / "written-prompts.json", LABELS / "lecture-prompts.json"]
    return {prompt["id"]: prompt for file in files for prompt in json.loads(file.read_bytes())}


def to_answer(record: Record, kind: str) -> Answer:
    sentences = [Sentence(*sentence) for sentence in record["sentences"]]
    return Answer(record["prompt"], record["text"], sentences, kind, record.get("made"))


def read_essays(data: Path, corpus: str) -> list[Answer]:
    texts = {essay["id"]: essay["text"] for essay in read_lines(data / "essays" / corpus / "essays.jsonl")}
    labels = read_lines(LABELS / f"{corpus}.jsonl")
    return [to_answer(record | {"text": texts[record["id"]]}, "essay") for record in labels]


def read_written(name: str, kind: str) -> list[Answer]:
    return [to_answer(record, kind) for record in read_lines(LABELS / f"{name}.jsonl")]


def excerpt(answer: Answer, places: list[int]) -> Answer:
    """Some of an answer's sentences, as a short answer of their own."""
    text = ""
    sentences = []
    for at in places:
        sentence = answer.sentences[at]
        words = answer.text[sentence.start : sentence.end]
        sentences.append(sentence._replace(start=len(text), end=len(text) + len(words)))
        text += words + " "
    kept = {name: [places.index(at) for at in own if at in places] for name, own in (answer.made or {}).items()}
    whole = {name: own for name, own in kept.items() if own and len(own) == len((answer.made or {})[name])}
    unclear = {name for name, own in kept.items() if own and name not in whole}
    return Answer(answer.prompt, text, sentences, "excerpt", whole, unclear)


def excerpts(answer: Answer, chance: random.Random) -> list[Answer]:
    """A lone sentence or two, and a short run, so that the judges do not count on a long essay around a sentence."""
    count = len(answer.sentences)
    length = min(count, chance.randint(3, 6))
    start = chance.randint(0, count - length)
    lone = [[at] for at in chance.sample(range(count), min(count, 2))]
    return [excerpt(answer, places) for places in [*lone, list(range(start, start + length))]]


def lecture_variants(answer: Answer) -> list[Answer]:
    """The answer with no source named, and without each point that it makes, which leaves the reading's side of it."""
    places = range(len(answer.sentences))
    made = answer.made or {}
    variants = [excerpt(answer, [at for at in places if at not in own]) for own in made.values()]
    # Spaces keep the offsets.
    uncredited = CREDIT.sub(lambda found: " " * len(found[0]), answer.text)
    if made and uncredited != answer.text:
        variants.append(replace(answer, text=uncredited))
    return [replace(variant, kind=answer.kind) for variant in variants]


def copied_source(prompt: Record, source: Record, kind: str) -> Answer:
    """Making no point, as the reading of a reading-and-lecture task does."""
    return Answer(prompt["id"], source["text"], [Sentence(0, len(source["text"]), "copied", [])], kind, {})


def without_sources(answer: Answer) -> Answer:
    return replace(answer, prompt=answer.prompt + WITHOUT_SOURCES)
