"""When a first language is named: by the bundled model, and by a model of learners' essays."""

import numpy as np

from harness import Harness, Record, fold, read_lines
from language import by_paper, corpus, corpus_path, cross_validate

Pairs = list[tuple[Record, Record]]
SCHOOL = ("asap", "persuade", "asap-open", "ellipse")
BUNDLED_RECIPE = ("--recipe", "words", "--min-essays", "16", "--max-features", "60000", "--precision", "0.98")
# The share of its own kind's held-out essays for which the first release's model named the right language, in per cent.
RIGHT_IN_FIRST_RELEASE = 59.3


def predict(harness: Harness, essays: list[Record], *options: str) -> Pairs:
    return list(zip(essays, harness.results(essays, "nli", "predict", *options), strict=True))


def named(pairs: Pairs) -> float:
    return 100 * float(np.mean([prediction["language"] is not None for _, prediction in pairs]))


def named_rightly(pairs: Pairs) -> float:
    return 100 * float(np.mean([prediction["language"] == essay["l1"] for essay, prediction in pairs]))


def wrong_of_named(pairs: Pairs) -> float:
    return 100 * (1 - named_rightly(pairs) / named(pairs)) if named(pairs) else 0.0


def spoken(pairs: Pairs) -> float:
    return 100 * float(np.mean([bool(prediction["candidates"]) for _, prediction in pairs]))


def report_answers(harness: Harness, name: str, pairs: Pairs) -> None:
    harness.report(f"{name}: named, %", named(pairs))
    harness.report(f"{name}: wrong of those, %", wrong_of_named(pairs), ceiling=10)
    harness.report(f"{name}: with candidates, %", spoken(pairs))
    lists = [(essay["l1"], prediction["candidates"]) for essay, prediction in pairs if prediction["candidates"]]
    harness.report(f"{name}: those that hold the truth, %", 100 * float(np.mean([a in b for a, b in lists])), 88)
    harness.report(f"{name}: their mean number", float(np.mean([len(candidates) for _, candidates in lists])))


def bundled(harness: Harness) -> None:
    for name in SCHOOL:
        pairs = predict(harness, harness.essays(name))
        prompts = {essay["prompt"] for essay, _ in pairs}
        worst = max(named([pair for pair in pairs if pair[0]["prompt"] == prompt]) for prompt in prompts)
        harness.report(f"default on {name}: named, worst of {len(prompts)} prompts, %", worst, ceiling=0.5)
        harness.report(f"default on {name}: with candidates, %", spoken(pairs))
    for name in ("fce", "lang8"):
        harness.report(f"default on {name}: named, %", named(predict(harness, corpus(harness, name))), ceiling=0.5)
    pairs = predict(harness, read_lines(corpus_path(harness, "acl")))
    harness.report("default on acl: named, %", named(pairs))
    harness.report("default on acl: wrong of those, %", wrong_of_named(pairs), ceiling=15)

    own = [
        e | {"prompt": field} for field in ("medical", "humanities") for e in read_lines(corpus_path(harness, field))
    ]
    known, model = harness.save("train.jsonl", (e for e in own if fold(e) != 0)), str(harness.path("model.nli"))
    harness.run("nli", "train", known, "--out", model, *BUNDLED_RECIPE)
    pairs = predict(harness, [essay for essay in own if fold(essay) == 0], "--model", model)
    report_answers(harness, "default's recipe on its own kind", pairs)
    kept = 100 * named_rightly(pairs) / RIGHT_IN_FIRST_RELEASE
    harness.report("default's recipe on its own kind: right answers kept, %", kept, 80)


def strangers(harness: Harness) -> None:
    """Models of FCE and Lang-8: on their own languages, on each that they are trained without, and on natives."""
    model = str(harness.path("model.nli"))
    for name in ("fce", "lang8"):
        essays = corpus(harness, name)
        report_answers(harness, name, cross_validate(harness, essays))
        unseen: Pairs = []
        for language in sorted({essay["l1"] for essay in essays}):
            known = harness.save("train.jsonl", (essay for essay in essays if essay["l1"] != language))
            harness.run("nli", "train", known, "--out", model)
            unseen += predict(harness, [essay for essay in essays if essay["l1"] == language], "--model", model)
        harness.report(f"{name}: writers of an unseen language named, %", named(unseen), ceiling=18)

    essays = corpus(harness, "fce")
    report_answers(harness, "fce, new papers", cross_validate(harness, by_paper(essays)))
    harness.run("nli", "train", harness.save("train.jsonl", essays), "--out", model)
    for name in ("persuade", "reuse", "asap-open"):
        natives = [essay for essay in harness.essays(name) if essay.get("group") != "non-native"]
        natives = [essay for essay in natives if len(natives) < 1000 or fold(essay) == 0]
        harness.report(
            f"fce on {name}'s natives: named, %", named(predict(harness, natives, "--model", model)), ceiling=15
        )
