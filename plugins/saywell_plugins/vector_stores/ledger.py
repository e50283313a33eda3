"""The exact store's file. Every write gets a number, so a process can read just what is new to it."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from saywell import StoreError

FORMAT = 1

_TABLE = """CREATE TABLE vectors (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    namespace TEXT NOT NULL,
    key TEXT NOT NULL,
    vector BLOB, -- NULL once deleted, which tells other processes to forget it
    UNIQUE (namespace, key)
)"""
_INDEX = "CREATE INDEX changes ON vectors (namespace, number)"

Change = tuple[int, str, bytes | None]


class Ledger:
    """Blocking, and for one thread at a time."""

    def __init__(self, path: Path | None) -> None:
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
        self._db = sqlite3.connect(path or ":memory:", 60, isolation_level=None, check_same_thread=False)
        try:
            self._prepare(path)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield

    def write(self, namespace: str, vectors: Mapping[str, bytes | None]) -> None:
        self._db.executemany(
            "REPLACE INTO vectors (namespace, key, vector) VALUES (?, ?, ?)",
            ((namespace, key, vector) for key, vector in vectors.items()),
        )

    def read(self, namespace: str, keys: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        for start in range(0, len(keys), 500):
            some = keys[start : start + 500]
            yield from self._db.execute(
                "SELECT key, vector FROM vectors WHERE namespace = ? AND vector IS NOT NULL "
                f"AND key IN ({','.join('?' * len(some))})",
                (namespace, *some),
            )

    def any_vector(self, namespace: str) -> bytes | None:
        query = "SELECT vector FROM vectors WHERE namespace = ? AND vector IS NOT NULL LIMIT 1"
        return next((vector for (vector,) in self._db.execute(query, (namespace,))), None)

    def changes(self, namespace: str, after: int) -> Iterator[list[Change]]:
        rows = self._db.execute(
            "SELECT number, key, vector FROM vectors WHERE namespace = ? AND number > ? ORDER BY number",
            (namespace, after),
        )
        while some := rows.fetchmany(2000):
            yield some

    def _prepare(self, path: Path | None) -> None:
        self._db.execute("PRAGMA page_size = 16384")  # wastes less around each vector than the default
        with self.transaction():
            (found,) = self._db.execute("PRAGMA user_version").fetchone()
            if found == 0:
                for statement in (_TABLE, _INDEX, f"PRAGMA user_version = {FORMAT}"):
                    self._db.execute(statement)
            elif found != FORMAT:
                raise StoreError(
                    f"{path} is in format {found}, and this Saywell reads format {FORMAT}: upgrade Saywell, "
                    "or delete the file to have its vectors made again."
                )
