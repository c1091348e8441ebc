"""Runs the binary on a data folder, and prints each figure beside the floor that it must not fall below."""

import json
import os
import subprocess
import tempfile
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Record = dict[str, Any]
ROOT = Path(__file__).resolve().parent.parent
BINARY = os.environ.get("ESSAYLENS_BINARY", str(ROOT / "target/release/essaylens"))


def read_lines(path: Path) -> list[Record]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def fold(record: Record, folds: int = 5) -> int:
    """The record's own fold, or one by its author or id."""
    if record.get("fold") is not None:
        return int(record["fold"])
    return zlib.crc32(str(record.get("author") or record["id"]).encode()) % folds


@dataclass
class Harness:
    data: Path
    split: str = "test"
    failures: list[str] = field(default_factory=list)
    unmet_goals: list[str] = field(default_factory=list)
    scratch: tempfile.TemporaryDirectory[str] = field(default_factory=tempfile.TemporaryDirectory)

    def path(self, name: str) -> Path:
        return Path(self.scratch.name) / name

    def save(self, name: str, records: Iterable[Record]) -> Path:
        self.path(name).write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
        return self.path(name)

    def run(self, *arguments: str | Path) -> str:
        done = subprocess.run([BINARY, *arguments], capture_output=True, encoding="utf-8", check=False)
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done.stdout

    def results(self, essays: Iterable[Record], *arguments: str | Path) -> list[Record]:
        return [json.loads(line) for line in self.run(*arguments, self.save("in.jsonl", essays)).split("\n")[:-1]]

    def essays(self, corpus: str) -> list[Record]:
        return read_lines(self.data / "essays" / corpus / "essays.jsonl")

    def prompts(self, corpus: str) -> Path:
        return self.data / "essays" / corpus / "prompts.json"

    def score(self, corpus: str, essays: Iterable[Record], *options: str | Path) -> list[Record]:
        return self.results(essays, "score", "--no-native-language", "--prompts", self.prompts(corpus), *options)

    def report(
        self,
        name: str,
        value: float,
        floor: float | None = None,
        ceiling: float | None = None,
        goal: float | None = None,
    ) -> None:
        """Passing a floor or a ceiling is a regression. A goal lies beyond one, and may still be unmet."""
        failed = (floor is not None and not value >= floor) or (ceiling is not None and not value <= ceiling)
        bound = (
            f"  (at least {floor})" if floor is not None else f"  (at most {ceiling})" if ceiling is not None else ""
        )
        print(f"{name:66} {value:9.3f}{bound}{'  FAILED' if failed else ''}", flush=True)
        if failed:
            self.failures.append(name)
        if goal is not None and (value > goal if ceiling is not None else value < goal):
            self.unmet_goals.append(f"{name:66} {value:9.3f}  (goal {goal})")
