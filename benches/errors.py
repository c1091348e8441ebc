"""`essaylens check` on one core, beside Harper if `HARPER` names a program that checks a file of JSON Lines."""

import os
from argparse import Namespace
from functools import partial

from commands import best_in_turns, read, seconds, write
from rig import BINARY, show


def check(options: Namespace) -> None:
    essays = [{"text": essay["text"]} for essay in read(options.data / "essays/ellipse/essays.jsonl")[:1000]]
    corpus = write(options.scratch / "check.jsonl", essays)
    ours = partial(seconds, [BINARY, "check", "--threads", "1", corpus])
    words = sum(len(str(essay["text"]).split()) for essay in essays)
    show("`check`, for 400 words, against the bound", 400_000 * min(ours(), ours()) / words, 3, "ms")
    if harper := os.environ.get("HARPER"):
        own, theirs = best_in_turns(ours, partial(seconds, [harper, corpus]))
        show("`check`, against harper-core", words / own, words / theirs, "words/s")
