"""Key points, beside the same model in ONNX Runtime. Both sides are timed by the processor seconds that they use."""

import json
import os
import resource
import subprocess
from argparse import Namespace
from pathlib import Path

from commands import best_in_turns
from rig import BINARY, database, expect, free_port, load, processor_seconds, resident_megabytes, serving, show
from serving import KEY_POINTS, bodies

PAIRS = 200
ESSAYS = 120


def in_onnx_runtime(options: Namespace, call: str) -> str:
    program = f"import json; from onnx_entailment import *; print({call})"
    return subprocess.check_output([options.python, "-B", "-c", program], cwd=Path(__file__).parent, text=True)


def exported(options: Namespace) -> str:
    if not (options.scratch / "bytes.onnx").exists():
        in_onnx_runtime(options, f"export(Path({str(options.scratch)!r}))")
    return str(options.scratch)


def inferring_seconds(pairs: list[list[str]]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    lines = "".join(json.dumps(pair) + "\n" for pair in pairs)
    subprocess.run([BINARY, "encoder", "infer"], input=lines.encode(), stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def model(options: Namespace) -> None:
    """Two sentences of an essay against a key point, on one thread."""
    points, file = json.loads(KEY_POINTS.read_bytes()), options.scratch / "pairs.json"
    essays = [json.loads(body) for body in bodies(options)[:PAIRS]]
    file.write_text(json.dumps([[essay["text"], points[essay["prompt"]][0]["text"]] for essay in essays]))
    stored = f"json.load(open({str(file)!r}))"
    file.write_text(in_onnx_runtime(options, f"json.dumps([[nearest_sentences(*pair), pair[1]] for pair in {stored}])"))
    pairs = json.loads(file.read_text())
    ours, theirs = best_in_turns(
        lambda: inferring_seconds(pairs) - inferring_seconds([]),
        lambda: float(in_onnx_runtime(options, f"Model({exported(options)!r}).processor_seconds({stored})")),
    )
    show("entailment against ONNX Runtime, bytes", PAIRS / ours, PAIRS / theirs, "pairs/s")


def service(options: Namespace) -> None:
    """PERSUADE's essays with three key points each. Postgres's time is counted for neither side."""
    essays, points = bodies(options), json.loads(KEY_POINTS.read_bytes())
    port, peer_port = free_port(), free_port()
    peer = [options.python, "-m", "uvicorn", "peer_with_points:app", "--port", str(peer_port)]
    peer += ["--timeout-keep-alive", "600"]
    environment = {
        "NLI_CORPUS": str(options.data / "research/fce.jsonl"),
        "ONNX_FOLDER": exported(options),
        "KEY_POINTS": str(KEY_POINTS),
        "PYTHONPATH": os.pathsep.join([str(options.peers), str(Path(__file__).parent), os.getenv("PYTHONPATH", "")]),
        "PYTHONDONTWRITEBYTECODE": "1",
    }

    def seconds_each(own_port: int, pid: int) -> float:
        before = processor_seconds(pid)
        count = len(load(own_port, essays[:ESSAYS], 600))
        return (processor_seconds(pid) - before) / count

    with database() as (url, _), serving(url, peer_port, peer, **environment) as theirs, serving(url, port) as ours:
        for prompt in json.loads((options.data / "essays/persuade/prompts.json").read_bytes()):
            name = prompt.pop("id")
            for each in (port, peer_port):
                expect(each, "PUT", f"/v1/prompts/{name}", prompt | {"key_points": points[name][:3]})
        for each in (port, peer_port):
            load(each, essays[-40:], 600)
        own, other = seconds_each(port, ours.pid), seconds_each(peer_port, theirs.pid)
        show("three key points, for each second of a core", 1 / own, 1 / other, "essays")
        show("memory with the entailment model", resident_megabytes(ours.pid), resident_megabytes(theirs.pid), "MB")
