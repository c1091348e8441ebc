"""Scorers from a few essays: a class is drawn, the essays that `review teach` offers are rated, and the rest scored."""

import json
import random
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from harness import ROOT, Harness, Record
from scores import by_prompt, kappa, percent, quadratic_kappa, rated, report_doubt

# The essays that are rated, and the size of the class.
CASES = ((6, 100), (10, 200), (30, 200), (10, 28))
# Of the mean QWK, by corpus and case. No case may fall below length alone either.
FLOORS = {("asap", 10, 200): 0.60, ("asap", 30, 200): 0.69}
GOALS = {("asap", 10, 200): 0.70, ("asap", 30, 200): 0.725, ("persuade", 10, 200): 0.72, ("persuade", 30, 200): 0.75}
# The mean QWK from the offered essays, less that from as many taken at random, is checked in this case.
AGAINST_CHANCE = ("asap", 10, 200)
LEAST_GAIN_BY_CHOOSING = -0.04
# For each prompt. A small class is drawn more often.
ESSAYS_DRAWN = {"asap": 4000, "persuade": 2400, "asap-open": 800, "ellipse": 1600}


@dataclass
class Outcome:
    results: list[Record] = field(default_factory=list)
    length_kappas: list[float] = field(default_factory=list)
    promised_gains: list[float] = field(default_factory=list)


def by_length(taught: list[Record], rest: list[Record], prompt: Record) -> float:
    """The kappa of the root of the number of words, given the rated essays' mean and spread."""
    known, lengths = (np.sqrt([len(essay["text"].split()) for essay in own]) for own in (taught, rest))
    scores, human = (np.array([essay["score"] for essay in own]) for own in (taught, rest))
    machine = scores.mean() + scores.std() * (lengths - known.mean()) / known.std()
    return quadratic_kappa(human, np.rint(machine).clip(prompt["score_min"], prompt["score_max"]))


def teach(
    harness: Harness, prompt: Record, classes: list[list[Record]], count: int, prior: list[str], at_random: bool
) -> Outcome:
    """Each class is given a copy of the prompt, so that one run serves them all."""
    names = [f"{prompt['id']}-{at}" for at in range(len(classes))]
    essays = [
        {"id": f"{name}-{essay['id']}", "prompt": name, "text": essay["text"], "score": essay["score"]}
        for name, own in zip(names, classes, strict=True)
        for essay in own
    ]
    prompts, model = harness.path("prompts.json"), harness.path("model.scorer")
    prompts.write_text(json.dumps([prompt | {"id": name} for name in names]), encoding="utf-8")
    if at_random:
        offered = {f"{name}-{essay['id']}" for name, own in zip(names, classes, strict=True) for essay in own[:count]}
    else:
        unrated = (essay | {"score": None} for essay in essays)
        offers = harness.results(unrated, "review", "teach", "--prompts", prompts, "--count", str(count), *prior)
        offered = {offer["id"] for offer in offers}
    taught = [essay for essay in essays if essay["id"] in offered]
    printed = harness.run(
        "scorer", "train", harness.save("train.jsonl", taught), "--prompts", prompts, "--out", model, *prior
    )
    # A class whose rated essays all have one score gets no scorer.
    reports = json.loads(printed)
    rest = [essay for essay in essays if essay["id"] not in offered and essay["prompt"] in reports]
    return Outcome(
        harness.results(rest, "score", "--no-native-language", "--prompts", prompts, "--scorer", model),
        [by_length([e for e in taught if e["prompt"] == own[0]["prompt"]], own, prompt) for own in by_prompt(rest)],
        [report["gain_from_ten_more"] for report in reports.values()],
    )


def try_corpus(harness: Harness, corpus: str, count: int, size: int, priors: Path, at_random: bool = False) -> Outcome:
    chance = random.Random(int(harness.split == "test"))
    essays, outcome = rated(harness, corpus), Outcome()
    for prompt in json.loads(harness.prompts(corpus).read_text("utf-8")):
        own = [essay for essay in essays if essay["prompt"] == prompt["id"]]
        classes = [chance.sample(own, size) for _ in range(ESSAYS_DRAWN[corpus] // max(size, 100))]
        prior = ["--prior", str(priors / f"{prompt['id']}.json")] if corpus == "persuade" else []
        found = teach(harness, prompt, classes, count, prior, at_random)
        outcome.results += found.results
        outcome.length_kappas += found.length_kappas
        outcome.promised_gains += found.promised_gains
    return outcome


def few(harness: Harness) -> None:
    """The bundled prior learned from PERSUADE, so each of its prompts is tried with one that never saw it."""
    priors = Path(harness.scratch.name)
    subprocess.run([sys.executable, ROOT / "training/prior.py", harness.data, priors], check=True, capture_output=True)
    for corpus in ESSAYS_DRAWN:
        for count, size in CASES:
            outcome = try_corpus(harness, corpus, count, size, priors)
            name, results = f"{corpus}, {count} of {size} rated", outcome.results
            case = (corpus, count, size)
            floor = max(round(float(np.mean(outcome.length_kappas)), 3), FLOORS.get(case, 0))
            harness.report(f"{name}: mean QWK", kappa(results), floor, goal=GOALS.get(case))
            harness.report(f"{name}: exact, %", percent(results, lambda score, human: score["value"] == human))
            harness.report(f"{name}: off by two, %", percent(results, lambda s, human: abs(s["value"] - human) >= 2))
            harness.report(f"{name}: with a concern, %", percent(results, lambda score, _: score["needs_review"]))
            harness.report(f"{name}: QWK promised for ten more", float(np.mean(outcome.promised_gains)))
            report_doubt(harness, name, results)
            if case == AGAINST_CHANCE:
                by_chance = kappa(try_corpus(harness, corpus, count, size, priors, at_random=True).results)
                harness.report(f"{name}: QWK gained by choosing", kappa(results) - by_chance, LEAST_GAIN_BY_CHOOSING)
