import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import ClassVar

from saywell import StoreError
from saywell_plugins.stores.connection import Connection, Row
from saywell_plugins.stores.sqlite import erasure

WRITES_A_COMMIT = 64

_ADVICE = {
    sqlite3.SQLITE_BUSY: "another program is holding it, so try again when that has finished",
    sqlite3.SQLITE_CANTOPEN: "check that it is a file, in a folder that this user may write to",
    sqlite3.SQLITE_CORRUPT: "restore it from a backup",
    sqlite3.SQLITE_FULL: "free some space on its disk",
    sqlite3.SQLITE_IOERR: "check that its disk is working and has free space",
    sqlite3.SQLITE_NOTADB: "it is not a Saywell store, so choose another path",
    sqlite3.SQLITE_READONLY: "let this user write to it and its folder",
}


class SqliteConnection(Connection):
    column_types: ClassVar[Mapping[str, str]] = {
        "body": "BLOB",
        "integer": "INTEGER",
        "serial": "INTEGER PRIMARY KEY",
        "keys_only": "WITHOUT ROWID",
    }
    for_update = ""  # a transaction has the whole file to itself

    def __init__(self, path: str, worker: int, timeout: float, is_alive: Callable[[int], bool]) -> None:
        super().__init__(worker)
        self._path = path
        self._timeout = timeout
        self._worker_is_alive = is_alive
        self._opened: sqlite3.Connection | None = None

    @property
    def _sqlite(self) -> sqlite3.Connection:
        if self._opened is None:
            self._opened = self._connect()
        return self._opened

    def perform(self, work: Callable[[], None], *, atomic: bool) -> None:
        with explaining(self._path), self._sqlite:  # which commits, or else rolls back
            if atomic:
                self._sqlite.execute("BEGIN IMMEDIATE")
            work()

    def demand_rebuild(self) -> None:
        erasure.demand(self)

    def abandon(self) -> None:
        """There is no need: SQLite's own wait for a lock ends after the same time."""

    def close(self) -> None:
        if self._opened:
            self._opened.close()
            self._opened = None

    def _connect(self) -> sqlite3.Connection:
        if sqlite3.sqlite_version_info < (3, 35):
            raise StoreError(
                f"This Python has SQLite {sqlite3.sqlite_version}: use one with 3.35 or later, or PostgreSQL."
            )
        opened = sqlite3.connect(self._path, timeout=self._timeout, isolation_level=None)
        try:
            opened.executescript(
                """
                PRAGMA foreign_keys = ON;
                PRAGMA secure_delete = ON;
                PRAGMA synchronous = FULL;
                PRAGMA fullfsync = ON;  -- on macOS an ordinary flush stops at the disk's cache
                PRAGMA cache_size = -512;  -- KiB: the system caches the file too
                PRAGMA journal_size_limit = 16777216;
                """
            )
            if self._path == ":memory:":
                opened.execute("PRAGMA temp_store = MEMORY")
        except sqlite3.Error:
            opened.close()
            raise
        return opened

    def _execute(self, sql: str, parameters: Row) -> Sequence[Row]:
        return self._sqlite.execute(sql, parameters).fetchall()

    def _execute_each(self, sql: str, rows: Sequence[Row]) -> None:
        self._sqlite.executemany(sql, rows)

    def _is_alive(self, worker: int) -> bool:
        return self._worker_is_alive(worker)


def primary_code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


@contextmanager
def explaining(path: str) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        advice = _ADVICE.get(primary_code(error), "check the file")
        raise StoreError(f"The store {path} cannot be used ({error}): {advice}.") from error
    except OSError as error:
        raise StoreError(
            f"The store {path} cannot be used ({error.strerror}): check its folder and its disk."
        ) from error
