"""Reproduces the accuracy figures of the docs, and fails if one is past its bound. docs/developing.md describes DATA."""

import argparse
import sys
from pathlib import Path

import abstention
import classes
import deep
import documents
import errors
import language
import marks
import overlap
import parsing
import review
import scores
import sources
import study
from harness import Harness

QUICK = {
    "parsing": parsing.evaluate,
    "pairs": sources.pairs,
    "reuse": sources.reuse,
    "advisories": sources.advisories,
    "marks": marks.bundled,
    "lectures": marks.lectures,
    "contradictions": marks.contradictions,
}
SLOW = {
    "marks-held-out": marks.held_out,
    "recipes": language.recipes,
    "topics": language.topics,
    "bundled": abstention.bundled,
    "strangers": abstention.strangers,
    "adaptation": language.adaptation,
    "served-msda": language.served_msda,
    "native-or-not": language.native_or_not,
    "errors": errors.evaluate,
    "documents": documents.evaluate,
    "overlap": overlap.evaluate,
    "study": study.evaluate,
    "agreement": scores.agreement,
    "few": classes.few,
    "provisional": scores.provisional,
    "gaming": scores.gaming,
    "deep-traits": deep.traits,
    "deep": deep.agreement,
    "doubtful": review.doubtful_fifth,
    "watch": review.watch_phrases,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=f"quick, or some of: {', '.join(QUICK | SLOW)} (default: all)")
    parser.add_argument("--split", choices=["dev", "test"], default="test", help="make design choices on dev only")
    arguments = parser.parse_args()
    harness = Harness(arguments.data, arguments.split)
    for name in QUICK if arguments.parts == ["quick"] else arguments.parts or QUICK | SLOW:
        (QUICK | SLOW)[name](harness)
    if harness.unmet_goals:
        print("\nGoals not yet met:", *harness.unmet_goals, sep="\n")
    if harness.failures:
        sys.exit("past their bounds: " + "; ".join(harness.failures))


if __name__ == "__main__":
    main()
