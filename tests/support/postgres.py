"""A private PostgreSQL server. Import `postgres_server` and `postgres_url` where they are wanted."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import pytest

PASSWORD = "test-only-password"


def find_binaries():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda p: float(p.parts[-3]))
    initdb = shutil.which("initdb") or (debian and debian[-1])
    return Path(initdb).resolve().parent if initdb else None


class PostgresServer:
    def __init__(self, binaries, folder):
        self.binaries = binaries
        self.folder = folder
        self.data = folder / "data"
        self.user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url = f"postgresql://saywell:{PASSWORD}@127.0.0.1:{self.port}/postgres"

    def create(self):
        (self.folder / "password").write_text(PASSWORD)
        if self.user:
            for path in (self.folder, self.folder / "password"):
                shutil.chown(path, self.user)
        options = "--no-sync --no-locale -E UTF8 -U saywell -A scram-sha-256 --pwfile=password"
        self._run("initdb", *options.split())
        with (self.data / "postgresql.conf").open("a") as settings:
            settings.write(
                f"port = {self.port}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\n"
            )

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log", "log")

    def stop(self, mode="fast"):
        """The mode "immediate" is a crash."""
        self._run("pg_ctl", "stop", "--wait", "--mode", mode)

    def restart(self, mode="fast"):
        self.stop(mode)
        self.start()

    def execute(self, sql, url=None):
        import psycopg

        with psycopg.connect(url or self.url, autocommit=True) as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else None

    def new_url(self):
        """The URL of a new, empty store: a schema of its own, which is quicker to make than a database."""
        schema = f"store_{uuid.uuid4().hex}"
        self.execute(f"CREATE SCHEMA {schema}")
        return f"{self.url}?options=-csearch_path%3D{schema}"

    def _run(self, program, *arguments):
        command = [self.binaries / program, "-D", self.data, *arguments]
        done = subprocess.run(command, cwd=self.folder, user=self.user, capture_output=True, text=True)
        assert done.returncode == 0, f"{program} failed: {done.stdout}{done.stderr}"


@contextmanager
def running_postgres():
    pytest.importorskip("psycopg", reason="psycopg is not installed: it comes with saywell[postgres]")
    if (binaries := find_binaries()) is None:
        pytest.skip("PostgreSQL is not installed: there is no initdb on PATH or in /usr/lib/postgresql")
    # Not under pytest's own folders, which no other user may enter.
    with tempfile.TemporaryDirectory(prefix="saywell-postgres-") as folder:
        server = PostgresServer(binaries, Path(folder))
        server.create()
        server.start()
        try:
            yield server
        finally:
            if (server.data / "postmaster.pid").exists():
                server.stop("immediate")


@pytest.fixture(scope="session")
def postgres_server():
    """A test that stops it must start it again."""
    with running_postgres() as server:
        yield server


@pytest.fixture
def postgres_url(postgres_server):
    return postgres_server.new_url()
