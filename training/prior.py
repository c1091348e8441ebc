"""Fits crates/analysis/models/prior.json: what raters reward on any prompt. Usage: prior.py DATA [FOLDER]

It learns from PERSUADE's essays and scores. Its inputs are qualities that name no word, so none is in its weights.
With a folder, it writes there instead, for each prompt, a prior that never saw it.
"""

import json
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from scorer_inputs import ROOT, Record, describe, persuade

LOWEST, HIGHEST = 1, 6
# Far more than whole essays need, so that the weights carry over to other kinds of answer.
PENALTY = 2.0
# These carry over best and are penalised less. By their places within a set: the words, letters and distinct words;
# word length, rarity, and long and rare words; and the sources conveyed and paraphrased.
FAVOURED = {"length": (0, 2, 4), "vocabulary": (0, 1, 3, 4), "source_use": (14, 15)}
FAVOUR = 6.0
SPREAD_PER_DEVIATION = 0.57


@dataclass
class Answers:
    """Those to one prompt, with their scores as shares of the scale."""

    qualities: np.ndarray
    scores: np.ndarray


def standardise(values: np.ndarray, centre: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """As the product does."""
    return np.clip(np.nan_to_num((values - centre) / spread, posinf=0, neginf=0), -4, 4)


def within(values: np.ndarray) -> np.ndarray:
    return standardise(values, np.nanmean(values, 0), np.nanstd(values, 0))


class Prior:
    def __init__(self, prompts: list[Answers], penalties: np.ndarray) -> None:
        rows = np.vstack([within(own.qualities) for own in prompts])
        system = rows.T @ rows / len(rows) + np.diag(penalties)
        weights = np.linalg.solve(system, rows.T @ np.hstack([within(own.scores) for own in prompts]) / len(rows))
        qualities = np.vstack([own.qualities for own in prompts])
        scores = np.hstack([own.scores for own in prompts])
        self.centre = np.nan_to_num(np.nanmean(qualities, 0))
        self.spread = np.nan_to_num(np.nanstd(qualities, 0))
        self.weights = weights * scores.std() / (standardise(qualities, self.centre, self.spread) @ weights).std()
        self.mean = float(scores.mean())

    def raw(self, qualities: np.ndarray) -> np.ndarray:
        return self.mean + standardise(qualities, self.centre, self.spread) @ self.weights


def kappa(human: np.ndarray, raws: np.ndarray) -> float:
    machine = np.rint(raws.clip(0, 1) * (HIGHEST - LOWEST)) / (HIGHEST - LOWEST)
    by_chance = human.var() + machine.var() + (human.mean() - machine.mean()) ** 2
    return float(1 - ((human - machine) ** 2).mean() / by_chance)


def doubt(scores: np.ndarray, raws: np.ndarray) -> Record:
    slope, intercept = np.polyfit(raws, scores, 1)
    before_rounding = (scores - slope * raws - intercept).var() - 1 / 12 / (HIGHEST - LOWEST) ** 2
    figures = {"centre": scores.mean(), "slope": slope, "spread": SPREAD_PER_DEVIATION * before_rounding**0.5}
    return {name: round(float(value), 4) for name, value in figures.items()}


def fit(prompts: list[Answers], sets: list[str]) -> Record:
    is_favoured = [at - sets.index(name) in FAVOURED.get(name, ()) for at, name in enumerate(sets)]
    penalties = np.where(is_favoured, PENALTY / FAVOUR, PENALTY)
    unseen = [Prior([other for other in prompts if other is not own], penalties).raw(own.qualities) for own in prompts]
    agreement = np.mean([kappa(own.scores, raws) for own, raws in zip(prompts, unseen, strict=True)])
    print(f"{len(sets)} qualities: mean QWK {agreement:.3f} on prompts that were held out", file=sys.stderr)
    prior = Prior(prompts, penalties)
    return {
        "weights": prior.weights.round(6).tolist(),
        "standardiser": np.column_stack([prior.centre, prior.spread]).round(5).tolist(),
        "mean": round(prior.mean, 4),
        "doubt": doubt(np.hstack([own.scores for own in prompts]), np.hstack(unseen)),
    }


def read(data: Path) -> tuple[dict[str, Answers], list[str]]:
    """The answers by prompt, and the set of each quality."""
    # A quality may be missing throughout a prompt, as the contrast of two sources is where there is one.
    warnings.simplefilter("ignore", RuntimeWarning)
    prompts, essays = persuade(data)
    described = describe(prompts, essays)
    answers = {}
    for prompt in prompts:
        own = [essay for essay in essays if essay["prompt"] == prompt["id"]]
        qualities = np.array([described[essay["id"]]["qualities"] for essay in own], dtype=float)
        answers[prompt["id"]] = Answers(qualities, (np.array([e["score"] for e in own]) - LOWEST) / (HIGHEST - LOWEST))
    return answers, next(iter(described.values()))["sets"]


def priors(prompts: list[Answers], sets: list[str]) -> Record:
    counts = {"with_sources": len(sets), "without_sources": sets.index("source_use")}
    return {
        name: fit([Answers(own.qualities[:, :count], own.scores) for own in prompts], sets[:count])
        for name, count in counts.items()
    }


def main() -> None:
    answers, sets = read(Path(sys.argv[1]))
    files = {ROOT / "crates/analysis/models/prior.json": list(answers.values())}
    if len(sys.argv) > 2:
        files = {Path(sys.argv[2], f"{name}.json"): [answers[k] for k in answers if k != name] for name in answers}
    for path, prompts in files.items():
        path.write_text(json.dumps(priors(prompts, sets)) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
