"""Scoring by the recipe `deep`, beside its encoder alone in ONNX Runtime. Run `essaylens encoder install` first."""

import subprocess
from argparse import Namespace
from functools import partial
from pathlib import Path

from commands import best_in_turns, read, seconds, write
from rig import BINARY, Command, measured, show

ESSAYS = 100


def in_onnx_runtime(options: Namespace, call: str) -> str:
    program = f"import json; from onnx_encoder import *; print({call})"
    return subprocess.check_output([options.python, "-B", "-c", program], cwd=Path(__file__).parent, text=True)


def peer_seconds(options: Namespace, model: Path, corpus: Path) -> float:
    texts = f"[json.loads(line)['text'] for line in open({str(corpus)!r})]"
    return float(in_onnx_runtime(options, f"seconds({str(model)!r}, {texts})").split()[-1])


def scoring(options: Namespace) -> None:
    folder = options.data / "essays/ellipse"
    essays = read(folder / "essays.jsonl")
    corpus = write(options.scratch / "essays.jsonl", essays[:ESSAYS])
    one = write(options.scratch / "one.jsonl", essays[:1])
    scorer, prompts = options.scratch / "deep.scorer", ["--prompts", folder / "prompts.json"]
    rated = write(options.scratch / "rated.jsonl", essays[-20:])
    measured([BINARY, "scorer", "train", "--recipe", "deep", *prompts, rated, "--out", scorer])
    score: Command = [BINARY, "score", "--threads", "2", *prompts, "--scorer", scorer]

    def after_loading() -> float:
        return seconds([*score, corpus]) - seconds([*score, one])

    floats, quantised = options.scratch / "floats.onnx", options.scratch / "bytes.onnx"
    in_onnx_runtime(options, f"export({str(floats)!r}, {str(quantised)!r})")
    for name, model in (("floats", floats), ("bytes", quantised)):
        ours, theirs = best_in_turns(after_loading, partial(peer_seconds, options, model, corpus))
        show(f"`deep` scoring against ONNX Runtime, {name}", (ESSAYS - 1) / ours, ESSAYS / theirs, "essays/s")
    show("`deep` scoring, peak memory against its limit", measured([*score, one])[1], 1000, "MB")
