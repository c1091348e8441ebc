"""The measures of source use: sentence pairs, levels of reuse, and the advisories."""

import json
import random
from collections import Counter

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from harness import Harness, Record, fold, read_lines


def paraphrase(harness: Harness, name: str, splits: set[str]) -> tuple[np.ndarray, list[float]]:
    """Each pair's `paraphrase`, averaged over both directions, and its label."""
    pairs = [pair for pair in read_lines(harness.data / "pairs" / f"{name}.jsonl") if pair["split"] in splits]
    values = []
    for start in range(0, len(pairs), 2000):
        ways = [(pair[one], pair[other]) for pair in pairs[start : start + 2000] for one, other in ("ab", "ba")]
        prompts = [{"id": str(i), "sources": [{"name": "s", "text": source}]} for i, (_, source) in enumerate(ways)]
        harness.path("prompts.json").write_text(json.dumps(prompts), encoding="utf-8")
        essays = ({"prompt": str(i), "text": essay} for i, (essay, _) in enumerate(ways))
        results = harness.results(essays, "score", "--no-native-language", "--prompts", harness.path("prompts.json"))
        values += [result["similarity"]["combined"]["paraphrase"] for result in results]
    return np.reshape(values, (-1, 2)).mean(1), [pair["label"] for pair in pairs]


def pairs(harness: Harness) -> None:
    splits = {"test"} if harness.split == "test" else {"train", "dev"}
    harness.report("SICK: Pearson r", np.corrcoef(*paraphrase(harness, "sick", splits))[0, 1], 0.74)
    for name, floor in (("paws", 0.70), ("msrp", None)):
        values, labels = paraphrase(harness, name, splits)
        harness.report(f"{name.upper()}: AUC", roc_auc_score(labels, values), floor)


def reuse(harness: Harness) -> None:
    essays = harness.essays("reuse")
    measures = [result["similarity"]["combined"] for result in harness.score("reuse", essays)]
    names = ("paraphrase", "coverage", "copied", "amc", "cva")
    features = [[*(m[name] for name in names), *m["overlap"]] for m in measures]
    levels, authors = np.array([e["score"] for e in essays]), [e["author"] for e in essays]
    models = {
        "logistic regression": make_pipeline(StandardScaler(), LogisticRegression(C=10, max_iter=1000)),
        "random forest": RandomForestClassifier(200, min_samples_leaf=2, random_state=0),
    }
    for title, model in models.items():
        guessed = cross_val_predict(model, features, levels, groups=authors, cv=LeaveOneGroupOut())
        harness.report(f"reuse, {title}: four levels, %", 100 * np.mean(guessed == levels), 68.0)
        harness.report(f"reuse, {title}: reused or original, %", 100 * np.mean((guessed > 0) == (levels > 0)), 93.0)


def codes(result: Record) -> list[str]:
    return [advisory["code"] for advisory in result["advisories"]]


def advisories(harness: Harness) -> None:
    """The thresholds were chosen on fold 0, which `--split dev` shows; the figures are from the other four."""
    for corpus in ("persuade", "asap"):
        essays = [e for e in harness.essays(corpus) if (fold(e) == 0) == (harness.split == "dev")]
        results, lowest = harness.score(corpus, essays), min(e["score"] for e in essays)
        for code, count in sorted(Counter(code for result in results for code in codes(result)).items()):
            harness.report(f"{corpus}: {code}, % of all", 100 * count / len(results))
        sound = [codes(result) for result in results if result["score"] > lowest]
        for code in ("off_topic", "not_english"):
            share = 100 * np.mean([code in found for found in sound])
            harness.report(f"{corpus}: {code}, % of those above the lowest score", float(share), ceiling=1.0)
        chance, prompts = random.Random(0), sorted({e["prompt"] for e in essays})
        astray = [e | {"prompt": chance.choice([p for p in prompts if p != e["prompt"]])} for e in essays]
        caught = np.mean(
            [
                "off_topic" in codes(r)
                for r in harness.score(corpus, ({**e, "score": None, "score1": None, "score2": None} for e in astray))
            ]
        )
        harness.report(
            f"{corpus}: off_topic, % of those sent to a wrong prompt",
            100 * float(caught),
            90.0 if corpus == "persuade" else None,
        )
