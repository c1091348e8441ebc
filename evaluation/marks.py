"""Marks and key points, against labelled sentences."""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.metrics import cohen_kappa_score, f1_score, roc_auc_score

from harness import ROOT, Harness, Record, read_lines

FAITHFUL = {"copied", "paraphrase"}
LABELS_THAT_BEAR_OUT = {"verbatim": FAITHFUL, "paraphrase": FAITHFUL, "contradiction": {"contradiction"}}
# The prompts that the bundled judges learned from, in the groups that are left out together.
LEARNED_FROM = [["car-free", "venus"], ["electoral", "mars"], ["driverless"]]

# The contradiction marks of this and a looser rule in DATA/essays, each model-labelled `contradiction`, `none` or `unclear`.
LABELLED_MARKS = ROOT / "training/labels/contradiction-marks.jsonl"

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
    path = harness.data / file
    essays = [essay for essay in read_lines(path) if prompts is None or essay["prompt"] in prompts]
    flags = ("--no-native-language", "--evidence", "--prompts", path.parent / "prompts.json", *options)
    return list(zip(essays, harness.results(essays, "score", *flags), strict=True))


def report(harness: Harness, title: str, found: dict[str, float]) -> None:
    # Each figure's floor or ceiling, and its goal.
    bounds = {
        "paraphrase marks that are right": (0.82, None, 0.85),
        "paraphrased sentences found": (0.46, None, 0.52),
        "verbatim marks that are right": (0.94, None, 0.92),
        "copied sentences found": (0.93, None, 0.95),
        "real sentences wrongly contradicting": (None, 0.002, None),
        "misreports found": (0.22, None, None),
        "faithful sentences contradicting": (None, 0.025, None),
        "key points: F1": (0.74, None, None),
        "key points: AUC": (0.88, None, None),
    }
    for name, value in found.items():
        harness.report(f"{title}: {name}", value, *bounds[name])


def bundled(harness: Harness) -> None:
    report(
        harness,
        "marks",
        figures(score(harness, "marks/essays.jsonl", None), score(harness, "marks/misreports.jsonl", None)),
    )


def held_out(harness: Harness) -> None:
    """Each prompt by judges that never saw it."""
    every = [prompt["id"] for prompt in json.loads((harness.data / "marks/prompts.json").read_bytes())]
    unseen = [prompt for prompt in every if not any(prompt in group for group in LEARNED_FROM)]
    scored = {file: score(harness, file, unseen) for file in ("marks/essays.jsonl", "marks/misreports.jsonl")}
    for group in LEARNED_FROM:
        judges = harness.path("judges.json")
        trainer = [sys.executable, str(ROOT / "training/judges.py"), str(harness.data), "--out", str(judges)]
        subprocess.run([*trainer, "--without", *group], check=True)
        for file, own in scored.items():
            own += score(harness, file, group, "--judges", judges)
    report(harness, "marks, prompts held out", figures(*scored.values()))


def lectures(harness: Harness) -> None:
    """Reading-and-lecture tasks, none of which the judges learned from."""
    scored = score(harness, "integrated/essays.jsonl", None)
    points = [(point, essay) for essay, result in scored for point in result["key_points"]]
    truths = np.array([point["name"] in essay["points_made"] for point, essay in points])
    made = np.array([point["status"] == "made" for point, _ in points])
    harness.report("reading and lecture: key points' F1", f1_score(truths, made), 0.82)
    harness.report("reading and lecture: unmade points credited", made[~truths].mean(), ceiling=0.15)
    shares = [np.mean([point["status"] == "made" for point in result["key_points"]]) for _, result in scored]
    scores = [essay["score"] for essay, _ in scored]
    kappa = cohen_kappa_score(scores, np.round(5 * np.array(shares)), labels=range(6), weights="quadratic")
    harness.report("reading and lecture: QWK of the share of points made", kappa, 0.7)
    is_swapped = np.array([essay["kind"] == "swapped" for essay, _ in scored])
    flagged = np.array([any(own["code"] == "sources_swapped" for own in result["advisories"]) for _, result in scored])
    harness.report("swapped responses flagged", flagged[is_swapped].mean(), 0.8)
    harness.report("other responses flagged as swapped", flagged[~is_swapped].mean(), ceiling=0.03)


def accusations(harness: Harness, ids: set[str]) -> dict[str, list[Record]]:
    """The contradiction marks of some essays of the corpora with sources."""
    found = {}
    for corpus in ("persuade", "asap", "reuse"):
        essays = [essay for essay in harness.essays(corpus) if essay["id"] in ids]
        for result in harness.score(corpus, essays, "--evidence"):
            marks = result["evidence"]["similarity"]["marks"]
            found[result["id"]] = [mark for mark in marks if mark["kind"] == "contradiction"]
    return found


def still_marked(harness: Harness, file: Path) -> Counter[str]:
    """By their label, those of some labelled sentences that are marked as contradictions."""
    labelled = read_lines(file)
    marks = accusations(harness, {sentence["id"] for sentence in labelled})
    kept = (own for own in labelled if any(shared(own["essay"], mark["essay"]) for mark in marks[own["id"]]))
    return Counter(sentence["label"] for sentence in kept)


def contradictions(harness: Harness) -> None:
    """Misreports are too rare to measure from whole essays, so this reads the sentences that some release marked."""
    alarms = still_marked(harness, harness.data / "marks/alarms.jsonl")
    harness.report("alarms.jsonl: false ones left", alarms["none"], ceiling=2)
    harness.report("alarms.jsonl: true ones kept", alarms["contradiction"], 7)
    own = still_marked(harness, LABELLED_MARKS)
    harness.report("labelled contradiction marks that are still made", own.total(), 40)
    harness.report(
        "contradiction marks that are right", own["contradiction"] / (own["contradiction"] + own["none"]), 0.85
    )
