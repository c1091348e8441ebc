"""The review queue: the errors that its doubtful fifth leaves, its choice of essays to learn from, and watch phrases."""

import json
import random

import numpy as np
from sklearn.metrics import cohen_kappa_score

from harness import Harness, fold
from scores import train

DOUBTFUL_PERCENT = 20
TAUGHT_ESSAYS = 20
POOL_ESSAYS = 300
POOLS = 2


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


def teaching(harness: Harness) -> None:
    """Scorers from a few essays that `review teach` chose, against as many drawn at random from the same pools."""
    chance = random.Random(0)
    essays = harness.essays("asap")
    prompts = sorted({essay["prompt"] for essay in essays})
    kappas: dict[str, list[float]] = {"chosen": [], "random": []}
    for k in range(5) if harness.split == "test" else range(1):
        held_out = [essay for essay in essays if fold(essay) == k]
        known = [[e for e in essays if e["prompt"] == prompt and fold(e) != k] for prompt in prompts]
        for _ in range(POOLS):
            pools = [chance.sample(own, POOL_ESSAYS) for own in known]
            pooled = {essay["id"]: essay for pool in pools for essay in pool}
            unscored = (essay | {"score": None} for essay in pooled.values())
            offers = harness.results(unscored, "review", "teach", "--count", str(TAUGHT_ESSAYS))
            taught = {
                "chosen": [pooled[offer["id"]] for offer in offers],
                "random": [essay for pool in pools for essay in pool[:TAUGHT_ESSAYS]],
            }
            for name, scored in taught.items():
                results = harness.score("asap", held_out, "--scorer", train(harness, "asap", scored))
                for prompt in prompts:
                    pairs = [(r["score"], r["predicted_score"]["value"]) for r in results if r["prompt"] == prompt]
                    kappas[name].append(cohen_kappa_score(*zip(*pairs, strict=True), weights="quadratic"))
    for name, own in kappas.items():
        harness.report(f"asap: mean QWK from {TAUGHT_ESSAYS} {name} essays", float(np.mean(own)))
        harness.report(f"asap: lowest tenth of QWK from {TAUGHT_ESSAYS} {name} essays", float(np.quantile(own, 0.1)))
    gains = np.subtract(kappas["chosen"], kappas["random"])
    harness.report("asap: QWK gained by choosing", float(gains.mean()), -0.04)
    harness.report("asap: its standard error", float(gains.std(ddof=1) / np.sqrt(len(gains))))


def watch_phrases(harness: Harness) -> None:
    """How much reading the starter list asks for. No corpus has labelled disclosures, so misses are not measured."""
    for corpus in ("asap", "asap-open", "persuade", "ellipse"):
        essays = harness.essays(corpus)
        found = harness.results(essays, "review", "watch", "--prompts", harness.prompts(corpus))
        harness.report(f"{corpus}: essays with a starter phrase, %", 100 * len(found) / len(essays), ceiling=2.0)
