"""How the processor time of `essaylens score` grows with an essay and with its sources."""

import argparse
import json
import os
import resource
import subprocess
import tempfile
from pathlib import Path

from rig import BINARY, ROUNDS, show

# In characters, of an essay and of each of two sources.
USUAL = 2500
USUAL_ESSAYS = 300


def processor_seconds(prompts: Path, texts: list[str]) -> float:
    corpus = "".join(json.dumps({"prompt": "p", "text": text}) + "\n" for text in texts)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [BINARY, "score", "--prompts", str(prompts), "-"]
    subprocess.run(
        command, input=corpus.encode(), env=os.environ | {"RAYON_NUM_THREADS": "1"}, capture_output=True, check=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def milliseconds_an_essay(prose: str, essay_times: int, source_times: int) -> float:
    """Without the start, and the analysis of the sources, which is done once."""
    source_length = USUAL * source_times
    sources = [{"name": str(at), "text": prose[at * source_length :][:source_length]} for at in range(2)]
    length = USUAL * essay_times
    texts = [prose[-length * (at + 1) :][:length] for at in range(USUAL_ESSAYS // essay_times)]
    with tempfile.TemporaryDirectory() as folder:
        prompts = Path(folder, "prompts.json")
        prompts.write_text(json.dumps([{"id": "p", "sources": sources}]))
        start = min(processor_seconds(prompts, ["A short one."]) for _ in range(ROUNDS))
        whole = min(processor_seconds(prompts, texts) for _ in range(ROUNDS))
    return 1000 * (whole - start) / len(texts)


def main(data: Path) -> None:
    lines = (data / "essays/persuade/essays.jsonl").read_bytes().splitlines()
    prose = " ".join(json.loads(line)["text"] for line in lines)
    usual = milliseconds_an_essay(prose, 1, 1)
    for essay, sources in [(10, 1), (1, 10), (10, 10), (100, 100)]:
        taken = milliseconds_an_essay(prose, essay, sources)
        show(f"{essay} times the essay, {sources} times the sources", taken, usual, "ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    main(**vars(parser.parse_args()))
