"""Fits crates/analysis/models/prior.json: what raters reward on any prompt. Usage: prior.py DATA

It learns from PERSUADE's essays and scores. Its inputs are qualities that name no word, so none is in its weights.
"""

import json
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from scorer_inputs import ROOT, Record, describe, persuade

LOWEST, HIGHEST = 1, 6
PENALTY = 0.2
CAUTIOUS_PENALTY = 5.0
# The cautious weights favour these, by their places within a factor: the words, letters and distinct words; word
# length, rarity, and long and rare words; and the sources conveyed and paraphrased.
FAVOURED = {"length": (0, 2, 4), "vocabulary": (0, 1, 3, 4), "source_use": (14, 15)}
UNFAVOURED_SCALE = 0.3


@dataclass
class Answers:
    """Those to one prompt."""

    qualities: np.ndarray
    scores: np.ndarray


def standardise(values: np.ndarray, centre: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """As the product does."""
    return np.clip(np.nan_to_num((values - centre) / spread, posinf=0, neginf=0), -4, 4)


def within(values: np.ndarray) -> np.ndarray:
    return standardise(values, np.nanmean(values, 0), np.nanstd(values, 0))


def ridge(prompts: list[Answers], penalty: float, scales: np.ndarray | float = 1.0) -> np.ndarray:
    rows = np.vstack([within(own.qualities) for own in prompts]) * scales
    scores = np.hstack([within(own.scores) for own in prompts])
    system = rows.T @ rows / len(rows) + penalty * np.eye(rows.shape[1])
    return np.linalg.solve(system, rows.T @ scores / len(rows)) * scales


class Alone:
    """The prior as a scorer of a prompt that it has not seen."""

    def __init__(self, prompts: list[Answers]) -> None:
        qualities = np.vstack([own.qualities for own in prompts])
        scores = np.hstack([own.scores for own in prompts])
        self.centre = np.nan_to_num(np.nanmean(qualities, 0))
        self.spread = np.nan_to_num(np.nanstd(qualities, 0))
        self.weights = ridge(prompts, PENALTY)
        estimates = standardise(qualities, self.centre, self.spread) @ self.weights
        self.stretch = float(scores.std() / estimates.std())
        self.shift = float(scores.mean() - self.stretch * estimates.mean())

    def raw(self, qualities: np.ndarray) -> np.ndarray:
        return self.shift + self.stretch * standardise(qualities, self.centre, self.spread) @ self.weights


def doubt(scores: np.ndarray, raws: np.ndarray) -> Record:
    centre = float(scores.mean())

    def surprise(guess: np.ndarray) -> float:
        expected = centre + guess[0] * (raws - centre)
        under = np.where(scores <= LOWEST, 0, expit((scores - 0.5 - expected) / guess[1]))
        up_to = np.where(scores >= HIGHEST, 1, expit((scores + 0.5 - expected) / guess[1]))
        return float(-np.log(np.maximum(up_to - under, 1e-4)).sum())

    slope, spread = minimize(surprise, [0.8, 0.35], method="Nelder-Mead").x
    reach = np.quantile(abs(scores - raws.clip(LOWEST - 0.5, HIGHEST + 0.5)), 0.81)
    figures = {"centre": centre, "slope": slope, "spread": spread, "reach": reach}
    return {name: round(float(value), 3) for name, value in figures.items()}


def kappa(human: np.ndarray, raws: np.ndarray) -> float:
    machine = np.rint(raws).clip(LOWEST, HIGHEST)
    by_chance = human.var() + machine.var() + (human.mean() - machine.mean()) ** 2
    return float(1 - ((human - machine) ** 2).mean() / by_chance)


def prior(prompts: list[Answers], factors: list[str]) -> Record:
    unseen = [Alone([other for other in prompts if other is not own]).raw(own.qualities) for own in prompts]
    agreement = np.mean([kappa(own.scores, raws) for own, raws in zip(prompts, unseen, strict=True)])
    print(f"{len(factors)} qualities: mean QWK {agreement:.3f} on prompts that were held out")
    is_favoured = [at - factors.index(factor) in FAVOURED.get(factor, ()) for at, factor in enumerate(factors)]
    alone = Alone(prompts)
    return {
        "weights": alone.weights.round(5).tolist(),
        "cautious_weights": ridge(prompts, CAUTIOUS_PENALTY, np.where(is_favoured, 1, UNFAVOURED_SCALE))
        .round(5)
        .tolist(),
        "standardiser": np.column_stack([alone.centre, alone.spread]).round(5).tolist(),
        "scale": {
            "range": [LOWEST, HIGHEST],
            "step": 1,
            "stretch": round(alone.stretch, 4),
            "shift": round(alone.shift, 4),
        },
        "doubt": doubt(np.hstack([own.scores for own in prompts]), np.hstack(unseen)),
    }


def main() -> None:
    # A quality may be missing throughout a prompt, as the contrast of two sources is where there is one.
    warnings.simplefilter("ignore", RuntimeWarning)
    prompts, essays = persuade(Path(sys.argv[1]))
    described = describe(prompts, essays)
    factors = next(iter(described.values()))["factors"]
    by_prompt = [[essay for essay in essays if essay["prompt"] == prompt["id"]] for prompt in prompts]
    qualities = [np.array([described[essay["id"]]["qualities"] for essay in own], dtype=float) for own in by_prompt]
    scores = [np.array([essay["score"] for essay in own], dtype=float) for own in by_prompt]
    priors = {}
    for name, count in {"with_sources": len(factors), "without_sources": factors.index("source_use")}.items():
        answers = [Answers(rows[:, :count], own) for rows, own in zip(qualities, scores, strict=True)]
        priors[name] = prior(answers, factors[:count])
    (ROOT / "crates/analysis/models/prior.json").write_text(json.dumps(priors) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
