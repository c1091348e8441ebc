"""Native-language models: both recipes, calibration, new topics, adaptation, and native or not."""

import json
import random
from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from harness import Harness, Record, fold, read_lines

FEWEST = 20
TARGETS = {"fce": (55.0, 55.0), "lang8": (72.0, 70.0)}


def corpus_path(harness: Harness, name: str) -> Path:
    return harness.data / ("research" if name in TARGETS else "l1") / f"{name}.jsonl"


def corpus(harness: Harness, name: str) -> list[Record]:
    essays = read_lines(corpus_path(harness, name))
    counts = Counter(essay["l1"] for essay in essays)
    return [essay for essay in essays if counts[essay["l1"]] >= FEWEST]


def cross_validate(harness: Harness, essays: list[Record], *options: str | Path) -> list[tuple[Record, Record]]:
    """Each essay with its prediction by a model of the other four folds."""
    pairs: list[tuple[Record, Record]] = []
    prompts = options[options.index("--prompts") :][:2] if "--prompts" in options else ()
    for k in range(5):
        known, model = harness.save("train.jsonl", (e for e in essays if fold(e) != k)), harness.path("model.nli")
        harness.run("nli", "train", known, "--out", model, *options)
        held_out = [essay for essay in essays if fold(essay) == k]
        pairs += zip(held_out, harness.results(held_out, "nli", "predict", "--model", model, *prompts), strict=True)
    return pairs


def likeliest(prediction: Record) -> str:
    return str(next(iter(prediction["probabilities"])))


def calibration_error(pairs: list[tuple[Record, Record]]) -> float:
    confidence = np.array([max(p["probabilities"].values()) for _, p in pairs])
    right = np.array([likeliest(p) == essay["l1"] for essay, p in pairs])
    return float(np.abs(np.bincount(np.minimum(confidence * 10, 9).astype(int), confidence - right)).sum() / len(pairs))


def recipes(harness: Harness) -> None:
    runs = {"paper": ["--recipe", "paper", "--keep-names"], "best": ["--keep-names"], "best, names filtered": []}
    runs["words"] = ["--recipe", "words", "--keep-names"]
    for name in ("fce", "lang8", "medical"):
        for title, options in list(runs.items())[: None if name in TARGETS else 1]:
            pairs = cross_validate(harness, corpus(harness, name), *options)
            truth, guess = [essay["l1"] for essay, _ in pairs], [likeliest(p) for _, p in pairs]
            floors = TARGETS.get(name, (None, None)) if title == "best" else (None, None)
            answered = [p["language"] == essay["l1"] for essay, p in pairs if p["language"]]
            harness.report(f"{name}, {title}: accuracy", 100 * float(np.mean(np.equal(truth, guess))), floors[0])
            harness.report(f"{name}, {title}: mean recall", 100 * balanced_accuracy_score(truth, guess), floors[1])
            harness.report(f"{name}, {title}: calibration error", calibration_error(pairs), ceiling=0.07, goal=0.05)
            harness.report(f"{name}, {title}: answered, %", 100 * len(answered) / len(pairs))
            harness.report(f"{name}, {title}: accuracy when it answers", 100 * float(np.mean(answered)))


def by_paper(essays: list[Record]) -> list[Record]:
    """FCE with each exam paper as a prompt and a fold. The papers that few candidates sat share the fifth."""
    papers = [str(essay["id"]).split("-")[0] for essay in essays]
    commonest = [paper for paper, _ in Counter(papers).most_common(4)]
    return [
        essay | {"prompt": paper, "fold": commonest.index(paper) if paper in commonest else 4}
        for essay, paper in zip(essays, papers, strict=True)
    ]


def topics(harness: Harness) -> None:
    """Each exam paper held out in turn; then as many essays at random, to show what the smaller training costs."""
    essays = by_paper(corpus(harness, "fce"))
    folds = random.Random(0).sample([essay["fold"] for essay in essays], len(essays))
    untold = [essay | {"prompt": None} for essay in essays]
    at_random = [essay | {"fold": k} for essay, k in zip(essays, folds, strict=True)]
    runs = [
        ("paper", "papers held out", untold, None, None),
        ("best", "papers held out", untold, 38.0, 47.0),
        ("best", "papers held out, told the prompts", essays, 38.0, 47.0),
        ("best", "as many held out at random", at_random, None, None),
    ]
    for recipe, title, own, floor, goal in runs:
        pairs = cross_validate(harness, own, "--recipe", recipe, "--keep-names")
        truth, guess = [essay["l1"] for essay, _ in pairs], [likeliest(p) for _, p in pairs]
        harness.report(f"fce, {recipe}, {title}: accuracy", 100 * float(np.mean(np.equal(truth, guess))))
        recall = 100 * balanced_accuracy_score(truth, guess)
        harness.report(f"fce, {recipe}, {title}: mean recall", recall, floor, goal=goal)


def adaptation(harness: Harness) -> None:
    source, targets = corpus_path(harness, "fce"), [corpus_path(harness, name) for name in ("lang8", "medical", "acl")]
    print(harness.run("nli", "experiment", "--source", source, "--target", *targets))


def served_msda(harness: Harness) -> None:
    """A card's cross-validation uses the exact encoder, and `predict` the compact one in the file."""
    essays, source = corpus(harness, "lang8"), corpus_path(harness, "fce")
    model, exact, served = harness.path("model.nli"), [], []
    for k in range(3):
        known = harness.save("train.jsonl", (e for e in essays if fold(e, 3) != k))
        held_out = [essay for essay in essays if fold(essay, 3) == k]
        options: list[str | Path] = [
            "--recipe",
            "paper",
            "--adapt",
            "msda",
            "--out",
            model,
            "--test",
            harness.save("test.jsonl", held_out),
        ]
        tested = json.loads(harness.run("nli", "train", source, "--target", known, *options))
        exact.append(tested["exact"])
        served.append(tested["served"])
    harness.report("mSDA, FCE to Lang-8: exact accuracy", 100 * float(np.mean(exact)))
    harness.report("mSDA, FCE to Lang-8: served less exact", 100 * float(np.mean(served) - np.mean(exact)), -0.5)
    harness.report("mSDA, FCE to Lang-8: file, MB", model.stat().st_size / 1e6, ceiling=100)


def native_or_not(harness: Harness) -> None:
    essays = [e for e in harness.essays("persuade") if e["prompt"] in ("venus", "facs") and e.get("group")]
    runs: dict[str, list[str | Path]] = {"text": [], "text and similarity": ["--prompts", harness.prompts("persuade")]}
    for title, options in runs.items():
        pairs = cross_validate(harness, essays, "--label", "group", *options)
        truth, odds = (
            [e["group"] == "non-native" for e, _ in pairs],
            [p["probabilities"]["non-native"] for _, p in pairs],
        )
        harness.report(f"native or not, {title}: AUC", roc_auc_score(truth, odds), 0.828)
