"""Which workers on a file are alive. Each locks a file of its own, and the system unlocks it on any death."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from saywell_plugins.stores.sqlite.connection import primary_code


class Presence:
    """The locks are SQLite's, which work on every system, and between workers in one process too."""

    def __init__(self, store: Path, worker: int) -> None:
        self._folder = store.with_name(f"{store.name}-workers")
        self._own = self._folder / str(worker)
        self._lock: sqlite3.Connection | None = None

    def join(self) -> None:
        """Call it inside a transaction on the store, or another worker's new file might be cleared away."""
        self._folder.mkdir(mode=0o700, exist_ok=True)
        for file in self._folder.iterdir():
            with suppress(OSError, sqlite3.Error):  # it may belong to a command that was run as root
                if file.name.isdecimal() and not self.is_alive(int(file.name)):
                    file.unlink()
        self._own.touch(mode=0o600)
        self._lock = sqlite3.connect(self._own, isolation_level=None, check_same_thread=False)
        self._lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")

    def leave(self) -> None:
        if self._lock:
            self._lock.close()
            with suppress(OSError):  # the next worker to join clears it away
                self._own.unlink()

    def is_alive(self, worker: int) -> bool:
        file = self._folder / str(worker)
        try:
            with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True, timeout=0)) as probe:
                probe.execute("PRAGMA schema_version")
        except sqlite3.OperationalError as error:
            if primary_code(error) == sqlite3.SQLITE_BUSY:
                return True
            if file.exists():
                raise
        return False
