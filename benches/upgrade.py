"""Upgrades a format-1 database of a million essays and a half-done batch, killing the first attempt half way."""

import argparse
import json
import os
import subprocess
import time
from pathlib import Path

from rig import BINARY, database, expect, free_port, running, serving, sql

FIXTURES = Path(__file__).resolve().parent.parent / "tests/fixtures/format-1"
WAITING_ROWS = 100
# Copies of a row that format 1 stored, with and without a score, and of a batch as its crash leaves one: some rows stored,
# some begun, the rest waiting. A tenth are filed under the sample prompt, where a migration looks for the samples.
FILL = """
SET synchronous_commit = off;
INSERT INTO prompts (tenant, id, version) VALUES (1, 'sample-group-work', 2);
INSERT INTO prompt_versions SELECT currval('prompts_key_seq'), version, spec FROM prompt_versions;
INSERT INTO essays (tenant, id, prompt, prompt_version, author, score, metadata, submitted_at, batch, "row", posted, is_html,
    text, analysis, engine, words, advisories, evidence)
SELECT tenant, 'copy-' || n, CASE n % 10 WHEN 0 THEN 'sample-group-work' ELSE prompt END, prompt_version, 'a' || n / 3,
    CASE n % 2 WHEN 0 THEN score END, metadata, submitted_at - n * interval '1 second',
    CASE WHEN n <= {waiting} THEN 'half' END, CASE WHEN n <= {waiting} THEN n END, posted, is_html, text, analysis, engine,
    words, advisories, evidence
FROM (SELECT * FROM essays WHERE prompt = 'p' ORDER BY key LIMIT 1) AS seed, generate_series(1, {essays}) AS n;
INSERT INTO batches (id, tenant, kind, total, succeeded) VALUES ('half', 1, 'score', 2 * {waiting}, {waiting});
INSERT INTO batch_rows (batch, "row", essay, prompt, payload, attempts)
SELECT currval('batches_key_seq'), {waiting} + n, 'waiting-' || n, 'p',
    json_build_object('id', 'waiting-' || n, 'text', 'Teams share the risk.', 'prompt', 'p', 'prompt_version', 2), (n <= 8)::int
FROM generate_series(1, {waiting}) AS n;
VACUUM ANALYZE; CHECKPOINT;
"""
DIGEST = """SELECT count(*), sum(hashtextextended(
    (id, prompt, author, score, submitted_at, posted, hashtext(text), hashtext(analysis::text), md5(evidence))::text, 0))
FROM essays WHERE id NOT LIKE 'waiting-%'"""
MIGRATING = "SELECT count(*) FROM pg_locks WHERE NOT granted AND relation = 'batch_errors'::regclass"
MIGRATIONS = "SELECT count(*) FROM _sqlx_migrations"


def kill_half_way(url: str) -> None:
    """A reader of `batch_errors` holds the upgrade at a late migration, so that the kill is sure to meet it."""
    holder = ["psql", url, "--quiet", "--tuples-only"]
    with running(holder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
        assert reader.stdin and reader.stdout
        print("BEGIN; SELECT count(*) FROM batch_errors;", file=reader.stdin, flush=True)
        reader.stdout.readline()
        serve = [BINARY, "serve", "--listen", "127.0.0.1:0"]
        with running(serve, env=os.environ | {"DATABASE_URL": url}, stderr=subprocess.DEVNULL) as first:
            while sql(url, MIGRATING) == "0":
                assert first.poll() is None, "the service ended"
                time.sleep(0.5)
            first.kill()
    assert sql(url, MIGRATIONS) == "2", "the kill left the database half upgraded"


def main(essays: int) -> None:
    key = json.loads((FIXTURES / "answers.json").read_bytes())["key"]
    port = free_port()
    with database() as (url, _):
        sql(url, (FIXTURES / "database.sql").read_text(encoding="utf-8"))
        sql(url, FILL.format(essays=essays, waiting=WAITING_ROWS))
        before = sql(url, DIGEST)
        size = sql(url, "SELECT pg_size_pretty(pg_database_size(current_database()))")
        kill_half_way(url)
        started = time.monotonic()
        with serving(url, port):
            seconds = time.monotonic() - started
            while (batch := expect(port, "GET", "/v1/batches/half", key=key))["status"] != "done":
                assert time.monotonic() < started + 300, "the batch is stuck"
                time.sleep(0.2)
        is_whole = sql(url, DIGEST) == before
        stored = sql(url, "SELECT count(*) FROM essays WHERE batch = 'half'")
    print(f"{before.split('|')[0]} essays in {size}: serving {seconds:.1f} s after the start that followed the kill")
    print(f"all unchanged: {is_whole}; the batch: {batch['succeeded']} of {batch['total']} succeeded, {stored} stored")
    raise SystemExit(not (is_whole and batch["succeeded"] == int(stored) == batch["total"]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--essays", type=int, default=1_000_000)
    main(**vars(parser.parse_args()))
