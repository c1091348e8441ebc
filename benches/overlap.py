"""Overlap among 100,000 essays: on the command line, and for one new essay in the service."""

import json
import os
import random
import statistics
import subprocess
import time
from argparse import Namespace
from collections import defaultdict
from pathlib import Path
from typing import Any

from rig import BINARY, database, expect, free_port, measured, put_prompts, serving, show

ESSAYS = int(os.environ.get("OVERLAP_ESSAYS", 100_000))
Record = dict[str, Any]


def made_up(options: Namespace, count: int) -> list[Record]:
    """Each prompt's essays, continued by chance from their last two words. They have the lengths of the real ones, and
    share at least as many phrases."""
    chance = random.Random(1)
    real = [json.loads(line) for line in (options.data / "essays/persuade/essays.jsonl").read_bytes().splitlines()]
    following: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for essay in real:
        words = ["", "", *essay["text"].split()]
        for at in range(2, len(words)):
            following[essay["prompt"], words[at - 2], words[at - 1]].append(words[at])
    essays = []
    for number, model in enumerate(chance.choices(real, k=count)):
        words = ["", ""]
        for _ in model["text"].split():
            choices = following.get((model["prompt"], words[-2], words[-1]))
            words.append(chance.choice(choices or following[model["prompt"], "", ""]))
        essays.append({"id": f"e{number}", "prompt": model["prompt"], "text": " ".join(words[2:])})
    return essays


def copy_from(original: Record, copy: Record, chance: random.Random) -> Record:
    """With 60 words of the original at its end, one in ten of them changed."""
    words = original["text"].split()
    start = chance.randrange(max(1, len(words) - 60))
    passage = words[start : start + 60]
    for at in chance.sample(range(len(passage)), len(passage) // 10):
        passage[at] = "changed"
    return copy | {"text": f"{copy['text']} {' '.join(passage)}"}


def as_lines(essays: list[Record]) -> bytes:
    return "".join(json.dumps(essay) + "\n" for essay in essays).encode()


def command(options: Namespace) -> None:
    essays, chance = made_up(options, ESSAYS), random.Random(2)
    places = chance.sample(range(ESSAYS), 1000)
    planted = set()
    for original, copy in zip(places[::2], places[1::2], strict=True):
        essays[copy] = copy_from(essays[original], essays[copy], chance)
        planted.add(frozenset((f"e{original}", f"e{copy}")))
    corpus, out = Path(options.scratch / "overlap.jsonl"), Path(options.scratch / "pairs.jsonl")
    runs = []
    for count in (ESSAYS // 10, ESSAYS):
        corpus.write_bytes(as_lines(essays[:count]))
        prompts = options.data / "essays/persuade/prompts.json"
        runs.append(measured([BINARY, "overlap", "--prompts", prompts, corpus, "--out", out]))
    show(f"`overlap`, {ESSAYS:,} essays against a tenth: time", runs[1][0], runs[0][0], "s")
    show(f"`overlap`, {ESSAYS:,} essays against a tenth: memory", runs[1][1], runs[0][1], "MB")
    found = {frozenset((pair["a"], pair["b"])) for pair in map(json.loads, out.read_bytes().splitlines())}
    show("planted pairs that are found among them", len(planted & found), len(planted), "pairs")


def service(options: Namespace) -> None:
    """The new essay has a passage of an old one, and is timed from its POST's answer until its pairs are read."""
    essays, chance, port = made_up(options, ESSAYS + 100), random.Random(2), free_port()
    timings = []
    with database() as (url, _), serving(url, port, ESSAYLENS_SERVER__NATIVE_LANGUAGE="false"):
        put_prompts(port, options.data / "essays/persuade/prompts.json")
        for first, last in ((0, ESSAYS // 10), (ESSAYS // 10, ESSAYS)):
            batch = "/v1/batches/" + expect(port, "POST", "/v1/batches", as_lines(essays[first:last]))["id"]
            while expect(port, "GET", batch)["status"] != "done":
                time.sleep(0.5)
            started = time.perf_counter()
            while expect(port, "GET", "/v1/essays/e0/overlap")["pending"]:
                pass
            print(f"{last - first} more essays compared {time.perf_counter() - started:.0f} s after their batch")
            timings.append([check_one(port, copy_from(essays[at], essays.pop(), chance)) for at in range(50)])
        size = f"SELECT pg_total_relation_size('overlap_prints') / {ESSAYS}"
        print("bytes of fingerprints for an essay:", subprocess.check_output(["psql", url, "-Atc", size], text=True))
    few, many = map(statistics.median, timings)
    show(f"one new essay, among {ESSAYS:,} against a tenth", many, few, "ms")
    show("the slowest of 50, against the bound", max(timings[1]), 100, "ms")


def check_one(port: int, essay: Record) -> float:
    expect(port, "POST", "/v1/essays", essay)
    started = time.perf_counter()
    assert expect(port, "GET", f"/v1/essays/{essay['id']}/overlap")["pending"] == 0
    return 1000 * (time.perf_counter() - started)
