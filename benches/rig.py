"""Processes and an HTTP load generator for the benchmarks. All traffic stays on loopback."""

import http.client
import json
import os
import selectors
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

BINARY = os.environ.get("ESSAYLENS_BINARY", str(Path(__file__).resolve().parent.parent / "target/release/essaylens"))
ROUNDS = 3
Command = Sequence[str | Path]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def running(command: Command, **options: Any) -> Iterator[subprocess.Popen[str]]:
    process = subprocess.Popen(command, text=True, **options)
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


@contextmanager
def paused(process: subprocess.Popen[str]) -> Iterator[None]:
    """Keeps a service's background work from slowing what is timed meanwhile."""
    process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        process.send_signal(signal.SIGCONT)


@contextmanager
def database() -> Iterator[tuple[str, Path]]:
    """A private Postgres with durability on: its URL and its data folder."""
    with (
        tempfile.TemporaryDirectory() as folder,
        running([BINARY, "database", "--data-dir", folder], stdout=subprocess.PIPE) as process,
    ):
        assert process.stdout
        yield process.stdout.readline().strip(), Path(folder)


def sql(url: str, statements: str) -> str:
    psql = ["psql", url, "--quiet", "--tuples-only", "--no-align", "--set=ON_ERROR_STOP=1"]
    return subprocess.check_output(psql, input=statements, text=True).strip()


def call(port: int, method: str, path: str, body: object = None, key: str = "") -> tuple[int, Any]:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=600)
    try:
        content = body if isinstance(body, bytes | None) else json.dumps(body).encode()
        authorization = {"Authorization": f"Bearer {key}"} if key else {}
        connection.request(method, path, content, {"Content-Type": "application/json"} | authorization)
        response = connection.getresponse()
        return response.status, json.loads(response.read() or "null")
    finally:
        connection.close()


def expect(port: int, method: str, path: str, body: object = None, key: str = "") -> Any:
    status, answer = call(port, method, path, body, key)
    assert status < 300, answer
    return answer


@contextmanager
def serving(url: str, port: int, command: Command = (), **environment: str) -> Iterator[subprocess.Popen[str]]:
    """Our service, or another that `command` starts, once it answers."""
    command = command or [BINARY, "serve", "--listen", f"127.0.0.1:{port}"]
    quiet = subprocess.DEVNULL
    with running(command, env=os.environ | environment | {"DATABASE_URL": url}, stdout=quiet, stderr=quiet) as process:
        while True:
            assert process.poll() is None, f"{command} ended"
            with suppress(OSError):
                call(port, "GET", "/health/ready")
                break
            time.sleep(0.002)
        yield process


def put_prompts(port: int, path: Path) -> None:
    for prompt in json.loads(path.read_text(encoding="utf-8")):
        expect(port, "PUT", f"/v1/prompts/{prompt.pop('id')}", prompt)


def resident_megabytes(pid: int) -> float:
    """Of a process and its descendants."""
    own = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6
    return own + sum(map(resident_megabytes, children(pid)))


def processor_seconds(pid: int) -> float:
    """Of a process and its descendants."""
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK") + sum(map(processor_seconds, children(pid)))


def children(pid: int) -> list[int]:
    return [int(child) for task in Path(f"/proc/{pid}/task").glob("*/children") for child in task.read_text().split()]


def measured(command: Command) -> tuple[float, float]:
    """A command's seconds and its peak memory in megabytes."""
    with tempfile.NamedTemporaryFile("r") as report:
        # A small parent, because a child's peak starts at the size of whatever forked it.
        timed = ["/usr/bin/time", "--format=%M", f"--output={report.name}", *command]
        started = time.perf_counter()
        subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
        return time.perf_counter() - started, int(report.read()) / 1000


def load(port: int, essays: list[bytes], seconds: float, rate: float | None = None) -> list[float]:
    """Posts each essay at most once over 16 connections, for at most `seconds`, and returns the latencies.

    With a rate, requests are due at even intervals, and a latency counts from when its request was due.
    """
    head = (
        b"POST /v1/essays HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
    )
    idle = [socket.create_connection(("127.0.0.1", port)) for _ in range(16)]
    busy, started, sent = selectors.SelectSelector(), time.perf_counter(), 0
    latencies: list[float] = []
    while True:
        now = time.perf_counter()
        due = started + sent / rate if rate else now
        may_send = bool(idle) and sent < len(essays) and now < started + seconds
        if may_send and due <= now:
            idle[0].sendall(head % len(essays[sent]) + essays[sent])
            busy.register(idle.pop(0), selectors.EVENT_READ, (due, bytearray()))
            sent += 1
            continue
        if not may_send and not busy.get_map():
            return latencies
        for key, _ in busy.select(due - now if may_send else 60):
            stream, (asked, received) = key.fileobj, key.data
            assert isinstance(stream, socket.socket)
            chunk = stream.recv(65536)
            assert chunk, "the server hung up"
            received += chunk
            headers, blank, body = received.partition(b"\r\n\r\n")
            if blank and len(body) >= int(headers.lower().split(b"content-length:")[1].split()[0]):
                assert headers.startswith(b"HTTP/1.1 201"), received[:300]
                latencies.append(time.perf_counter() - asked)
                busy.unregister(stream)
                idle.append(stream)


def show(name: str, ours: float, baseline: float, unit: str) -> None:
    print(f"{name:58} {ours:10.2f} against {baseline:10.2f} {unit:9} ratio {ours / baseline:6.2f}", flush=True)
