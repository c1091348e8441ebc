"""Fits the line that reads from the entailment model's states whether a text conveys the main idea of a point."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
from sklearn.linear_model import Ridge

from labelled import read_lines

ROOT = Path(__file__).resolve().parent.parent
BINARY = os.environ.get("ESSAYLENS_BINARY", str(ROOT / "target/release/essaylens"))
PENALTY = 3000


def examples(data: Path) -> list[tuple[str, str, bool]]:
    """Arguments against key points, and students' answers against reference answers."""
    chance = random.Random(0)
    arguments = [pair for pair in read_lines(data / "pairs/argkp.jsonl") if pair["split"] != "test"]
    chosen = chance.sample([pair for pair in arguments if pair["label"]], 1000)
    chosen += chance.sample([pair for pair in arguments if not pair["label"]], 1200)
    answers = chance.sample(read_lines(data / "pairs/scientsbank.jsonl"), 2200)
    return [(pair["b"], pair["a"], pair["label"] == 1) for pair in chosen] + [
        (pair["b"], pair["a"], pair["label3"] == "correct") for pair in answers
    ]


def main(data: Path) -> None:
    pairs = examples(data)
    lines = "".join(json.dumps([text, point]) + "\n" for text, point, _ in pairs)
    printed = subprocess.check_output([BINARY, "encoder", "infer"], input=lines.encode())
    states = np.array([json.loads(line)["hypothesis"] for line in printed.splitlines()])
    centre, spread = states.mean(0), states.std(0)
    line = Ridge(PENALTY).fit((states - centre) / spread, [is_made for *_, is_made in pairs])
    weights = line.coef_ / spread
    fitted = {"weights": weights.round(5).tolist(), "bias": round(float(line.intercept_ - centre @ weights), 5)}
    (ROOT / "crates/analysis/models/gist.json").write_text(json.dumps(fitted, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
