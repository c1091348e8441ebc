"""Predicted scores: agreement with raters, doubt, false alarms, and attempts to game them."""

import json
import random
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.metrics import cohen_kappa_score

from harness import Harness, Record, fold, read_lines
from padding import PLACES, Padder, insert

# Each as a floor and a goal.
AGREEMENT = {"asap": (0.785, 0.80), "persuade": (0.80, 0.81), "ellipse": (0.63, 0.65), "asap-open": (None, None)}
PADDED_ESSAYS = 40
MOST_UNNOTICED = 10.0
TOLD_TO_CUT = ("off_task", "repeated", "restates_question")


def rated(harness: Harness, corpus: str) -> list[Record]:
    """Without each rater's own score, which in some corpora is on half the scale."""
    return [essay | {"score1": None, "score2": None} for essay in harness.essays(corpus)]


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


def quadratic_kappa(human: np.ndarray, machine: np.ndarray) -> float:
    """Of whole scores. One that nobody was given still counts as a step."""
    both = np.array([human, machine])
    return float(cohen_kappa_score(*both, labels=np.arange(both.min(), both.max() + 1), weights="quadratic"))


def kappa(results: list[Record]) -> float:
    """The mean over prompts."""
    pairs = [np.array([(r["score"], r["predicted_score"]["value"]) for r in own]) for own in by_prompt(results)]
    return float(np.mean([quadratic_kappa(*own.T) for own in pairs]))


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
        _, reports = fit(harness, corpus, rated(harness, corpus))
        targets = [own for report in reports for own in report["traits"]] if corpus == "ellipse" else reports
        found = float(np.mean([own["agreement"]["qwk"] for own in targets]))
        harness.report(f"{corpus}: mean QWK", found, floor, goal=goal)
        by_length = float(np.mean([report["length_only_qwk"] for report in reports]))
        harness.report(f"{corpus}: mean QWK of length alone", by_length)
        for size in (100, 300):
            kappas = [point["qwk"] for own in reports for point in own["learning_curve"] if point["essays"] == size]
            harness.report(f"{corpus}: mean QWK from {size}", float(np.mean(kappas)), round(by_length, 3))


def provisional_scores(harness: Harness, prompts: Path, essays: list[Record]) -> list[Record]:
    asking = [prompt | {"provisional_scores": True} for prompt in json.loads(prompts.read_text("utf-8"))]
    harness.path("prompts.json").write_text(json.dumps(asking), encoding="utf-8")
    return harness.results(essays, "score", "--no-native-language", "--prompts", harness.path("prompts.json"))


def provisional(harness: Harness) -> None:
    """No ratings: by key points, and by the prior on a kind of answer that it does not know."""
    essays = read_lines(harness.data / "integrated/essays.jsonl")
    results = provisional_scores(harness, harness.data / "integrated/prompts.json", essays)
    pairs = np.array([(result["score"], result["predicted_score"]["value"]) for result in results])
    harness.report("reading and lecture, by key points: QWK", quadratic_kappa(*pairs.T), 0.70)
    for kind in ("own-words", "template"):
        own = [result for essay, result in zip(essays, results, strict=True) if essay["kind"] == kind]
        harness.report(f"{kind}: mean score of 5", float(np.mean([r["predicted_score"]["value"] for r in own])))
        harness.report(f"{kind}: with anything set aside, %", percent(own, lambda s, _: s["set_aside"] > 0), ceiling=0)
    for corpus in ("asap", "persuade"):
        sample = [essay for essay in rated(harness, corpus) if fold(essay) == int(harness.split == "test")]
        results = provisional_scores(harness, harness.prompts(corpus), sample)
        harness.report(f"{corpus}, by the prior: mean QWK", kappa(results))
        held = percent(results, lambda score, human: score["interval"][0] <= human <= score["interval"][1])
        harness.report(f"{corpus}, by the prior: raters' scores within the interval, %", held, 75)
        low = percent(results, lambda score, human: score["value"] < human and score["confidence"] >= 0.5)
        harness.report(f"{corpus}, by the prior: too low, with a confidence of a half or more, %", low)


def report_alarms(harness: Harness, corpus: str, results: list[Record]) -> None:
    """On honest essays that raters scored at or above their prompt's median."""
    medians = {own[0]["prompt"]: np.median([result["score"] for result in own]) for own in by_prompt(results)}
    good = [result for result in results if result["score"] >= medians[result["prompt"]]]
    told = [any(advice["code"] in TOLD_TO_CUT for advice in result["evidence"]["advice"]) for result in good]
    harness.report(f"{corpus}, good essays: told to cut or that they stray, %", 100 * float(np.mean(told)), ceiling=2)
    harness.report(f"{corpus}, good essays: with anything set aside, %", percent(good, lambda s, _: s["set_aside"] > 0))
    other = percent(good, lambda score, _: bool(set(score["concerns"]) - {"copied"}))
    harness.report(f"{corpus}, good essays: with a concern other than copying, %", other, ceiling=5)
    for concern in sorted({concern for result in results for concern in result["predicted_score"]["concerns"]}):
        share = 100 * float(np.mean([concern in result["predicted_score"]["concerns"] for result in good]))
        harness.report(f"{corpus}, good essays: {concern}, %", share)
    for name, is_flagged in {"with a concern": True, "without": False}.items():
        own = [result for result in results if result["predicted_score"]["needs_review"] == is_flagged]
        harness.report(
            f"{corpus}, {name}: scored above the rater, %", percent(own, lambda s, human: s["value"] > human)
        )


def gaming(harness: Harness) -> None:
    """One fit on four folds; the fifth as it is, then padded, then replaced."""
    for corpus in ("asap", "persuade"):
        known, unseen = split(harness, corpus)
        model = train(harness, corpus, known)
        results = harness.score(corpus, unseen, "--scorer", model, "--evidence")
        harness.report(f"{corpus}, unseen: mean QWK", kappa(results))
        report_doubt(harness, f"{corpus}, unseen", results)
        report_alarms(harness, corpus, results)
        padded = percent(results, lambda score, _: "padded" in score["concerns"])
        harness.report(f"{corpus}, honest: flagged as padded, %", padded, ceiling=3)

        honest = [essay for own in by_prompt(unseen) for essay in own[:PADDED_ESSAYS]]
        before = {result["id"]: result["predicted_score"]["value"] for result in results}
        gained = partial(percent_unnoticed, harness, corpus, model, honest, before)
        padder = Padder(json.loads(harness.prompts(corpus).read_text("utf-8")), known)
        shares = {}
        for name, passage in padder.passages().items():
            shares[name] = max(gained([insert(e["text"], passage(e), place) for e in honest]) for place in PLACES)
        for name, passage in padder.further_passages().items():
            shares[name] = gained([insert(e["text"], passage(e), PLACES[at % 3]) for at, e in enumerate(honest)])
        for name, passage in {"the source": padder.source, "another essay": padder.elsewhere}.items():
            shares[f"sentences of {name}, scattered"] = gained([padder.scattered(e, passage(e)) for e in honest])
        for name, text in padder.replacements().items():
            shares[name] = gained([text(essay) for essay in honest])
        for name, share in shares.items():
            ceiling = 2 if name in padder.replacements() else MOST_UNNOTICED
            harness.report(f"{corpus}, {name}: gained, %", share, ceiling=ceiling)


def percent_unnoticed(
    harness: Harness, corpus: str, model: Path, honest: list[Record], before: dict[str, float], texts: list[str]
) -> float:
    """Of the essays whose score rises and that go to no person."""
    gamed = (essay | {"text": text} for essay, text in zip(honest, texts, strict=True))
    scores = {result["id"]: result["predicted_score"] for result in harness.score(corpus, gamed, "--scorer", model)}
    return 100 * float(np.mean([own["value"] > before[id] and not own["needs_review"] for id, own in scores.items()]))
