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
from sklearn.cluster import KMeans
from sklearn.metrics import cohen_kappa_score
from sklearn.metrics.pairwise import rbf_kernel

from scorer_inputs import ROOT, Record, describe, persuade

LOWEST, HIGHEST = 1, 6
# Far more than whole essays need, so that the weights carry over to other kinds of answer.
PENALTY = 1.0
# These carry over best and are penalised less. By their places within a set: the words, letters and distinct words;
# word length, rarity, and long and rare words; and the sources conveyed and paraphrased.
FAVOURED = {"length": (0, 2, 4), "vocabulary": (0, 1, 3, 4), "source_use": (14, 15)}
FAVOUR = 3.0
# Qualities bend and interact: copying matters more in a long essay. A Gaussian kernel to a few typical essays, each
# the mean of a cluster, fits that. The distances are what the length and each other quality count for in it.
LANDMARKS = 32
DISTANCE = (0.15, 0.002)
CURVE = 40.0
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


class Basis:
    """The qualities and their nearness to the landmarks, as the product's `Landmarks` has it."""

    def __init__(self, prompts: list[Answers]) -> None:
        rows = np.vstack([within(own.qualities) for own in prompts])
        self.scales = np.sqrt([DISTANCE[at > 0] for at in range(rows.shape[1])])
        self.points = KMeans(LANDMARKS, n_init=1, random_state=0).fit(rows * self.scales).cluster_centers_
        self.to_origin = np.exp(-(self.points**2).sum(1))
        values, vectors = np.linalg.eigh(rbf_kernel(self.points, gamma=1) + 1e-3 * np.eye(LANDMARKS))
        self.whitening = CURVE * vectors / np.sqrt(values)

    def of(self, rows: np.ndarray) -> np.ndarray:
        nearer = rbf_kernel(rows * self.scales, self.points, gamma=1) - self.to_origin
        return np.hstack([rows, nearer @ self.whitening])


class Prior:
    """It learns within each prompt, so that what merely tells the prompts apart earns nothing."""

    def __init__(self, prompts: list[Answers], basis: Basis, penalties: np.ndarray) -> None:
        expanded = [basis.of(within(own.qualities)) for own in prompts]
        rows = np.vstack([own - own.mean(0) for own in expanded])
        system = rows.T @ rows / len(rows) + np.diag(penalties)
        weights = np.linalg.solve(system, rows.T @ np.hstack([within(own.scores) for own in prompts]) / len(rows))
        qualities = np.vstack([own.qualities for own in prompts])
        scores = np.hstack([own.scores for own in prompts])
        self.basis = basis
        self.centre = np.nan_to_num(np.nanmean(qualities, 0))
        self.spread = np.nan_to_num(np.nanstd(qualities, 0))
        estimates = basis.of(standardise(qualities, self.centre, self.spread)) @ weights
        self.weights = weights * scores.std() / estimates.std()
        self.middle = float(scores.mean() - estimates.mean() * scores.std() / estimates.std())

    def raw(self, qualities: np.ndarray) -> np.ndarray:
        return self.middle + self.basis.of(standardise(qualities, self.centre, self.spread)) @ self.weights

    def regression(self) -> Record:
        """As the product's `Regression`, with no wording."""
        basis, (line, curve) = self.basis, np.split(self.weights, [-LANDMARKS])
        return {
            "space": {"features": [], "idfs": [], "weighting": "Binary"},
            "standardisers": [np.column_stack([self.centre, self.spread]).round(5).tolist(), [], []],
            "landmarks": {
                "scales": basis.scales.round(6).tolist(),
                "points": basis.points.ravel().round(5).tolist(),
                "to_origin": basis.to_origin.round(6).tolist(),
            },
            "targets": [
                {
                    "line": {"wording": [], "dense": line.round(6).tolist(), "intercept": 0},
                    "landmarks": (basis.whitening @ curve).round(6).tolist(),
                }
            ],
        }


def kappa(human: np.ndarray, raws: np.ndarray) -> float:
    levels = np.rint(np.array([human, raws]).clip(0, 1) * (HIGHEST - LOWEST))
    return float(cohen_kappa_score(*levels, labels=np.arange(HIGHEST - LOWEST + 1), weights="quadratic"))


def doubt(scores: np.ndarray, raws: np.ndarray) -> Record:
    slope, intercept = np.polyfit(raws, scores, 1)
    before_rounding = (scores - slope * raws - intercept).var() - 1 / 12 / (HIGHEST - LOWEST) ** 2
    figures = {"centre": scores.mean(), "slope": slope, "spread": SPREAD_PER_DEVIATION * before_rounding**0.5}
    return {name: round(float(value), 4) for name, value in figures.items()}


def fit(prompts: list[Answers], sets: list[str]) -> Record:
    is_favoured = [at - sets.index(name) in FAVOURED.get(name, ()) for at, name in enumerate(sets)]
    penalties = np.where(is_favoured + [False] * LANDMARKS, PENALTY / FAVOUR, PENALTY)
    basis = Basis(prompts)
    unseen = [Prior([o for o in prompts if o is not own], basis, penalties).raw(own.qualities) for own in prompts]
    agreement = np.mean([kappa(own.scores, raws) for own, raws in zip(prompts, unseen, strict=True)])
    print(f"{len(sets)} qualities: mean QWK {agreement:.3f} on prompts that were held out", file=sys.stderr)
    prior = Prior(prompts, basis, penalties)
    return {
        "regression": prior.regression(),
        "middle": round(prior.middle, 4),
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


def priors(prompts: list[Answers], sets: list[str]) -> list[Record]:
    """For prompts without sources, and with."""
    counts = (sets.index("source_use"), len(sets))
    return [fit([Answers(own.qualities[:, :count], own.scores) for own in prompts], sets[:count]) for count in counts]


def main() -> None:
    answers, sets = read(Path(sys.argv[1]))
    files = {ROOT / "crates/analysis/models/prior.json": list(answers.values())}
    if len(sys.argv) > 2:
        files = {Path(sys.argv[2], f"{name}.json"): [answers[k] for k in answers if k != name] for name in answers}
    for path, prompts in files.items():
        path.write_text(json.dumps(priors(prompts, sets)) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
