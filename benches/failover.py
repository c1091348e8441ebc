"""A Postgres primary with a streaming standby, reached both directly and through PgBouncer."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from rig import free_port, running, sql

NOBODY = 65534
# Neither Postgres nor PgBouncer runs as root.
UNPRIVILEGED: dict[str, Any] = {"user": NOBODY, "group": NOBODY, "cwd": "/"} if os.geteuid() == 0 else {}
QUIET: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
PROGRAMS = max(Path("/usr/lib/postgresql").glob("*/bin"))
# How long the address still leads to the old primary, as a cached DNS answer does.
STALE_SECONDS = 3


def url_of(socket_folder: Path) -> str:
    return f"postgres:///postgres?user=app&port=5432&host={socket_folder}"


class Node:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.url = url_of(folder)

    def run(self, program: str, *arguments: str | Path) -> None:
        subprocess.run([PROGRAMS / program, "--pgdata", self.folder, *arguments], check=True, **UNPRIVILEGED, **QUIET)

    def start(self, upstream: "Node | None" = None) -> None:
        command: list[str | Path] = [PROGRAMS / "postgres", "-D", self.folder, "-k", self.folder, "-h", ""]
        command += ["-c", "wal_keep_size=1GB"]
        if upstream:
            subprocess.run(["touch", self.folder / "standby.signal"], check=True, **UNPRIVILEGED)
            command += ["-c", f"primary_conninfo=host={upstream.folder} user=app"]
        self.process = subprocess.Popen(command, **UNPRIVILEGED, **QUIET)
        while subprocess.run([PROGRAMS / "pg_isready", "--dbname", self.url], **QUIET).returncode:
            assert self.process.poll() is None, "Postgres ended"
            time.sleep(0.1)

    def stop(self, how: signal.Signals = signal.SIGINT) -> None:
        self.process.send_signal(how)
        self.process.wait()


class Pair:
    def __init__(self, folder: Path, stack: ExitStack) -> None:
        self.primary = Node(folder / "a")
        self.primary.run("initdb", "--username=app", "--encoding=UTF8", "--auth=trust")
        self.primary.start()
        stack.callback(self.primary.stop)
        self.standby = Node(folder / "b")
        self.standby.run("pg_basebackup", "--dbname", self.primary.url, "--checkpoint=fast")
        # The primary's socket lies in its data folder, so its lock has come along.
        (self.standby.folder / ".s.PGSQL.5432.lock").unlink()
        self.standby.start(self.primary)
        stack.callback(self.standby.stop)

        self.address = folder / "primary"
        self.pooler_settings = folder / "pgbouncer.ini"
        self.pooler_port = free_port()
        self.publish_address()
        program = shutil.which("pgbouncer") or "/usr/sbin/pgbouncer"
        self.pooler = stack.enter_context(running([program, self.pooler_settings], **UNPRIVILEGED, **QUIET))
        self.direct_url = url_of(self.address)
        self.pooled_url = f"postgres://app@127.0.0.1:{self.pooler_port}/postgres"

    def publish_address(self) -> None:
        """New connections then reach the primary. Those that are open stay where they are."""
        link = self.address.with_suffix(".new")
        link.symlink_to(self.primary.folder)
        link.replace(self.address)
        self.pooler_settings.write_text(
            f"[databases]\npostgres = host={self.primary.folder} user=app\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.pooler_port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\nserver_login_retry = 1\n"
        )

    def crash(self) -> None:
        self.primary.stop(signal.SIGQUIT)
        self.primary.start()

    def fail_over(self) -> None:
        """The two change places. A primary that stops in good order first sends its standby all that it committed."""
        while sql(self.primary.url, "SELECT state FROM pg_stat_replication") != "streaming":
            time.sleep(0.1)
        self.primary.stop()
        self.primary, self.standby = self.standby, self.primary
        sql(self.primary.url, "SELECT pg_promote()")
        self.standby.start(self.primary)
        time.sleep(STALE_SECONDS)
        self.publish_address()
        self.pooler.send_signal(signal.SIGHUP)


@contextmanager
def replicated_database() -> Iterator[Pair]:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        if UNPRIVILEGED:
            os.chown(folder, NOBODY, NOBODY)
        yield Pair(Path(folder), stack)
