"""Language errors: against the corrections of FCE's examiners, and on edited text that the tagger never saw."""

import json
import re

from harness import Harness, Record, read_lines

NOT_GRAMMAR = ("spelling", "punctuation")
SPOKEN = re.compile("conversation|vlog|podcast|court|interview")


def touched(script: Record, finding: Record) -> list[Record]:
    return [e for e in script["errors"] if finding["start"] <= e["end"] + 1 and e["start"] <= finding["end"]]


def is_same_fix(text: str, one: Record, other: Record) -> bool:
    """Whether the two leave the same words and full stops, however their spans are cut."""
    start, end = max(0, min(one["start"], other["start"]) - 20), max(one["end"], other["end"]) + 20
    mended = (f"{text[start : e['start']]} {e['fix']} {text[e['end'] : end]}".lower() for e in (one, other))
    return len({tuple(re.findall(r"[\w']+|\.", own)) for own in mended}) == 1


def thousands(essays: list[Record]) -> float:
    return sum(len(essay["text"].split()) for essay in essays) / 1000


def checked(harness: Harness, essays: list[Record]) -> list[list[Record]]:
    return [line["errors"] for line in harness.results(({"text": essay["text"]} for essay in essays), "check")]


def learners(harness: Harness) -> None:
    """A finding is right if it touches a place that the examiner corrected."""
    scripts = read_lines(harness.data / "research/fce-errors.jsonl")[harness.split == "test" :: 2]
    found = [(script, one) for script, own in zip(scripts, checked(harness, scripts), strict=True) for one in own]
    for name, precision, rate, same_fix in [
        ("grammar", 0.8, 7.5, 0.7),
        ("spelling", 0.85, 9, 0.7),
        ("punctuation", 0.8, 0.5, 0.6),
    ]:
        own = [(s, f) for s, f in found if (f["kind"] if f["kind"] in NOT_GRAMMAR else "grammar") == name]
        right = [(script, finding) for script, finding in own if touched(script, finding)]
        same = sum(any(is_same_fix(s["text"], f, error) for error in touched(s, f)) for s, f in right)
        harness.report(f"FCE, {name}: findings that are right", len(right) / len(own), floor=precision)
        harness.report(f"FCE, {name}: right ones in 1,000 words", len(right) / thousands(scripts), floor=rate)
        harness.report(f"FCE, {name}: right ones with the examiner's fix", same / len(right), floor=same_fix)


def edited(harness: Harness) -> None:
    """The design was settled on GUM's development part and PERSUADE's sources."""
    banks = ["gumopen-dev"] if harness.split == "dev" else ["gumopen-test", "gumessay-test"]
    trees = "".join((harness.data / f"treebanks/{bank}.conllu").read_text(encoding="utf-8") for bank in banks)
    written = (document for document in trees.split("# newdoc")[1:] if not SPOKEN.search(document[:60]))
    texts = {"\n".join(re.findall(r"^# text = (.*)", document, re.M)) for document in written}
    prompts = json.loads(harness.prompts("persuade" if harness.split == "dev" else "asap").read_text(encoding="utf-8"))
    texts |= {source["text"] for prompt in prompts for source in prompt["sources"]}
    essays = [{"text": text} for text in sorted(texts)]
    rate = sum(map(len, checked(harness, essays))) / thousands(essays)
    harness.report("edited text: findings in 1,000 words", rate, ceiling=1)


def evaluate(harness: Harness) -> None:
    learners(harness)
    edited(harness)
