"""The recipe `deep`, by the five folds of its own report, which encode each essay only once."""

import json

import numpy as np

from harness import Harness, Record

GOALS = {"asap": 0.81, "persuade": 0.83}


def reports(harness: Harness, corpus: str) -> list[Record]:
    harness.run("encoder", "install")
    essays = harness.save("train.jsonl", harness.essays(corpus))
    train = ["scorer", "train", "--recipe", "deep", "--prompts", str(harness.prompts(corpus))]
    return list(json.loads(harness.run(*train, essays, "--out", harness.path("deep.scorer"))).values())


def traits(harness: Harness) -> None:
    kappas = [trait["agreement"]["qwk"] for report in reports(harness, "ellipse") for trait in report["traits"]]
    harness.report("ellipse, deep: mean QWK of six traits", float(np.mean(kappas)), 0.665, goal=0.70)


def agreement(harness: Harness) -> None:
    for corpus, goal in GOALS.items():
        kappas = [report["agreement"]["qwk"] for report in reports(harness, corpus)]
        harness.report(f"{corpus}, deep: mean QWK", float(np.mean(kappas)), goal=goal)
