"""Fits the judges of marks and key points, one after another, on what the binary asks them about labelled answers."""

import argparse
import json
import os
import random
import subprocess
import tempfile
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

import labelled
import rewordings
from labelled import Answer, Record

ROOT = Path(__file__).resolve().parent.parent
BINARY = os.environ.get("ESSAYLENS_BINARY", str(ROOT / "target/release/essaylens"))
# The mean of several small networks is steadier than one large one, and is stored as one.
NETWORKS = 4
UNITS = 8

# The right answer to a question and what it counts for, or None to leave the question out.
Truth = tuple[bool, float] | None


def is_cited(answer: Answer, at: int, question: Record, prompt: Record) -> bool:
    name, passage = prompt["sources"][question["text"]]["name"], question["passage"]
    cited = answer.sentences[at].sources
    return any(own == name and start < passage["end"] and end > passage["start"] for own, start, end in cited)


def draws_on(answer: Answer, question: Record, prompt: Record) -> Truth:
    weight = {"essay": 1.0, "excerpt": 0.5, "written": 0.7, "altered": 0.3}[answer.kind]
    return is_cited(answer, answer.sentence_at(question["essay"]), question, prompt), weight


def mark_is_right(answer: Answer, question: Record, prompt: Record) -> Truth:
    at = answer.sentence_at(question["essay"])
    is_misreport = answer.sentences[at].label == "contradiction"
    # Misreports are rare in real essays, and the written ones would make every lone sentence look doubtful.
    if is_misreport and answer.kind in ("written", "altered"):
        return None
    weight = {"essay": 1.0, "excerpt": 0.5, "written": 0.8, "altered": 0.4}[answer.kind]
    return not is_misreport and is_cited(answer, at, question, prompt), weight


def is_drawn_on(answer: Answer, question: Record, prompt: Record) -> Truth:
    return any(is_cited(answer, at, question, prompt) for at in range(len(answer.sentences))), 1.0


def makes_point(answer: Answer, question: Record, prompt: Record) -> Truth:
    name = prompt["key_points"][question["text"]]["name"]
    if answer.made is None or name in answer.unclear:
        return None
    is_made = name in answer.made
    if question["judge"] == "support":
        is_made = answer.sentence_at(question["essay"]) in answer.made.get(name, [])
    return is_made, {"essay": 1.0, "lecture": 2.0}.get(answer.kind, 0.5)


@dataclass
class Judge:
    truth: Callable[[Answer, Record, Record], Truth]
    # The weight of the penalty on large weights.
    caution: float
    passes: int


JUDGES = {
    "importance": Judge(is_drawn_on, 3.0, 6),
    "pair": Judge(draws_on, 1.0, 25),
    "mark": Judge(mark_is_right, 1.0, 30),
    "support": Judge(makes_point, 0.3, 15),
    "point": Judge(makes_point, 0.5, 25),
    "confirmation": Judge(makes_point, 0.3, 60),
}


@dataclass
class Examples:
    names: list[str]
    inputs: np.ndarray
    truths: np.ndarray
    weights: np.ndarray


def answers_for(judge: str, answers: list[Answer]) -> list[Answer]:
    if judge == "confirmation":
        return [answer for answer in answers if answer.made is not None and answer.kind != "excerpt"]
    # The others never see the lectures, so that the last learns how far to trust them on a new task.
    answers = [answer for answer in answers if answer.kind != "lecture"]
    if judge == "importance":
        return [answer for answer in answers if answer.kind == "essay"]
    if judge in ("support", "point"):
        with_points = [answer for answer in answers if answer.made is not None and len(answer.sentences) > 1]
        return with_points + [labelled.without_sources(answer) for answer in with_points[::2]]
    return answers


def ask(judge: str, fitted: Record, answers: list[Answer], prompts: dict[str, Record]) -> Iterator[Record]:
    """What the binary asks of one judge for each answer, given the judges that are fitted so far."""
    with tempfile.TemporaryDirectory() as folder:
        files = {"judges": fitted, "prompts": list(prompts.values())}
        for name, content in files.items():
            Path(folder, name).write_text(json.dumps(content))
        options = [part for name in files for part in (f"--{name}", str(Path(folder, name)))]
        corpus = "".join(json.dumps({"prompt": answer.prompt, "text": answer.text}) + "\n" for answer in answers)
        printed = subprocess.check_output([BINARY, "questions", "-", "--to", judge, *options], input=corpus.encode())
    return map(json.loads, printed.splitlines())


def gather(judge: str, fitted: Record, answers: list[Answer], prompts: dict[str, Record]) -> Examples:
    names: list[str] = []
    rows = []
    for answer, asked in zip(answers, ask(judge, fitted, answers, prompts), strict=True):
        names = asked["names"].get(judge, names)
        for question in asked["questions"]:
            if truth := JUDGES[judge].truth(answer, question, prompts[answer.prompt]):
                rows.append((question["inputs"], *truth))
    inputs, truths, weights = map(np.array, zip(*rows, strict=True))
    return Examples(names, inputs, truths, weights)


def fit(judge: Judge, examples: Examples) -> Record:
    """In the form that crates/learn/src/learners/judge.rs reads, with the inputs' scaling folded into the weights."""
    centre, spread = examples.inputs.mean(0), examples.inputs.std(0) + 0.05
    standard = ((examples.inputs - centre) / spread).astype(np.float32)
    networks = [
        MLPClassifier(
            [UNITS],
            alpha=judge.caution,
            batch_size=256,
            learning_rate_init=0.003,
            max_iter=judge.passes,
            random_state=seed,
        ).fit(standard, examples.truths, sample_weight=examples.weights)
        for seed in range(NETWORKS)
    ]
    weights = np.hstack([network.coefs_[0] for network in networks]) / spread[:, None]
    hidden_bias = np.hstack([network.intercepts_[0] for network in networks]) - centre @ weights
    output = np.hstack([network.coefs_[1][:, 0] for network in networks]).astype(float) / NETWORKS
    return {
        "weights": dict(zip(examples.names, weights.round(4).tolist(), strict=True)),
        "hidden_bias": hidden_bias.round(4).tolist(),
        "output": output.round(4).tolist(),
        "bias": round(float(np.mean([network.intercepts_[1] for network in networks])), 4),
    }


def training_data(data: Path, left_out: list[str]) -> tuple[list[Answer], dict[str, Record]]:
    chance = random.Random(0)
    prompts = labelled.read_prompts(data, "persuade") | labelled.written_prompts()
    essays = labelled.read_essays(data, "persuade") + labelled.read_written("written-answers", "essay")
    answers = essays + [part for essay in essays for part in labelled.excerpts(essay, chance)]
    answers += labelled.read_written("written-sentences", "written")
    lectures = labelled.read_written("lecture-answers", "lecture")
    answers += lectures + [variant for answer in lectures for variant in labelled.lecture_variants(answer)]
    for name, prompt in prompts.items():
        if any(answer.prompt == name for answer in lectures):
            answers.append(labelled.copied_source(prompt, prompt["sources"][0], "lecture"))
        else:
            answers += rewordings.from_sources(prompt, chance)
    for name, prompt in list(prompts.items()):
        bare = name + labelled.WITHOUT_SOURCES
        prompts[bare] = prompt | {"id": bare, "sources": [], "contrast": None}
    return [answer for answer in answers if answer.prompt not in left_out], prompts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, default=ROOT / "crates/analysis/models/judges.json")
    parser.add_argument("--without", nargs="*", default=[], metavar="PROMPT", help="hold these out, for measuring")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)
    answers, prompts = training_data(arguments.data, arguments.without)
    fitted: Record = {}
    for name, judge in JUDGES.items():
        fitted[name] = fit(judge, gather(name, fitted, answers_for(name, answers), prompts))
    arguments.out.write_text(json.dumps(fitted, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
