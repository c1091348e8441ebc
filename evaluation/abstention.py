"""When a first language is named: by the bundled model, and by a model of learners' essays."""

import numpy as np

from harness import Harness, Record, fold, read_lines
from language import corpus, corpus_path, cross_validate, likeliest

Pairs = list[tuple[Record, Record]]
SCHOOL = ("asap", "persuade", "asap-open", "ellipse")
BUNDLED_RECIPE = ("--recipe", "words", "--min-essays", "16", "--max-features", "60000", "--precision", "0.75")
# The share of held-out essays for which the first release named the right language, in per cent.
RIGHT_IN_FIRST_RELEASE = {"own": 59.3, "fce": 44.6}
PRECISIONS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


def predict(harness: Harness, essays: list[Record], *options: str) -> Pairs:
    return list(zip(essays, harness.results(essays, "nli", "predict", *options), strict=True))


def named(pairs: Pairs) -> float:
    return 100 * float(np.mean([prediction["language"] is not None for _, prediction in pairs]))


def named_rightly(pairs: Pairs) -> float:
    return 100 * float(np.mean([prediction["language"] == essay["l1"] for essay, prediction in pairs]))


def wrong_of_named(pairs: Pairs) -> float:
    return 100 * (1 - named_rightly(pairs) / named(pairs)) if named(pairs) else 0.0


def at_precision(pairs: Pairs, precision: float) -> Pairs:
    """The predictions as `--precision` would give them."""

    def again(prediction: Record) -> Record:
        first, second, *_ = prediction["probabilities"].values()
        answers = prediction["abstained"] in (None, "unsure") and first >= precision and first - second >= 0.1
        return {"language": likeliest(prediction) if answers else None}

    return [(essay, again(prediction)) for essay, prediction in pairs]


def bundled(harness: Harness) -> None:
    for name in SCHOOL:
        pairs = predict(harness, harness.essays(name))
        prompts = {essay["prompt"] for essay, _ in pairs}
        worst = max(named([pair for pair in pairs if pair[0]["prompt"] == prompt]) for prompt in prompts)
        ceiling = 1.0 if name == "persuade" else 0.5
        harness.report(
            f"default on {name}: named, worst of {len(prompts)} prompts, %", worst, ceiling=ceiling, goal=0.5
        )
    for name in ("fce", "lang8"):
        harness.report(f"default on {name}: named, %", named(predict(harness, corpus(harness, name))), ceiling=0.5)
    pairs = predict(harness, read_lines(corpus_path(harness, "acl")))
    harness.report("default on acl: named, %", named(pairs))
    harness.report("default on acl: wrong of those, %", wrong_of_named(pairs), ceiling=15)

    own = read_lines(corpus_path(harness, "medical")) + read_lines(corpus_path(harness, "humanities"))
    known, model = harness.save("train.jsonl", (e for e in own if fold(e) != 0)), str(harness.path("model.nli"))
    harness.run("nli", "train", known, "--out", model, *BUNDLED_RECIPE)
    pairs = predict(harness, [essay for essay in own if fold(essay) == 0], "--model", model)
    kept = 100 * named_rightly(pairs) / RIGHT_IN_FIRST_RELEASE["own"]
    harness.report("default's recipe on its own kind: named, %", named(pairs))
    harness.report("default's recipe on its own kind: wrong of those, %", wrong_of_named(pairs))
    harness.report("default's recipe on its own kind: right answers kept, %", kept, 80)


def strangers(harness: Harness) -> None:
    """A model of FCE, on its own languages, on each that it is trained without, and on native writers."""
    essays, model = corpus(harness, "fce"), str(harness.path("model.nli"))
    own = cross_validate(harness, essays)
    unseen: Pairs = []
    for language in sorted({essay["l1"] for essay in essays}):
        harness.run(
            "nli", "train", harness.save("train.jsonl", (e for e in essays if e["l1"] != language)), "--out", model
        )
        pairs = predict(harness, [essay for essay in essays if essay["l1"] == language], "--model", model)
        harness.report(f"FCE without {language}: its writers named, %", named(pairs))
        unseen += pairs
    harness.report("FCE: writers of an unseen language named, %", named(unseen), ceiling=48, goal=30)
    harness.report("FCE: named, %", named(own))
    harness.report("FCE: wrong of those, %", wrong_of_named(own))
    harness.report("FCE: right answers kept, %", 100 * named_rightly(own) / RIGHT_IN_FIRST_RELEASE["fce"], 80)

    harness.run("nli", "train", harness.save("train.jsonl", essays), "--out", model)
    for name in ("persuade", "reuse", "asap-open"):
        natives = [essay for essay in harness.essays(name) if essay.get("group") != "non-native"]
        natives = [essay for essay in natives if len(natives) < 1000 or fold(essay) == 0]
        harness.report(
            f"FCE on {name}'s natives: named, %", named(predict(harness, natives, "--model", model)), ceiling=15
        )

    print("precision  named  wrong of those  unseen language named")
    for precision in PRECISIONS:
        known, other = at_precision(own, precision), at_precision(unseen, precision)
        print(f"{precision:9}  {named(known):5.1f}  {wrong_of_named(known):14.1f}  {named(other):21.1f}")
