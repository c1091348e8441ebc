"""Posts essays and batches to two replicas while one is killed and Postgres crashes, then checks that none is lost or doubled."""

import argparse
import http.client
import json
import os
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from rig import call, database, expect, free_port, resident_megabytes, serving

SAMPLES = Path(__file__).resolve().parent.parent / "samples"
TEXTS = [json.loads(line)["text"] for line in (SAMPLES / "essays.jsonl").read_bytes().splitlines()]
CLIENTS, BATCH_ROWS, PATIENCE = 8, 2000, 120


class Soak:
    def __init__(self, seconds: float, rate: float) -> None:
        self.ports, self.seconds, self.rate = (free_port(), free_port()), seconds, rate
        self.answers: Counter[int] = Counter()
        self.started, self.is_over = time.monotonic(), False

    def insist(self, turn: int, method: str, path: str, body: object = None) -> Any:
        """As a platform would: the same request again, on the other replica, until it is answered."""
        for attempt in range(turn, turn + 10 * PATIENCE):
            try:
                status, answer = call(self.ports[attempt % 2], method, path, body)
            except (OSError, http.client.HTTPException):
                status, answer = 0, None
            self.answers[status] += 1
            if status not in (0, 429, 503):
                assert status < 300, answer
                return answer
            time.sleep(0.1)
        raise TimeoutError(path)

    def until(self, share: float) -> None:
        time.sleep(max(0, self.started + share * self.seconds - time.monotonic()))

    def post_essays(self, client: int) -> list[str]:
        count, acknowledged = int(self.seconds * self.rate / CLIENTS), []
        for n in range(count):
            self.until(n / count)
            essay = {"id": f"{client}-{n}", "prompt": "p", "text": TEXTS[n % len(TEXTS)]}
            acknowledged.append(self.insist(n, "POST", "/v1/essays", essay)["id"])
        return acknowledged

    def post_batch(self) -> str:
        """Rows without ids, so that a row stored twice would show as two essays."""
        rows = "".join(json.dumps({"text": TEXTS[n % len(TEXTS)]}) + "\n" for n in range(BATCH_ROWS))
        return str(expect(self.ports[0], "POST", "/v1/batches?prompt=p", rows.encode())["id"])

    def follow(self) -> set[str]:
        copy: set[str] = set()
        cursor = ""
        while time.monotonic() < self.started + self.seconds + PATIENCE:
            was_over = self.is_over
            page = self.insist(1, "GET", f"/v1/changes?limit=1000&cursor={cursor}")
            copy, cursor = copy | {change["id"] for change in page["items"]}, page["next_cursor"]
            if was_over and not page["more"]:
                break
            time.sleep(0 if page["more"] else 1)
        return copy

    def stored(self) -> list[dict[str, Any]]:
        essays, cursor = [], ""
        while cursor is not None:
            page = self.insist(0, "GET", f"/v1/essays?limit=1000&cursor={cursor}")
            essays += [{name: essay.get(name) for name in ("id", "batch", "row")} for essay in page["items"]]
            cursor = page["next_cursor"]
        return essays

    def finish(self, batch: str) -> float:
        """The seconds until the batch is done."""
        started = time.monotonic()
        while self.insist(1, "GET", f"/v1/batches/{batch}")["status"] != "done":
            assert time.monotonic() < started + PATIENCE, "the batch is stuck"
            time.sleep(0.5)
        return time.monotonic() - started


def main(seconds: float, rate: float) -> None:
    soak = Soak(seconds, rate)
    with ExitStack() as stack:
        url, folder = stack.enter_context(database())
        victim, survivor = (stack.enter_context(serving(url, port)) for port in soak.ports)
        sources = json.loads((SAMPLES / "prompt.json").read_bytes())[0]["sources"]
        expect(soak.ports[0], "PUT", "/v1/prompts/p", {"sources": sources})
        soak.started, pool = time.monotonic(), stack.enter_context(ThreadPoolExecutor(CLIENTS + 1))
        clients, follower = [pool.submit(soak.post_essays, n) for n in range(CLIENTS)], pool.submit(soak.follow)

        soak.until(0.3)
        batch = soak.post_batch()
        time.sleep(0.3)
        victim.kill()
        takeover = soak.finish(batch)
        stack.enter_context(serving(url, soak.ports[0]))
        memory = resident_megabytes(survivor.pid)
        soak.until(0.6)
        batch = soak.post_batch()
        time.sleep(0.3)
        os.kill(int((folder / "postgres/data/postmaster.pid").read_text().split()[0]), signal.SIGQUIT)
        recovery = soak.finish(batch)

        acknowledged = {name for client in clients for name in client.result()}
        soak.is_over = True
        stored, copy = soak.stored(), follower.result()
        keys = Counter((essay["batch"], essay["row"]) if essay["batch"] else essay["id"] for essay in stored)
        lost = len(acknowledged - keys.keys()) + 2 * BATCH_ROWS - sum(isinstance(key, tuple) for key in keys)
        doubled, missed = len(stored) - len(keys), len({essay["id"] for essay in stored} ^ copy)
        print(
            f"{len(acknowledged)} essays and {2 * BATCH_ROWS} batch rows acknowledged; answers by status: {dict(soak.answers)}"
        )
        print(f"lost {lost}, doubled {doubled}, missed by the feed {missed}")
        print(f"batches done {takeover:.0f} s after the kill and {recovery:.0f} s after the crash")
        print(
            f"the survivor's memory: {memory:.0f} MB after the kill, {resident_megabytes(survivor.pid):.0f} MB at the end"
        )
    raise SystemExit(bool(lost or doubled or missed))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--rate", type=float, default=50, help="single essays a second")
    main(**vars(parser.parse_args()))
