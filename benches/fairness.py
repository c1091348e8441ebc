"""How much one tenant can slow another."""

import argparse
import json
import os
import socket
import statistics
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from rig import BINARY, database, expect, free_port, resident_megabytes, serving, show

PROMPT = "venus"


class Tenant:
    def __init__(self, url: str, port: int, name: str) -> None:
        create = [BINARY, "keys", "create", "--tenant", name, "--scope", "admin"]
        self.key = subprocess.check_output(create, env=os.environ | {"DATABASE_URL": url}, text=True).strip()
        self.port = port

    def ask(self, method: str, path: str, body: object = None) -> Any:
        return expect(self.port, method, path, body, self.key)

    def begin(self, path: str, body: bytes, length: int | None = None) -> socket.socket:
        """A request whose answer is never read."""
        stream = socket.create_connection(("127.0.0.1", self.port))
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {self.key}\r\n"
        head += f"Content-Type: application/json\r\nContent-Length: {length or len(body)}\r\n\r\n"
        stream.sendall(head.encode() + body)
        return stream

    def upload(self, essays: list[dict[str, Any]]) -> str:
        lines = "".join(json.dumps(essay) + "\n" for essay in essays)
        return "/v1/batches/" + str(self.ask("POST", "/v1/batches", lines.encode())["id"])

    def load(self, essays: list[dict[str, Any]]) -> None:
        path = self.upload(essays)
        while self.ask("GET", path)["status"] != "done":
            time.sleep(0.05)


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


class Bench:
    def __init__(self, data: Path, scale: float, url: str, port: int) -> None:
        corpus = data / "essays/persuade"
        rows = [json.loads(line) for line in (corpus / "essays.jsonl").read_bytes().splitlines()]
        own = [
            {"text": row["text"], "prompt": PROMPT, "score": row["score"]} for row in rows if row["prompt"] == PROMPT
        ]
        self.essays = own[: int(1000 * scale)]
        self.prose = " ".join(row["text"] for row in rows)
        self.scale = scale
        self.spec = next(
            spec for spec in json.loads((corpus / "prompts.json").read_bytes()) if spec.pop("id") == PROMPT
        )
        self.greedy = Tenant(url, port, "greedy")
        self.modest = Tenant(url, port, "modest")
        for tenant in (self.greedy, self.modest):
            tenant.ask("PUT", f"/v1/prompts/{PROMPT}", self.spec)

    def prepare_fits(self) -> None:
        for tenant in (self.greedy, self.modest):
            tenant.ask("PUT", "/v1/prompts/fitted", self.spec)
            tenant.load([essay | {"prompt": "fitted"} for essay in self.essays[:500]])

    def measure(self, with_fit: bool) -> dict[str, float]:
        posts = (
            partial(self.modest.ask, "POST", "/v1/essays", essay) for essay in self.essays[: len(self.essays) // 2]
        )
        times = {"median latency": statistics.median(map(seconds, posts))}
        times["batch"] = seconds(lambda: self.modest.load(self.essays))
        if with_fit:
            times["fit"] = seconds(lambda: self.modest.ask("POST", "/v1/prompts/fitted/scorer"))
        return times

    @contextmanager
    def batches(self) -> Iterator[None]:
        paths = [self.greedy.upload(self.essays) for _ in range(30)]
        yield
        for path in paths:
            self.greedy.ask("DELETE", path)

    @contextmanager
    def fits(self) -> Iterator[None]:
        is_over = threading.Event()

        def start_and_hang_up() -> None:
            while not is_over.is_set():
                with ExitStack() as streams:
                    for _ in range(10):
                        streams.enter_context(self.greedy.begin("/v1/prompts/fitted/scorer", b""))
                    is_over.wait(0.5)

        thread = threading.Thread(target=start_and_hang_up, daemon=True)
        thread.start()
        yield
        is_over.set()
        thread.join()

    @contextmanager
    def uploads(self) -> Iterator[None]:
        with ExitStack() as streams:
            for _ in range(64):
                streams.enter_context(self.greedy.begin("/v1/batches", b"{", 1000))
            yield

    def sources(self, count: int, characters: int) -> dict[str, object]:
        texts = (self.prose[at * characters : (at + 1) * characters] for at in range(count))
        return {"sources": [{"name": str(at), "text": text} for at, text in enumerate(texts)]}

    @contextmanager
    def huge_essays(self) -> Iterator[None]:
        self.greedy.ask("PUT", "/v1/prompts/huge", self.sources(32, int(400_000 * self.scale)))
        body = json.dumps({"prompt": "huge", "text": self.prose[-990_000:]}).encode()
        with ExitStack() as streams:
            for _ in range(8):
                streams.enter_context(self.greedy.begin("/v1/essays", body))
            time.sleep(1)
            yield

    def shares(self, pid: int, only: str) -> None:
        for name, greed in {
            "30 batches": self.batches,
            "abandoned fits": self.fits,
            "64 stalled uploads": self.uploads,
            "huge essays": self.huge_essays,
        }.items():
            if only not in name:
                continue
            with_fit = name == "abandoned fits"
            if with_fit:
                self.prepare_fits()
            alone = self.measure(with_fit)
            with greed():
                beside = self.measure(with_fit)
                memory = resident_megabytes(pid)
            for measure, taken in beside.items():
                show(f"{measure} beside {name}, against alone", 1000 * taken, 1000 * alone[measure], "ms")
            print(f"  in {memory:.0f} MB; idle {seconds(partial(until_idle, pid)):.1f} s after it stopped", flush=True)


def until_idle(pid: int) -> None:
    def ticks() -> int:
        return sum(map(int, Path(f"/proc/{pid}/stat").read_text().split()[13:15]))

    before = -100
    while (now := ticks()) - before > 2:
        before = now
        time.sleep(0.2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--scale", type=float, default=1, help="of the batches, fits and huge sources")
    parser.add_argument("--only", default="", help="batches, fits, uploads or essays")
    options = parser.parse_args()
    port = free_port()
    # Comparing the essays that were stored meanwhile would slow "alone" too, and flatter the ratios.
    with database() as (url, _), serving(url, port, ESSAYLENS_SERVER__OVERLAP="false") as process:
        bench = Bench(options.data, options.scale, url, port)
        bench.shares(process.pid, options.only)


if __name__ == "__main__":
    main()
