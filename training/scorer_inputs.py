"""Asks the binary what the scorer reads, so that no feature is written twice."""

import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

Record = dict[str, Any]
ROOT = Path(__file__).resolve().parent.parent
BINARY = os.environ.get("ESSAYLENS_BINARY", str(ROOT / "target/release/essaylens"))


def persuade(data: Path) -> tuple[list[Record], list[Record]]:
    """Its prompts and its essays."""
    folder = data / "essays/persuade"
    with (folder / "essays.jsonl").open(encoding="utf-8") as lines:
        return json.loads((folder / "prompts.json").read_text("utf-8")), [json.loads(line) for line in lines]


def describe(prompts: list[Record], essays: list[Record], *options: str) -> dict[str, Record]:
    """By the essay's id."""
    with tempfile.TemporaryDirectory() as folder:
        prompts_file, corpus = Path(folder, "prompts.json"), Path(folder, "essays.jsonl")
        prompts_file.write_text(json.dumps(prompts), encoding="utf-8")
        corpus.write_text("".join(json.dumps(essay) + "\n" for essay in essays), encoding="utf-8")
        command = [BINARY, "scorer", "inputs", "--prompts", str(prompts_file), str(corpus), *options]
        lines = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    return {record["id"]: record for record in map(json.loads, lines)}
