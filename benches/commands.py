"""The command line: parsing, scoring on two cores, training, and awkward sizes."""

import json
import os
import subprocess
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

from rig import BINARY, ROUNDS, Command, measured, show


def write(path: Path, records: list[dict[str, object]]) -> Path:
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def read(path: Path) -> list[dict[str, object]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def baseline(options: Namespace, setup: str, work: str) -> float:
    """The seconds that `work` takes with the baseline's modules, imports and `setup` not counted."""
    program = f"import time\n{setup}\nstarted = time.perf_counter()\n{work}\nprint(time.perf_counter() - started)"
    environment = os.environ | {"PYTHONPATH": str(options.peers), "PYTHONDONTWRITEBYTECODE": "1"}
    # These pin an old, slow BLAS kernel on some machines.
    environment = {name: value for name, value in environment.items() if not name.startswith("OPENBLAS_")}
    return float(subprocess.check_output([options.python, "-W", "ignore", "-c", program], env=environment).split()[-1])


def seconds(command: Command) -> float:
    return measured(command)[0]


def best_in_turns(first: Callable[[], float], second: Callable[[], float]) -> tuple[float, float]:
    """The least seconds of each. They take turns, since a shared machine's speed drifts."""
    rounds = [(first(), second()) for _ in range(ROUNDS)]
    return min(one for one, _ in rounds), min(other for _, other in rounds)


def parsing(options: Namespace) -> None:
    corpus = options.data / "essays/persuade/essays.jsonl"
    words = [len(str(essay["text"]).split()) for essay in read(corpus)]
    setup = f"import nli, measures; texts = nli.column(nli.read({str(corpus)!r})[:250], 'text')"
    work = "[list(measures.tuples(doc)) for doc in measures.NLP.pipe(texts)]"
    parse: Command = [BINARY, "parse", "--threads", "1", corpus]
    ours, theirs = best_in_turns(partial(seconds, parse), partial(baseline, options, setup, work))
    show("raw text to clauses, one core", sum(words) / ours, sum(words[:250]) / theirs, "words/s")


def cores(options: Namespace) -> None:
    corpus = options.data / "essays/persuade"
    score = [BINARY, "score", "--prompts", corpus / "prompts.json"]
    one, two = best_in_turns(*(partial(seconds, [*score, corpus / "essays.jsonl", "--threads", n]) for n in "12"))
    show("`score`, two cores against one", 7690 / two, 7690 / one, "essays/s")
    _, memory = measured([*score, corpus / "essays.jsonl"])
    _, for_a_tenth = measured([*score, write(options.scratch / "tenth.jsonl", read(corpus / "essays.jsonl")[:769])])
    show("`score`, memory for the file against a tenth of it", memory, for_a_tenth, "MB")


def training(options: Namespace) -> None:
    """Ours includes three calibration folds and the card; theirs is one fit."""
    fce, train = (
        options.data / "research/fce.jsonl",
        [BINARY, "nli", "train", "--keep-names", "--out", options.scratch / "m"],
    )
    for method, flags in (("paper", ["paper"]), ("strong", ["best"]), ("msda", ["paper", "--adapt", "msda"])):
        fit = f"nli.predict({method!r}, nli.read({str(fce)!r}), [], [{{'text': 'a'}}])"
        ours, theirs = best_in_turns(
            partial(seconds, [*train, fce, "--recipe", *flags]), partial(baseline, options, "import nli", fit)
        )
        show(f"training on FCE, {method} against {' '.join(flags)}", theirs, ours, "s")


def msda_memory(options: Namespace) -> None:
    """At the paper's size, with the prompt as the label."""
    model, corpus = options.scratch / "m", options.data / "essays/persuade/essays.jsonl"
    took, memory = measured(
        [BINARY, "nli", "train", corpus, "--label", "prompt", "--recipe", "paper", "--adapt", "msda", "--out", model]
    )
    essays = f"[essay | {{'l1': essay['prompt']}} for essay in nli.read({str(corpus)!r})]"
    theirs = baseline(options, "import nli", f"nli.predict('msda', {essays}, [], [{{'text': 'a'}}])")
    show("mSDA on 7,690 essays, the baseline against ours", theirs, took, "s")
    show(f"its memory (for a file of {model.stat().st_size / 1e6:.0f} MB), against the bound", memory, 4000, "MB")


def sizes(options: Namespace) -> None:
    """Each kind of text as both essay and source, at 60,000 words against 6,000."""
    words = " ".join(str(essay["text"]) for essay in read(options.data / "essays/persuade/essays.jsonl")[:400]).split()
    kinds = {
        "ordinary prose": lambda start, n: " ".join(words[start : start + n]),
        "one endless sentence": lambda start, n: " ".join(word.strip(".!?") for word in words[start : start + n]),
        "one endless word": lambda start, n: "teams" * n,
        "one word repeated": lambda start, n: "teams " * n,
    }
    for name, make in kinds.items():
        runs = []
        for count in (6000, 60_000):
            prompts = write(
                options.scratch / "prompts.json", [{"id": "p", "sources": [{"name": "s", "text": make(0, count)}]}]
            )
            essay = write(options.scratch / "essay.jsonl", [{"prompt": "p", "text": make(count, count)}])
            runs.append(measured([BINARY, "score", "--prompts", prompts, essay]))
        show(f"{name}, ten times the size: time", runs[1][0], runs[0][0], "s")
        show(f"{name}, ten times the size: memory", runs[1][1], runs[0][1], "MB")
