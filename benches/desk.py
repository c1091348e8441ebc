"""What a teacher waits for, on a prompt with one class and on one with 100,000 essays."""

import http.client
import json
import statistics
import time
from argparse import Namespace
from collections.abc import Callable

from rig import database, expect, free_port, put_prompts, serving, sql

CLASS = 28
RATED = 300
REAL = 1000
MANY = 100_000
TRIES = 5


def finish(port: int, batch: dict[str, str]) -> None:
    while expect(port, "GET", f"/v1/batches/{batch['id']}?limit=1")["status"] != "done":
        time.sleep(0.2)


def fill(port: int, options: Namespace) -> str:
    """Real essays in classes, some of them rated, with a scorer's suggestions. Returns their prompt."""
    corpus = options.data / "essays/persuade"
    put_prompts(port, corpus / "prompts.json")
    essays = [json.loads(line) for line in (corpus / "essays.jsonl").read_bytes().splitlines()]
    prompt = statistics.mode(essay["prompt"] for essay in essays)
    rows = [
        {"id": f"e{at}", "author": str(at), "group": f"c{at // CLASS}", "text": essay["text"]}
        | {"score": essay["score"] if at >= REAL - RATED else None}
        for at, essay in enumerate([essay for essay in essays if essay["prompt"] == prompt][:REAL])
    ]
    finish(port, expect(port, "POST", f"/v1/batches?prompt={prompt}", "\n".join(map(json.dumps, rows)).encode()))
    expect(port, "POST", f"/v1/prompts/{prompt}/scorer")
    finish(port, expect(port, "POST", f"/v1/prompts/{prompt}/rescore"))
    return str(prompt)


def multiply(url: str) -> None:
    """Copies the stored essays and their places in the queue, into further classes."""
    own = "'key', 'id', 'group', 'author'"
    listed = (
        f"table_schema = 'public' AND table_name = 'essays' AND is_generated = 'NEVER' AND column_name NOT IN ({own})"
    )
    columns = sql(
        url, f"SELECT string_agg(quote_ident(column_name), ', ') FROM information_schema.columns WHERE {listed}"
    )
    sql(
        url,
        f"""INSERT INTO essays (id, "group", author, {columns})
            SELECT id || '-' || copy, "group" || '-' || copy, author || '-' || copy, {columns}
            FROM generate_series(2, {MANY} / (SELECT count(*) FROM essays)) AS copy, essays;
        INSERT INTO reviews (essay, tenant, prompt, reasons, urgency)
            SELECT copy.key, copy.tenant, copy.prompt, reasons, urgency FROM essays AS copy
            JOIN essays AS first ON first.id = split_part(copy.id, '-', 1) JOIN reviews ON essay = first.key
            WHERE copy.key <> first.key;
        DELETE FROM overlap_queue; VACUUM ANALYZE; CHECKPOINT""",
    )


def timed(port: int, method: str, path: str, body: object) -> float:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=600)
    content = body if isinstance(body, bytes | None) else json.dumps(body).encode()
    started = time.perf_counter()
    connection.request(method, path, content, {"Content-Type": "application/json"})
    response = connection.getresponse()
    answer = response.read()
    assert response.status < 300, (path, answer)
    return 1000 * (time.perf_counter() - started)


def steps(prompt: str) -> dict[str, Callable[[int], tuple[str, str, object]]]:
    route = f"/v1/prompts/{prompt}"
    students = "".join(f"Student {at},{at},7,\n" for at in range(CLASS))
    sheet = f"Student,ID,Section,Essay (9)\n    Points Possible,,,10\n{students}".encode()

    def get(path: str) -> Callable[[int], tuple[str, str, object]]:
        return lambda at: ("GET", path.format(at=at), None)

    return {
        "desk: claim the next essay": lambda _: ("POST", "/v1/review/claim", {"rater": "r", "prompt": prompt}),
        "desk: claim one of the rest": lambda _: (
            ("POST", "/v1/review/claim", {"rater": "r", "prompt": prompt, "group": "c3", "rest": True})
        ),
        "desk: the rater's claims": get(f"/v1/review?prompt={prompt}&claimed_by=r"),
        "desk: the queue's count": get(f"/v1/review?prompt={prompt}&limit=1"),
        "desk: the count without a score": get(f"/v1/essays?prompt={prompt}&scored=false&drafts=latest&limit=1"),
        "desk: open an essay": get("/v1/essays/e{at}/review"),
        "desk: its feedback": get("/v1/essays/e{at}/feedback?hidden=true"),
        "desk: its overlap": get("/v1/essays/e{at}/overlap"),
        "desk: essays a level up": get("/v1/essays/e{at}/next-level"),
        "desk: save a rating": lambda at: ("PUT", f"/v1/essays/e{at}/ratings/r", {"score": 3}),
        "home: the counts": get("/v1/summary"),
        "prompt: its classes": get(f"/v1/classes?prompt={prompt}"),
        "class: its queue": get(f"/v1/review?prompt={prompt}&group=c1"),
        "class: preview accepting": lambda _: ("POST", f"{route}/acceptances", {"group": "c1", "preview": True}),
        "class: accept": lambda at: ("POST", f"{route}/acceptances", {"group": f"c{4 + at}"}),
        "class: grade sheet": get(f"/v1/essays?prompt={prompt}&group=c0&format=grades"),
        "class: gradebook": lambda _: ("POST", f"{route}/gradebook?group=c0", sheet),
        "class: feedback": get(f"{route}/feedback?group=c0"),
        "class: commonest errors": get(f"{route}/errors?group=c0"),
        "class: summary": get(f"{route}/summary?group=c0"),
        "class: use of the sources": get(f"{route}/source-use?group=c0"),
        "prompt: summary of the newest": get(f"{route}/summary?newest=5000"),
        "prompt: sources in the newest": get(f"{route}/source-use?newest=1000"),
    }


def reports(prompt: str) -> dict[str, tuple[str, str, object]]:
    """Those that read every essay of the prompt."""
    route = f"/v1/prompts/{prompt}"
    return {
        "all: summary": ("GET", f"{route}/summary", None),
        "all: use of the sources": ("GET", f"{route}/source-use", None),
        "all: commonest errors": ("GET", f"{route}/errors", None),
        "all: preview accepting": ("POST", f"{route}/acceptances", {"preview": True}),
        "all: grade sheet": ("GET", f"/v1/essays?prompt={prompt}&format=grades", None),
        "all: export": ("GET", f"/v1/essays?prompt={prompt}&format=csv", None),
    }


def waits(options: Namespace) -> None:
    port = free_port()
    with database() as (url, _), serving(url, port):
        prompt = fill(port, options)
        while expect(port, "GET", f"/v1/prompts/{prompt}/overlap?limit=1")["pending"]:
            time.sleep(0.2)

        def measure(first: int) -> dict[str, float]:
            tries = range(first, first + TRIES)
            each = steps(prompt).items()
            medians = {name: statistics.median(timed(port, *step(at)) for at in tries) for name, step in each}
            return medians | {name: timed(port, *request) for name, request in reports(prompt).items()}

        few = measure(0)
        multiply(url)
        many = measure(TRIES)
        stored = sql(url, "SELECT count(*) FROM essays")
    print(f"milliseconds, at up to {REAL} and at {stored} essays")
    for name in few:
        print(f"{name:36} {few[name]:8.1f} {many[name]:8.1f}")
