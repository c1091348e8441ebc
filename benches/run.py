"""Runs essaylens beside its baselines and prints the ratios. docs/developing.md describes the arguments."""

import argparse
import sys
import tempfile
from pathlib import Path

import commands
import deep
import desk
import entailment
import errors
import overlap
import serving

PARTS = {
    "throughput": serving.throughput,
    "previous": serving.beside_previous,
    "desk": desk.waits,
    "round-trip": serving.round_trip,
    "batch": serving.batch,
    "parsing": commands.parsing,
    "cores": commands.cores,
    "training": commands.training,
    "deep": deep.scoring,
    "entailment": entailment.model,
    "key-points": entailment.service,
    "msda-memory": commands.msda_memory,
    "stored-essays": serving.stored_essays,
    "check": errors.check,
    "overlap": overlap.command,
    "overlap-service": overlap.service,
    "start-up": serving.start_up,
    "sizes": commands.sizes,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("peers", type=Path, help="the folder with the baselines service.py, measures.py and nli.py")
    parser.add_argument("parts", nargs="*", help=f"some of: {', '.join(PARTS)} (default: all)")
    parser.add_argument("--python", default=sys.executable, help="an interpreter that has the baselines' packages")
    parser.add_argument("--previous", type=Path, help="the binary of an earlier release")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        options.scratch = Path(scratch)
        for name in options.parts or PARTS:
            PARTS[name](options)


if __name__ == "__main__":
    main()
