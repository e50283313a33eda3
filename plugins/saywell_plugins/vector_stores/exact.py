"""The default store: vectors in a SQLite file, and in memory those of the namespaces that are searched."""

import asyncio
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from threading import Lock
from time import monotonic
from typing import Self, TypeVar

import numpy as np
from attrs import Factory, define

from saywell import StoreError
from saywell.contracts import Vector
from saywell_plugins.vector_stores.arrays import as_rows, check_length
from saywell_plugins.vector_stores.ledger import Ledger
from saywell_plugins.vector_stores.matrix import Matrix

T = TypeVar("T")

STORED = np.dtype("<f4")
FRESH_SECONDS = 1.0
"""How long a search may go on without what other processes have written. `get` always has it."""
QUICK_SEARCH = 1_000_000
"""Reading this many numbers takes no longer than handing the job to a thread."""


@define
class _Copy:
    """A namespace as it was at one change of the ledger."""

    matrix: Matrix = Factory(Matrix)
    change: int = 0
    fresh_until: float = 0.0


class ExactStore:
    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._copies: dict[str, _Copy] = {}
        self._lock = Lock()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if "_ledger" in vars(self):
            await self._off_loop(self._ledger.close)

    async def upsert(self, namespace: str, vectors: Mapping[str, Vector]) -> None:
        def write() -> None:
            rows = as_rows(vectors.values()).astype(STORED, copy=False)
            with self._ledger.transaction():
                kept = self._ledger.any_vector(namespace) or b""
                check_length(namespace, rows.shape[1], len(kept) // STORED.itemsize)
                self._ledger.write(namespace, dict(zip(vectors, map(np.ndarray.tobytes, rows), strict=True)))
            self._expire(namespace)

        if vectors:
            await self._off_loop(write)

    async def get(self, namespace: str, keys: Sequence[str]) -> Mapping[str, Vector]:
        def read() -> dict[str, Vector]:
            self._expire(namespace)  # so that whatever is found here is found by the next search too
            return {key: np.frombuffer(blob, STORED) for key, blob in self._ledger.read(namespace, keys)}

        return await self._off_loop(read)

    async def delete(self, namespace: str, keys: Sequence[str]) -> None:
        def write() -> None:
            with self._ledger.transaction():
                self._ledger.write(namespace, {key: None for key, _ in self._ledger.read(namespace, keys)})
            self._expire(namespace)

        await self._off_loop(write)

    async def search(
        self, namespace: str, vector: Vector, limit: int, among: frozenset[str] | None = None
    ) -> Sequence[tuple[str, float]]:
        query = as_rows([vector])[0]

        def nearest(copy: _Copy) -> list[tuple[str, float]]:
            check_length(namespace, len(query), copy.matrix.dimensions)
            return copy.matrix.nearest(query, limit, among)

        if self._lock.acquire(blocking=False):
            try:
                copy = self._copies.get(namespace)
                if copy and monotonic() < copy.fresh_until and copy.matrix.size <= QUICK_SEARCH:
                    return nearest(copy)
            finally:
                self._lock.release()
        return await self._off_loop(lambda: nearest(self._fresh_copy(namespace)))

    @cached_property
    def _ledger(self) -> Ledger:
        return Ledger(self._path)

    def _expire(self, namespace: str) -> None:
        if copy := self._copies.get(namespace):
            copy.fresh_until = 0.0

    def _fresh_copy(self, namespace: str) -> _Copy:
        copy = self._copies.setdefault(namespace, _Copy())
        if monotonic() >= copy.fresh_until:
            for changes in self._ledger.changes(namespace, copy.change):
                for _, key, blob in changes:
                    if blob is None:
                        copy.matrix.remove(key)
                if kept := {key: np.frombuffer(blob, STORED) for _, key, blob in changes if blob}:
                    copy.matrix.put(list(kept), np.stack(list(kept.values())))
                copy.change = changes[-1][0]
            copy.fresh_until = monotonic() + FRESH_SECONDS
        return copy

    async def _off_loop(self, work: Callable[[], T]) -> T:
        def locked() -> T:
            with self._lock:
                return work()

        try:
            return await asyncio.to_thread(locked)
        except (sqlite3.Error, OSError) as error:
            raise StoreError(
                f"The vectors in {self._path} cannot be used ({error}): check that the folder can be written "
                "to, or delete the file to have them made again."
            ) from error
