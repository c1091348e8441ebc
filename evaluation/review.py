"""The review queue: the errors that its doubtful fifth leaves, and watch phrases."""

import json

import numpy as np

from harness import Harness, fold
from scores import train

DOUBTFUL_PERCENT = 20


def doubtful_fifth(harness: Harness) -> None:
    """A random fifth leaves the rate of errors as it is over all essays."""
    essays = harness.essays("asap")
    errors: list[float] = []
    is_kept: list[bool] = []
    for k in range(5) if harness.split == "test" else range(1):
        model = train(harness, "asap", [essay for essay in essays if fold(essay) != k])
        reports = json.loads(harness.run("scorer", "report", model))
        for result in harness.score("asap", (essay for essay in essays if fold(essay) == k), "--scorer", model):
            predicted = result["predicted_score"]
            least = reports[result["prompt"]]["confidence_percentiles"][DOUBTFUL_PERCENT]
            errors.append(abs(predicted["value"] - result["score"]))
            is_kept.append(predicted["confidence"] >= least)
    wrong = np.array(errors) > 0
    kept = np.array(is_kept)
    harness.report("asap: queued for low confidence, %", 100 * float(1 - kept.mean()), 17.0, 23.0)
    harness.report("asap: wrong scores left after a random fifth, %", 100 * float(wrong.mean()))
    harness.report("asap: wrong scores left after the doubtful fifth, %", 100 * float(wrong[kept].mean()))
    harness.report("asap: wrong scores among the doubtful fifth, %", 100 * float(wrong[~kept].mean()))
    harness.report("asap: errors left, doubtful over random", float(wrong[kept].mean() / wrong.mean()), ceiling=0.9)


def watch_phrases(harness: Harness) -> None:
    """How much reading the starter list asks for. No corpus has labelled disclosures, so misses are not measured."""
    for corpus in ("asap", "asap-open", "persuade", "ellipse"):
        essays = harness.essays(corpus)
        found = harness.results(essays, "review", "watch", "--prompts", harness.prompts(corpus))
        harness.report(f"{corpus}: essays with a starter phrase, %", 100 * len(found) / len(essays), ceiling=2.0)
