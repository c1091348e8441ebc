"""Overlap: plants copied passages in real essays, and counts what is found and what else is reported."""

import json
import random
import re
import zlib

from harness import Harness, Record

PLANTED = 400
SHORT_WORDS = range(45, 180)


def changed(words: list[str], vocabulary: list[str], chance: random.Random) -> list[str]:
    """One word in ten, anywhere, is replaced, dropped or given a neighbour."""
    edited = [[word] for word in words]
    for at in chance.sample(range(len(words)), round(len(words) / 10)):
        other = chance.choice(vocabulary)
        edited[at] = chance.choice([[other], [other], [], [words[at], other]])
    return [word for part in edited for word in part]


def runs_of_four(text: str) -> list[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return list(zip(words, words[1:], words[2:], words[3:], strict=False))


def is_mostly_own(passage: str, prompt: Record) -> bool:
    """Whether under a quarter of it, in runs of four words, is in the sources or the question."""
    texts = [prompt.get("instructions") or "", *(source["text"] for source in prompt.get("sources", []))]
    given, runs = set(runs_of_four(" ".join(texts))), runs_of_four(passage)
    return 4 * sum(run in given for run in runs) < len(runs)


def plant(essays: list[Record], is_short: bool, chance: random.Random) -> dict[frozenset[str], tuple[str, str]]:
    """Overwrites part of some essays with words from another on the same prompt, wherever those happen to lie.
    Returns each pair with its prompt and its passage."""
    vocabulary = [word for essay in essays[:500] for word in essay["text"].split()]
    lengths = SHORT_WORDS if is_short else range(SHORT_WORDS.stop, 100_000)
    suited = [essay for essay in essays if len(essay["text"].split()) in lengths]
    chance.shuffle(suited)
    suited = sorted(suited[: 2 * PLANTED], key=lambda essay: essay["prompt"])
    planted = {}
    for original, copy in zip(suited[::2], suited[1::2], strict=False):
        theirs, own = original["text"].split(), copy["text"].split()
        count = len(own) // 3 if is_short else 60
        if original["prompt"] == copy["prompt"] and count <= len(theirs):
            start, place = chance.randint(0, len(theirs) - count), chance.randint(0, len(own) - count)
            own[place : place + count] = changed(theirs[start : start + count], vocabulary, chance)
            copy["text"] = " ".join(own)
            planted[frozenset((original["id"], copy["id"]))] = copy["prompt"], " ".join(theirs[start : start + count])
    return planted


def pairs(harness: Harness, corpus: str, essays: list[Record]) -> set[frozenset[str]]:
    found = harness.results(essays, "overlap", "--prompts", harness.prompts(corpus))
    return {frozenset((pair["a"], pair["b"])) for pair in found}


def half(harness: Harness, corpus: str) -> list[Record]:
    """Thresholds are chosen on one half of the essays, and measured on the other."""
    wanted = int(harness.split == "test")
    return [essay for essay in harness.essays(corpus) if zlib.crc32(essay["id"].encode()) % 2 == wanted]


def recall(harness: Harness, corpus: str, is_short: bool, floor: float) -> None:
    essays = half(harness, corpus)
    planted = plant(essays, is_short, random.Random(1))
    found = pairs(harness, corpus, essays)
    prompts = {prompt["id"]: prompt for prompt in json.loads(harness.prompts(corpus).read_bytes())}
    own = {pair for pair, (prompt, passage) in planted.items() if is_mostly_own(passage, prompts[prompt])}
    name = f"overlap, {corpus}: {'a third of a short essay' if is_short else '60 words'}"
    harness.report(f"{name}, all {len(planted)}", len(found & set(planted)) / len(planted), floor, goal=0.95)
    if len(own) < len(planted):
        harness.report(f"{name}, {len(own)} not quoted", len(found & own) / len(own), 0.95)


def evaluate(harness: Harness) -> None:
    recall(harness, "persuade", False, 0.93)
    recall(harness, "ellipse", False, 0.98)
    recall(harness, "asap-open", False, 0.98)
    recall(harness, "asap", True, 0.82)
    recall(harness, "asap-open", True, 0.97)
    for corpus in ("persuade", "ellipse", "asap-open", "asap"):
        essays = half(harness, corpus)
        paired = {essay for pair in pairs(harness, corpus, essays) for essay in pair}
        harness.report(f"overlap, {corpus}: in a pair, with nothing planted", len(paired) / len(essays), ceiling=0.05)
