"""Marks and key points, against labelled sentences."""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score, roc_auc_score

from harness import ROOT, Harness, Record, read_lines

FAITHFUL = {"copied", "paraphrase"}
LABELS_THAT_BEAR_OUT = {"verbatim": FAITHFUL, "paraphrase": FAITHFUL, "contradiction": {"contradiction"}}
# The prompts that the bundled judges learned from, in the groups that are left out together.
LEARNED_FROM = [["car-free", "venus"], ["electoral", "mars"], ["driverless"]]

Scored = list[tuple[Record, Record]]


def shared(first: Record, second: Record) -> int:
    return int(max(0, min(first["end"], second["end"]) - max(first["start"], second["start"])))


def count(scored: Scored) -> Counter[tuple[str, str]]:
    """A mark is right if its sentence's label bears out its kind, and names a source sentence that it points to."""
    counts: Counter[tuple[str, str]] = Counter()
    for essay, result in scored:
        sentences = essay["sentences"]
        found, accused = set(), set()
        for mark in result["evidence"]["similarity"]["marks"]:
            at = int(np.argmax([shared(sentence, mark["essay"]) for sentence in sentences]))
            cited = [span for span in sentences[at]["sources"] if span["name"] == mark["source"]["name"]]
            counts[mark["kind"], "marks"] += 1
            if sentences[at]["label"] in LABELS_THAT_BEAR_OUT[mark["kind"]] and any(
                shared(span, mark["source"]) for span in cited
            ):
                counts[mark["kind"], "right"] += 1
                found.add(at)
            elif mark["kind"] == "contradiction" and sentences[at]["label"] != "contradiction":
                accused.add(at)
        counts.update((sentence["label"], "sentences") for sentence in sentences)
        counts.update((sentences[at]["label"], "found") for at in found)
        counts["innocent", "sentences"] += sum(sentence["label"] != "contradiction" for sentence in sentences)
        counts["innocent", "accused"] += len(accused)
    return counts


def figures(essays: Scored, misreports: Scored) -> dict[str, float]:
    real, written = count(essays), count(misreports)
    points = [(point, essay) for essay, result in essays for point in result["key_points"]]
    truths = [point["name"] in essay["points_made"] for point, essay in points]
    return {
        "paraphrase marks that are right": real["paraphrase", "right"] / real["paraphrase", "marks"],
        "paraphrased sentences found": real["paraphrase", "found"] / real["paraphrase", "sentences"],
        "verbatim marks that are right": real["verbatim", "right"] / real["verbatim", "marks"],
        "copied sentences found": real["copied", "found"] / real["copied", "sentences"],
        "real sentences wrongly contradicting": real["innocent", "accused"] / real["innocent", "sentences"],
        "misreports found": written["contradiction", "found"] / written["contradiction", "sentences"],
        "faithful sentences contradicting": written["innocent", "accused"] / written["innocent", "sentences"],
        "key points: F1": f1_score(truths, [point["status"] == "made" for point, _ in points]),
        "key points: AUC": roc_auc_score(truths, [point["probability"] for point, _ in points]),
    }


def score(harness: Harness, file: str, prompts: list[str] | None, *options: str | Path) -> Scored:
    folder = harness.data / "marks"
    essays = [essay for essay in read_lines(folder / file) if prompts is None or essay["prompt"] in prompts]
    flags = ("--no-native-language", "--evidence", "--prompts", folder / "prompts.json", *options)
    return list(zip(essays, harness.results(essays, "score", *flags), strict=True))


def report(harness: Harness, title: str, found: dict[str, float]) -> None:
    # Each figure's floor or ceiling, and its goal.
    bounds = {
        "paraphrase marks that are right": (0.80, None, 0.80),
        "paraphrased sentences found": (0.46, None, 0.50),
        "verbatim marks that are right": (0.94, None, 0.92),
        "copied sentences found": (0.93, None, 0.95),
        "real sentences wrongly contradicting": (None, 0.007, 0.005),
        "misreports found": (0.34, None, 0.45),
        "faithful sentences contradicting": (None, 0.07, 0.05),
        "key points: F1": (0.69, None, 0.70),
        "key points: AUC": (0.85, None, 0.86),
    }
    for name, value in found.items():
        harness.report(f"{title}: {name}", value, *bounds[name])


def bundled(harness: Harness) -> None:
    report(harness, "marks", figures(score(harness, "essays.jsonl", None), score(harness, "misreports.jsonl", None)))


def held_out(harness: Harness) -> None:
    """Each prompt by judges that never saw it."""
    every = [prompt["id"] for prompt in json.loads((harness.data / "marks/prompts.json").read_bytes())]
    unseen = [prompt for prompt in every if not any(prompt in group for group in LEARNED_FROM)]
    scored = {file: score(harness, file, unseen) for file in ("essays.jsonl", "misreports.jsonl")}
    for group in LEARNED_FROM:
        judges = harness.path("judges.json")
        trainer = [sys.executable, str(ROOT / "training/judges.py"), str(harness.data), "--out", str(judges)]
        subprocess.run([*trainer, "--without", *group], check=True)
        for file, own in scored.items():
            own += score(harness, file, group, "--judges", judges)
    report(harness, "marks, prompts held out", figures(*scored.values()))
