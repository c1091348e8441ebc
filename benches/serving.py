"""The service: throughput, latency and memory beside the Python stack, and how it scales."""

import json
import random
import statistics
import subprocess
import time
from argparse import Namespace
from pathlib import Path

from rig import (
    BINARY,
    ROUNDS,
    database,
    expect,
    free_port,
    load,
    paused,
    processor_seconds,
    put_prompts,
    resident_megabytes,
    serving,
    show,
    sql,
)

KEY_POINTS = Path(__file__).resolve().parent.parent / "training/labels/key-points.json"


def bodies(options: Namespace, with_ids: bool = False) -> list[bytes]:
    """PERSUADE's essays, shuffled so that a short run meets every prompt."""
    lines = (options.data / "essays/persuade/essays.jsonl").read_bytes().splitlines()
    random.Random(0).shuffle(lines)
    return lines if with_ids else [json.dumps(json.loads(line) | {"id": None}).encode() for line in lines]


def rate(port: int, essays: list[bytes], seconds: float) -> float:
    started = time.perf_counter()
    return len(load(port, essays, seconds)) / (time.perf_counter() - started)


def throughput(options: Namespace) -> None:
    """The two take turns, since a shared machine's speed drifts; each figure is the best of its rounds."""
    essays, prompts = bodies(options), options.data / "essays/persuade/prompts.json"
    fce, port, peer_port = options.data / "research/fce.jsonl", free_port(), free_port()
    peer = [options.python, "-m", "uvicorn", "--app-dir", options.peers, "service:app", "--workers", "2"]
    peer += ["--port", str(peer_port), "--timeout-worker-healthcheck", "120"]

    def in_turns(name: str) -> None:
        rounds = [(rate(port, essays, 6), peer_round()) for _ in range(ROUNDS)]
        best, cores = max(theirs for _, theirs in rounds)
        show(f"{name} (peer on {cores:.1f} cores)", max(ours for ours, _ in rounds), best, "essays/s")

    def peer_round() -> tuple[float, float]:
        """With the cores that it used, since all connections may land on one worker. Ours is stopped meanwhile."""
        with paused(ours):
            before, started = processor_seconds(theirs.pid), time.perf_counter()
            done = rate(peer_port, essays, 6)
            return done, (processor_seconds(theirs.pid) - before) / (time.perf_counter() - started)

    with (
        database() as (url, folder),
        serving(url, peer_port, peer, NLI_CORPUS=str(fce), PYTHONDONTWRITEBYTECODE="1") as theirs,
        serving(url, port, ESSAYLENS_SERVER__TRAINING_ESSAYS="1000") as ours,
    ):
        for each in (peer_port, port):
            put_prompts(each, prompts)
            load(each, essays, 5)
        memory = resident_megabytes(ours.pid)
        in_turns("default analyses")
        show("memory under that load", resident_megabytes(ours.pid), resident_megabytes(theirs.pid), "MB")
        show("memory, after the rounds against before", resident_megabytes(ours.pid), memory, "MB")
        # The top rate is taken anew for each round, and the latencies of all rounds count.
        halves = (load(port, essays, 10, rate(port, essays, 3) / 2) for _ in range(ROUNDS))
        latencies = statistics.quantiles([latency for half in halves for latency in half], n=100)
        show("latency at half the top rate, p99 against median", 1000 * latencies[98], 1000 * latencies[49], "ms")
        key_points = json.loads(KEY_POINTS.read_bytes())
        for prompt in json.loads(prompts.read_bytes()):
            name = prompt.pop("id")
            expect(port, "PUT", f"/v1/prompts/{name}", prompt | {"key_points": key_points[name][:6]})
            expect(port, "POST", f"/v1/prompts/{name}/scorer")
        in_turns("with key points and scorers")
        show("memory with those", resident_megabytes(ours.pid), resident_megabytes(theirs.pid), "MB")
        subprocess.run([BINARY, "nli", "train", fce, "--out", folder / "m"], check=True)
        expect(port, "PUT", "/v1/models/best", (folder / "m").read_bytes())
        expect(port, "PUT", "/v1/default-model", {"name": "best"})
        in_turns("with a best model too")


def beside_previous(options: Namespace) -> None:
    """Default analyses against an earlier release, each on a database of its own."""
    if not options.previous:
        return
    essays, ports = bodies(options), [free_port(), free_port()]
    earlier = [options.previous, "serve", "--listen", f"127.0.0.1:{ports[1]}"]
    with (
        database() as (url, _),
        database() as (earlier_url, _),
        serving(url, ports[0]) as ours,
        serving(earlier_url, ports[1], earlier) as theirs,
    ):

        def alone(port: int, other: subprocess.Popen[str]) -> float:
            with paused(other):
                return rate(port, essays, 5)

        for port in ports:
            put_prompts(port, options.data / "essays/persuade/prompts.json")
        rounds = [(alone(ports[0], theirs), alone(ports[1], ours)) for _ in range(1 + ROUNDS)]
        now, before = map(max, zip(*rounds, strict=True))
        show("default analyses, against the earlier release", now, before, "essays/s")


def round_trip(options: Namespace) -> None:
    """All essays go in over HTTP, and after a restart read back with the figures that `score` prints."""
    corpus, port = options.data / "essays/persuade", free_port()
    # A file's reader decodes the corpus's one HTML entity, so the request carries the character itself.
    essays = [body.replace(b"&nbsp", rb"\u00a0") for body in bodies(options, with_ids=True)]
    with database() as (url, _):
        with serving(url, port):
            put_prompts(port, corpus / "prompts.json")
            print(f"all essays, cold: {rate(port, essays, 600):.0f} a second")
        printed = subprocess.check_output(
            [BINARY, "score", "--prompts", corpus / "prompts.json", corpus / "essays.jsonl"]
        )
        with serving(url, port):
            results = [json.loads(line) for line in printed.splitlines()]
            equal = sum(expect(port, "GET", f"/v1/essays/{r['id']}") | {"submitted_at": None} == r for r in results)
    print(f"{equal} of {len(results)} read back equal")
    assert equal == len(results)


def median_milliseconds(port: int, method: str, path: str, body: object = None) -> float:
    def once() -> float:
        started = time.perf_counter()
        expect(port, method, path, body)
        return 1000 * (time.perf_counter() - started)

    return statistics.median(once() for _ in range(60))


def batch(options: Namespace) -> None:
    """100,000 rows, each the first 60 words of an essay, while whole essays are posted singly."""
    essays, port = bodies(options), free_port()
    rows = [json.loads(body) for body in essays]
    lines = [json.dumps(row | {"text": " ".join(row["text"].split()[:60])}).encode() + b"\n" for row in rows]
    with database() as (url, _), serving(url, port) as process:
        put_prompts(port, options.data / "essays/persuade/prompts.json")
        alone = statistics.median(load(port, essays, 4, 20))
        started = time.perf_counter()
        path = "/v1/batches/" + expect(port, "POST", "/v1/batches", b"".join((lines * 14)[:100_000]))["id"]
        accepted = time.perf_counter() - started
        show(
            "a single essay during a batch, against alone",
            1000 * statistics.median(load(port, essays, 4, 20)),
            1000 * alone,
            "ms",
        )
        while (report := expect(port, "GET", path))["status"] != "done" and time.perf_counter() < started + 900:
            time.sleep(0.5)
        seconds, memory = time.perf_counter() - started, resident_megabytes(process.pid)
        print(f"{report['succeeded']} rows: accepted in {accepted:.1f} s, done in {seconds:.0f} s, in {memory:.0f} MB")


FILL = """
INSERT INTO essays (tenant, id, prompt, prompt_version, author, metadata, submitted_at, posted, is_html, text, analysis, engine,
    words, advisories, evidence)
SELECT tenant, md5(n::text), prompt, 1, md5((n / 3)::text), metadata, now() - n * interval '1 second', posted, is_html, text,
    analysis, engine, words, advisories, evidence FROM essays, generate_series({}, {}) AS n WHERE id = 'seed';
VACUUM ANALYZE essays; CHECKPOINT;
"""


def stored_essays(options: Namespace) -> None:
    """The filler is short essays on another prompt: it is the indexes that grow."""
    essays, port = bodies(options), free_port()
    requests = {
        "a list page": ("GET", "/v1/essays?limit=50", None),
        "an insert": ("POST", "/v1/essays", json.loads(essays[0]) | {"prompt": "mars"}),
        "one prompt's trends": ("GET", "/v1/prompts/venus/trends?measure=amc", None),
        "one prompt's summary": ("GET", "/v1/prompts/venus/summary", None),
    }
    with database() as (url, _), serving(url, port):
        put_prompts(port, options.data / "essays/persuade/prompts.json")
        load(port, essays[:2000], 60)
        expect(port, "PUT", "/v1/prompts/filler", {})
        expect(port, "POST", "/v1/similarity", {"id": "seed", "prompt": "filler", "text": "Teams work."})
        timings = []
        for first, last in ((1, 98_000), (98_001, 998_000)):
            sql(url, FILL.format(first, last))
            timings.append([median_milliseconds(port, *request) for request in requests.values()])
    for name, small, large in zip(requests, *timings, strict=True):
        show(f"{name}, 1,000,000 essays against 100,000", large, small, "ms")


def start_up(options: Namespace) -> None:
    def milliseconds() -> float:
        started = time.perf_counter()
        with serving(url, port):
            return 1000 * (time.perf_counter() - started)

    port, prompts = free_port(), Path(options.data / "essays/persuade/prompts.json")
    with database() as (url, _):
        empty = statistics.median(milliseconds() for _ in range(5))
        with serving(url, port):
            put_prompts(port, prompts)
        sql(
            url,
            """INSERT INTO prompts (tenant, id, version) SELECT 1, n, 1 FROM generate_series(8, 10000) AS n;
            INSERT INTO prompt_versions SELECT key, 1, spec FROM prompts, prompt_versions WHERE key > 7 AND prompt = 1 + key % 7;
            ANALYZE; CHECKPOINT""",
        )
        show("start-up, 10,000 prompts against none", statistics.median(milliseconds() for _ in range(5)), empty, "ms")
