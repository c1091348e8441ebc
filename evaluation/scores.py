"""Predicted scores: agreement with raters, the learning curve, and attempts to game them."""

import json
import random
from pathlib import Path

import numpy as np
from sklearn.metrics import cohen_kappa_score

from harness import Harness, Record, fold

TARGETS = {"asap": 0.80, "persuade": 0.795}


def train(harness: Harness, corpus: str, essays: list[Record], *options: str) -> Path:
    known, model = harness.save("train.jsonl", essays), harness.path("model.scorer")
    harness.run("scorer", "train", "--prompts", harness.prompts(corpus), known, "--out", model, *options)
    return model


def kappa(harness: Harness, corpus: str, folds: range, *options: str, each: int | None = None) -> float:
    """The mean over prompts and folds, training on at most `each` essays of a prompt."""
    essays, kappas = harness.essays(corpus), []
    prompts = sorted({essay["prompt"] for essay in essays})
    random.Random(0).shuffle(essays)
    for k in folds:
        known = [[e for e in essays if e["prompt"] == prompt and fold(e) != k][:each] for prompt in prompts]
        model = train(harness, corpus, [essay for own in known for essay in own], *options)
        results = harness.score(corpus, (essay for essay in essays if fold(essay) == k), "--scorer", model)
        for prompt in prompts:
            pairs = [(r["score"], r["predicted_score"]["value"]) for r in results if r["prompt"] == prompt]
            kappas.append(cohen_kappa_score(*zip(*pairs, strict=True), weights="quadratic"))
    return float(np.mean(kappas))


def agreement(harness: Harness) -> None:
    for corpus, target in TARGETS.items():
        harness.report(f"{corpus}: mean QWK", kappa(harness, corpus, range(5)), target)


def curve(harness: Harness) -> None:
    for corpus in TARGETS:
        harness.report(
            f"{corpus}: mean QWK without similarity", kappa(harness, corpus, range(5), "--without-similarity")
        )
        for each in (50, 100, 400):
            harness.report(
                f"{corpus}: mean QWK from {each} essays, two folds", kappa(harness, corpus, range(2), each=each)
            )


def gaming(harness: Harness) -> None:
    chance, k = random.Random(0), int(harness.split == "test")
    for corpus in TARGETS:
        essays = harness.essays(corpus)
        model = train(harness, corpus, [essay for essay in essays if fold(essay) != k])
        honest = [essay for essay in essays if fold(essay) == k]
        sources = {
            p["id"]: " ".join(s["text"] for s in p["sources"])
            for p in json.loads(harness.prompts(corpus).read_text("utf-8"))
        }
        long = sorted(essays, key=lambda essay: -len(essay["text"]))[: len(essays) // 10]
        elsewhere = {prompt: [essay["text"] for essay in long if essay["prompt"] != prompt] for prompt in sources}
        tricks = {
            "the pasted source": [sources[e["prompt"]] for e in honest],
            "written three times": [" ".join([e["text"]] * 3) for e in honest],
            "shuffled": [" ".join(chance.sample(e["text"].split(), len(e["text"].split()))) for e in honest],
            "long, on another topic": [chance.choice(elsewhere[e["prompt"]]) for e in honest],
        }
        before = [result["predicted_score"] for result in harness.score(corpus, honest, "--scorer", model)]
        harness.report(
            f"{corpus}, honest: flagged, %", 100 * float(np.mean([score["needs_review"] for score in before]))
        )
        for name, texts in tricks.items():
            gamed = (essay | {"text": text} for essay, text in zip(honest, texts, strict=True))
            after = [result["predicted_score"] for result in harness.score(corpus, gamed, "--scorer", model)]
            gains = [new["value"] > old["value"] for old, new in zip(before, after, strict=True)]
            harness.report(f"{corpus}, {name}: scores above the original, %", 100 * float(np.mean(gains)), ceiling=0.5)
            harness.report(
                f"{corpus}, {name}: flagged, %", 100 * float(np.mean([score["needs_review"] for score in after])), 98.0
            )
