"""The service: throughput, latency and memory beside the Python stack, and how it scales."""

import json
import statistics
import subprocess
import time
from argparse import Namespace
from pathlib import Path

from rig import BINARY, database, expect, free_port, load, put_prompts, resident_megabytes, serving, show

ROUNDS = 3


def bodies(options: Namespace, with_ids: bool = False) -> list[bytes]:
    """PERSUADE's essays. The file is in order of id, which mixes the prompts."""
    lines = (options.data / "essays/persuade/essays.jsonl").read_bytes().splitlines()
    return lines if with_ids else [json.dumps(json.loads(line) | {"id": None}).encode() for line in lines]


def rate(port: int, essays: list[bytes], seconds: float) -> float:
    started = time.perf_counter()
    return len(load(port, essays, seconds)) / (time.perf_counter() - started)


def throughput(options: Namespace) -> None:
    essays, prompts, port = bodies(options), options.data / "essays/persuade/prompts.json", free_port()
    with database() as (url, folder):
        peer = [
            options.python,
            "-m",
            "uvicorn",
            "--app-dir",
            options.peers,
            "service:app",
            "--workers",
            "2",
            "--port",
            str(port),
        ]
        with serving(url, port, peer, NLI_CORPUS=str(options.data / "research/fce.jsonl")) as process:
            put_prompts(port, prompts)
            load(port, essays, 10)
            theirs = max(rate(port, essays, 8) for _ in range(ROUNDS))
            their_memory = resident_megabytes(process.pid)
        with serving(url, port) as process:
            put_prompts(port, prompts)
            rates, memory = zip(
                *((rate(port, essays, 8), resident_megabytes(process.pid)) for _ in range(ROUNDS)), strict=True
            )
            show("essays a second, default analyses", max(rates), theirs, "/s")
            show("memory under that load", max(memory), their_memory, "MB")
            show("memory, last round against first", memory[-1], memory[0], "MB")
            latencies = statistics.quantiles(load(port, essays, 10, max(rates) / 2), n=100)
            show("latency at half that rate, p99 against median", 1000 * latencies[98], 1000 * latencies[49], "ms")
        with serving(url, port, ESSAYLENS_SERVER__TRAINING_ESSAYS="1000") as process:
            for prompt in expect(port, "GET", "/v1/prompts")["items"]:
                expect(port, "POST", f"/v1/prompts/{prompt['id']}/scorer")
            subprocess.run(
                [BINARY, "nli", "train", options.data / "research/fce.jsonl", "--out", folder / "m"], check=True
            )
            expect(port, "PUT", "/v1/models/best", (folder / "m").read_bytes())
            expect(port, "PUT", "/v1/default-model", {"name": "best"})
            show(
                "essays a second, with scorers and a best model",
                max(rate(port, essays, 8) for _ in range(ROUNDS)),
                theirs,
                "/s",
            )


def round_trip(options: Namespace) -> None:
    """All essays go in over HTTP, and after a restart read back with the figures that `score` prints."""
    corpus, port = options.data / "essays/persuade", free_port()
    with database() as (url, _):
        with serving(url, port):
            put_prompts(port, corpus / "prompts.json")
            print(f"all essays, cold: {rate(port, bodies(options, with_ids=True), 600):.0f} a second")
        printed = subprocess.check_output(
            [BINARY, "score", "--prompts", corpus / "prompts.json", corpus / "essays.jsonl"]
        )
        with serving(url, port):
            results = [json.loads(line) for line in printed.splitlines()]
            equal = sum(expect(port, "GET", f"/v1/essays/{r['id']}") | {"submitted_at": None} == r for r in results)
    print(f"{equal} of {len(results)} read back equal")
    assert equal == len(results)


def sql(url: str, statement: str) -> None:
    subprocess.run(["psql", url, "--quiet", "--set=ON_ERROR_STOP=1"], input=statement, text=True, check=True)


def median_milliseconds(port: int, method: str, path: str, body: object = None) -> float:
    def once() -> float:
        started = time.perf_counter()
        expect(port, method, path, body)
        return 1000 * (time.perf_counter() - started)

    return statistics.median(once() for _ in range(60))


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
