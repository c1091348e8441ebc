"""Posts essays, ratings and batches to two replicas, one of them behind PgBouncer, while a replica is killed, Postgres
crashes and its standby takes over. Then checks that nothing is lost or doubled, and that every webhook came."""

import argparse
import http.client
import json
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from failover import replicated_database
from rig import call, expect, free_port, resident_megabytes, serving

SAMPLES = Path(__file__).resolve().parent.parent / "samples"
TEXTS = [json.loads(line)["text"] for line in (SAMPLES / "essays.jsonl").read_bytes().splitlines()]
CLIENTS = 8
PATIENCE = 180
# Of each client's essays, one in this many is rated, and one holds the watch phrase and so enters review.
MEDDLINGS = 5
EVERY = 5
WATCH_PHRASE = "purple lighthouse"


class Receiver(ThreadingHTTPServer):
    """Keeps the type and the subject of each message."""

    def __init__(self) -> None:
        self.events: set[tuple[str, str]] = set()
        super().__init__(("127.0.0.1", 0), Message)
        self.host = f"127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def count_missing(self, expected: set[tuple[str, str]]) -> int:
        deadline = time.monotonic() + PATIENCE
        while not expected <= self.events and time.monotonic() < deadline:
            time.sleep(0.5)
        return len(expected - self.events)


class Message(BaseHTTPRequestHandler):
    server: Receiver

    def do_POST(self) -> None:
        event = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.events.add((event["type"], event["data"]["id"]))
        self.send_response_only(204)
        self.end_headers()


class Soak:
    def __init__(self, seconds: float, rate: float, batch_rows: int) -> None:
        self.ports = (free_port(), free_port())
        self.seconds = seconds
        self.rate = rate
        self.batch_rows = batch_rows
        self.started = time.monotonic()
        self.is_over = False
        self.answers: Counter[int] = Counter()
        # What the service has acknowledged.
        self.essays: set[str] = set()
        self.watched: set[str] = set()
        self.scores: dict[str, int] = {}
        self.batches: list[str] = []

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

    def post_essays(self, client: int) -> None:
        count = int(self.seconds * self.rate / CLIENTS)
        for n in range(count):
            self.until(n / count)
            name = f"{client}-{n}"
            is_watched = n % EVERY == 1
            text = TEXTS[n % len(TEXTS)] + (f" {WATCH_PHRASE}" if is_watched else "")
            self.insist(n, "POST", "/v1/essays", {"id": name, "prompt": "p", "text": text})
            self.essays.add(name)
            if is_watched:
                self.watched.add(name)
            if n % EVERY == 0:
                score = 1 + n % 4
                self.insist(n + 1, "PUT", f"/v1/essays/{name}/ratings/rater-{client}", {"score": score})
                self.scores[name] = score

    def meddle(self) -> None:
        """Does, over and over, what must leave every grade alone: a stale upload, a new rule and scale, a rescore."""
        prompt = {"sources": sample_sources(), "score_min": 0, "score_max": 5}
        turn = 0
        while not self.is_over:
            turn += 1
            stale = "".join(json.dumps({"id": name, "score": 5}) + "\n" for name in list(self.scores)[-50:])
            if stale:
                self.insist(turn, "POST", "/v1/batches?update=true", stale.encode())
            changes = {"score_max": 5 + turn % 2, "review": {"largest_gap": turn % 3}}
            self.insist(turn, "PUT", "/v1/prompts/p", prompt | changes)
            self.insist(turn, "POST", "/v1/prompts/p/rescore")
            time.sleep(self.seconds / MEDDLINGS)

    def interrupt_batch(self, share: float, fault: Callable[[], object]) -> float:
        """The seconds from the fault until the batch is done. Its rows have no ids, so one stored twice would show."""
        self.until(share)
        rows = "".join(json.dumps({"text": TEXTS[n % len(TEXTS)]}) + "\n" for n in range(self.batch_rows))
        batch = expect(self.ports[0], "POST", "/v1/batches?prompt=p", rows.encode())["id"]
        self.batches.append(batch)
        time.sleep(0.3)
        started = time.monotonic()
        fault()
        while self.insist(1, "GET", f"/v1/batches/{batch}")["status"] != "done":
            assert time.monotonic() < started + PATIENCE, "the batch is stuck"
            time.sleep(0.5)
        return time.monotonic() - started

    def until_both_are_ready(self) -> None:
        deadline = time.monotonic() + PATIENCE
        while any(call(port, "GET", "/health/ready")[0] != 200 for port in self.ports):
            assert time.monotonic() < deadline, "a replica has not recovered"
            time.sleep(0.2)

    def follow(self) -> set[str]:
        copy: set[str] = set()
        cursor = ""
        while True:
            was_over = self.is_over
            page = self.insist(1, "GET", f"/v1/changes?limit=1000&cursor={cursor}")
            copy |= {change["id"] for change in page["items"]}
            cursor = page["next_cursor"]
            if was_over and not page["more"]:
                return copy
            time.sleep(0 if page["more"] else 1)

    def listed(self, path: str) -> Iterator[dict[str, Any]]:
        cursor = ""
        while cursor is not None:
            page = self.insist(0, "GET", f"{path}limit=1000&cursor={cursor}")
            yield from page["items"]
            cursor = page["next_cursor"]

    def count_faults(self, copy: set[str], receiver: Receiver) -> dict[str, int]:
        fields = ("id", "batch", "row", "score")
        stored = [{name: essay.get(name) for name in fields} for essay in self.listed("/v1/essays?")]
        scores: dict[str, Any] = {str(essay["id"]): essay["score"] for essay in stored}
        rows = [(essay["batch"], essay["row"]) for essay in stored if essay["batch"]]
        ratings = [rating["id"] for rating in self.listed("/v1/ratings?history=true&")]
        events = {("batch.finished", batch) for batch in self.batches}
        events |= {("review.entered", name) for name in self.watched}
        return {
            "essays lost": len(self.essays - scores.keys()),
            "rows lost": len(self.batches) * self.batch_rows - len(set(rows)),
            "rows doubled": len(rows) - len(set(rows)),
            "ratings lost": sum(scores.get(name) != score for name, score in self.scores.items()),
            "grades changed unasked": sum(score not in (None, self.scores.get(name)) for name, score in scores.items()),
            "ratings doubled": len(ratings) - len(set(ratings)),
            "missed by the feed": len(scores.keys() ^ copy),
            "webhooks missed": receiver.count_missing(events),
        }


def sample_sources() -> Any:
    return json.loads((SAMPLES / "prompt.json").read_bytes())[0]["sources"]


def main(seconds: float, rate: float, batch_rows: int) -> None:
    soak = Soak(seconds, rate, batch_rows)
    receiver = Receiver()
    settings = {"ESSAYLENS_SERVER__WEBHOOK_HOSTS": json.dumps([receiver.host]), "NO_PROXY": "127.0.0.1"}
    with ExitStack() as stack:
        postgres = stack.enter_context(replicated_database())
        victim = stack.enter_context(serving(postgres.direct_url, soak.ports[0], (), **settings))
        survivor = stack.enter_context(serving(postgres.pooled_url, soak.ports[1], (), **settings))
        expect(soak.ports[0], "PUT", "/v1/prompts/p", {"sources": sample_sources(), "score_min": 0, "score_max": 5})
        expect(soak.ports[0], "PATCH", "/v1/tenant", {"watch_phrases": [WATCH_PHRASE]})
        expect(soak.ports[0], "POST", "/v1/webhooks", {"url": f"http://{receiver.host}/"})
        soak.started = time.monotonic()
        threads = stack.enter_context(ThreadPoolExecutor(CLIENTS + 2))
        stack.callback(setattr, soak, "is_over", True)
        clients = [threads.submit(soak.post_essays, n) for n in range(CLIENTS)]
        follower = threads.submit(soak.follow)
        meddler = threads.submit(soak.meddle)

        delays = {"the kill": soak.interrupt_batch(0.2, victim.kill)}
        stack.enter_context(serving(postgres.direct_url, soak.ports[0], (), **settings))
        memory = resident_megabytes(survivor.pid)
        for name, share, fault in [("the crash", 0.45, postgres.crash), ("the failover", 0.7, postgres.fail_over)]:
            delays[name] = soak.interrupt_batch(share, fault)
            soak.until_both_are_ready()

        for client in clients:
            client.result()
        soak.is_over = True
        meddler.result()
        faults = soak.count_faults(follower.result(), receiver)
        print(f"acknowledged: {len(soak.essays)} essays, {len(soak.scores)} ratings, {len(delays) * batch_rows} rows")
        print(f"answers by status: {dict(soak.answers)}; webhooks received: {len(receiver.events)}")
        print(", ".join(f"{name} {count}" for name, count in faults.items()))
        print("batches done", ", ".join(f"{delay:.0f} s after {name}" for name, delay in delays.items()))
        print(f"the survivor: {memory:.0f} MB after the kill, {resident_megabytes(survivor.pid):.0f} MB at the end")
    raise SystemExit(any(faults.values()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--rate", type=float, default=50, help="single essays a second")
    parser.add_argument("--batch-rows", type=int, default=2000)
    main(**vars(parser.parse_args()))
