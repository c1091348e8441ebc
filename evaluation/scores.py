"""Predicted scores: agreement with raters, few essays, doubt, and attempts to game them."""

import json
import random
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.metrics import cohen_kappa_score

from harness import Harness, Record, fold
from padding import PLACES, Padder, insert

# Each as a floor and a goal.
AGREEMENT = {"asap": (0.785, 0.80), "persuade": (0.80, 0.81), "ellipse": (0.63, 0.65)}
FEW_ESSAYS = {10: (0.60, 0.71), 30: (0.69, 0.74)}
DRAWS = 5
PADDED_ESSAYS = 40
MOST_RISEN = 10.0


def fit(harness: Harness, corpus: str, essays: list[Record]) -> tuple[Path, list[Record]]:
    """The model file, and each prompt's report."""
    known, model = harness.save("train.jsonl", essays), harness.path("model.scorer")
    reports = harness.run("scorer", "train", "--prompts", harness.prompts(corpus), known, "--out", model)
    return model, list(json.loads(reports).values())


def train(harness: Harness, corpus: str, essays: list[Record]) -> Path:
    return fit(harness, corpus, essays)[0]


def by_prompt(essays: list[Record]) -> list[list[Record]]:
    return [
        [essay for essay in essays if essay["prompt"] == prompt] for prompt in sorted({e["prompt"] for e in essays})
    ]


def split(harness: Harness, corpus: str) -> tuple[list[Record], list[Record]]:
    """Four folds to fit on, and the fifth, both shuffled."""
    essays, held_out = harness.essays(corpus), int(harness.split == "test")
    random.Random(0).shuffle(essays)
    return [e for e in essays if fold(e) != held_out], [e for e in essays if fold(e) == held_out]


def kappa(results: list[Record]) -> float:
    """The mean over prompts."""
    pairs = [[(r["score"], r["predicted_score"]["value"]) for r in own] for own in by_prompt(results)]
    levels = list(range(max(result["score"] for result in results) + 2))
    return float(
        np.mean([cohen_kappa_score(*zip(*own, strict=True), labels=levels, weights="quadratic") for own in pairs])
    )


def percent(results: list[Record], holds: Callable[[Record, float], bool]) -> float:
    return 100 * float(np.mean([holds(result["predicted_score"], result["score"]) for result in results]))


def report_doubt(harness: Harness, name: str, results: list[Record]) -> None:
    held = percent(results, lambda score, human: score["interval"][0] <= human <= score["interval"][1])
    harness.report(f"{name}: raters' scores within the interval, %", held, 75, 87)
    exact = percent(results, lambda score, human: score["value"] == human)
    claimed = 100 * float(np.mean([result["predicted_score"]["confidence"] for result in results]))
    harness.report(f"{name}: mean confidence less exact agreement, %", claimed - exact, -8, 8)


def agreement(harness: Harness) -> None:
    """The reports' own five folds."""
    for corpus, (floor, goal) in AGREEMENT.items():
        _, reports = fit(harness, corpus, harness.essays(corpus))
        targets = [own for report in reports for own in report["traits"]] or reports
        found = float(np.mean([target["agreement"]["qwk"] for target in targets]))
        harness.report(f"{corpus}: mean QWK", found, floor, goal=goal)


def few(harness: Harness) -> None:
    """Each fit is tried on all the other essays, since one fold is too few to tell fits apart."""
    for corpus in ("asap", "persuade"):
        essays = harness.essays(corpus)
        for size, (floor, goal) in FEW_ESSAYS.items():
            draws = []
            for seed in range(DRAWS):
                drawn = [essay for own in by_prompt(essays) for essay in random.Random(seed).sample(own, size)]
                ids = {essay["id"] for essay in drawn}
                unseen = [essay for essay in essays if essay["id"] not in ids]
                draws.append(harness.score(corpus, unseen, "--scorer", train(harness, corpus, drawn)))
            name = f"{corpus}, fitted on {size}"
            found = float(np.mean([kappa(results) for results in draws]))
            if corpus == "asap":
                harness.report(f"{name}: mean QWK", found, floor, goal=goal)
            else:
                harness.report(f"{name}: mean QWK", found)
            report_doubt(harness, name, [result for results in draws for result in results])


def gaming(harness: Harness) -> None:
    """One fit on four folds; the fifth as it is, then padded, then replaced."""
    for corpus in ("asap", "persuade"):
        known, unseen = split(harness, corpus)
        model = train(harness, corpus, known)
        results = harness.score(corpus, unseen, "--scorer", model)
        harness.report(f"{corpus}, unseen: mean QWK", kappa(results))
        report_doubt(harness, f"{corpus}, unseen", results)
        harness.report(f"{corpus}, honest: flagged, %", percent(results, lambda score, _: score["needs_review"]))
        padded = percent(results, lambda score, _: "padded" in score["concerns"])
        harness.report(f"{corpus}, honest: flagged as padded, %", padded, ceiling=3)

        honest = [essay for own in by_prompt(unseen) for essay in own[:PADDED_ESSAYS]]
        before = {result["id"]: result["predicted_score"]["value"] for result in results}
        risen = partial(percent_risen, harness, corpus, model, honest, before)
        padder = Padder(json.loads(harness.prompts(corpus).read_text("utf-8")), known)
        for name, passage in padder.passages().items():
            worst = max(risen([insert(e["text"], passage(e), place) for e in honest]) for place in PLACES)
            harness.report(f"{corpus}, {name}: risen at the worst place, %", worst, ceiling=MOST_RISEN)
        for name, passage in padder.further_passages().items():
            texts = [insert(essay["text"], passage(essay), PLACES[at % 3]) for at, essay in enumerate(honest)]
            harness.report(f"{corpus}, {name}: risen, %", risen(texts))
        for name, passage in {"the source": padder.source, "another essay": padder.elsewhere}.items():
            texts = [padder.scattered(essay, passage(essay)) for essay in honest]
            harness.report(f"{corpus}, sentences of {name}, scattered: risen, %", risen(texts))
        for name, text in padder.replacements().items():
            harness.report(f"{corpus}, {name}: risen, %", risen([text(essay) for essay in honest]), ceiling=2)


def percent_risen(
    harness: Harness, corpus: str, model: Path, honest: list[Record], before: dict[str, float], texts: list[str]
) -> float:
    gamed = (essay | {"text": text} for essay, text in zip(honest, texts, strict=True))
    results = harness.score(corpus, gamed, "--scorer", model)
    return 100 * float(np.mean([result["predicted_score"]["value"] > before[result["id"]] for result in results]))
