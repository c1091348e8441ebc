"""Whether COPY would store a batch's results faster than the service's insert from arrays. Needs psycopg."""

import json
import time
import uuid
from collections.abc import Callable
from typing import Any

import psycopg

from rig import ROUNDS, database, expect, free_port, serving, show
from soak import SAMPLES, TEXTS

ROWS_AT_ONCE = 32
GROUPS = 40
TYPES = {"id": "text", "text": "text", "analysis": "text", "evidence": "bytea"}
INSERT = """INSERT INTO essays (tenant, prompt, prompt_version, metadata, submitted_at, posted, is_html, engine, words,
        advisories, id, text, analysis, evidence)
    SELECT 1, 'p', 1, '{{}}', now(), '', false, '', 0, '{{}}', id, text, analysis::json, evidence FROM {}
    ON CONFLICT (tenant, id) DO NOTHING RETURNING id"""
Rows = list[tuple[Any, ...]]


def from_arrays(connection: Any, rows: Rows) -> None:
    arrays = ", ".join(f"%b::{kind}[]" for kind in TYPES.values())
    source = f"unnest({arrays}) AS given ({', '.join(TYPES)})"
    connection.execute(INSERT.format(source), [list(column) for column in zip(*rows, strict=True)], prepare=True)


def by_copy(connection: Any, rows: Rows) -> None:
    """COPY cannot pass over an id that is taken, so the rows go through a table that lasts for the transaction."""
    columns = ", ".join(f"{name} {kind}" for name, kind in TYPES.items())
    connection.execute(f"CREATE TEMPORARY TABLE arriving ({columns}) ON COMMIT DROP")
    with connection.cursor().copy("COPY arriving FROM STDIN (FORMAT binary)") as copy:
        copy.set_types(list(TYPES.values()))
        for row in rows:
            copy.write_row(row)
    connection.execute(INSERT.format("arriving"))


def milliseconds(connection: Any, results: Rows, store: Callable[[Any, Rows], None]) -> float:
    started = time.perf_counter()
    for _ in range(GROUPS):
        with connection.transaction():
            store(connection, [(str(uuid.uuid4()), *result) for result in results])
    return 1000 * (time.perf_counter() - started) / GROUPS


def main() -> None:
    port = free_port()
    with database() as (url, _):
        with serving(url, port):
            sources = json.loads((SAMPLES / "prompt.json").read_bytes())[0]["sources"]
            expect(port, "PUT", "/v1/prompts/p", {"sources": sources})
            for text in TEXTS[:ROWS_AT_ONCE]:
                expect(port, "POST", "/v1/essays", {"prompt": "p", "text": text})
        with psycopg.connect(url, autocommit=True) as connection:
            results = connection.execute("SELECT text, analysis::text, evidence FROM essays").fetchall()
            rounds = [[milliseconds(connection, results, way) for way in (by_copy, from_arrays)] for _ in range(ROUNDS)]
    copied, inserted = map(min, zip(*rounds, strict=True))
    show(f"{ROWS_AT_ONCE} results by COPY, against arrays", copied, inserted, "ms")


if __name__ == "__main__":
    main()
