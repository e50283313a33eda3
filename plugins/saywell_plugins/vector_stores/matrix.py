"""One namespace in memory, searched exactly."""

from collections.abc import Sequence

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from saywell_plugins.vector_stores.arrays import Floats
from saywell_plugins.vector_stores.outline import DIRECTIONS, Outline

WORTH_AN_OUTLINE = 3_000_000
"""Numbers to read, from which ruling some out first is the quicker way."""
WORTH_A_PARTITION = 500
"""Fewer cosines are sooner sorted whole."""
SETTLED = 10
"""Large searches with no change between them. An outline would be wasted on a matrix that keeps changing."""


class Matrix:
    def __init__(self) -> None:
        self._keys: list[str] = []
        self._rows: dict[str, int] = {}
        self._vectors: Floats = np.empty((0, 0), np.float32)
        """Of length 1, with spare rows at the end."""
        self._filters: LRUCache[frozenset[str], NDArray[np.intp]] = LRUCache(maxsize=32)
        self._outline: Outline | None = None
        self._large_searches = 0

    @property
    def size(self) -> int:
        """The numbers that a search may have to read."""
        return len(self._keys) * self.dimensions

    @property
    def dimensions(self) -> int:
        return int(self._vectors.shape[1]) if self._keys else 0

    def put(self, keys: Sequence[str], vectors: Floats) -> None:
        new = [key for key in keys if key not in self._rows]
        self._make_room(len(self._keys) + len(new), vectors.shape[1])
        self._rows.update((key, row) for row, key in enumerate(new, len(self._keys)))
        self._keys += new
        self._vectors[[self._rows[key] for key in keys]] = _unit(vectors)
        self._changed()

    def remove(self, key: str) -> None:
        if (row := self._rows.pop(key, None)) is None:
            return
        last = self._keys.pop()
        if last != key:
            self._keys[row], self._rows[last], self._vectors[row] = last, row, self._vectors[len(self._keys)]
        self._changed()

    def nearest(self, vector: Floats, limit: int, among: frozenset[str] | None) -> list[tuple[str, float]]:
        rows = np.arange(len(self._keys)) if among is None else self._rows_of(among)
        if limit <= 0 or not len(rows):
            return []
        query, vectors = _unit(vector), self._vectors[: len(self._keys)]
        if limit < len(rows) and (outline := self._outline_for(len(rows))):
            rows = outline.contenders(vectors, query, rows, limit)
        # Unlike `@`, vecdot never wakes BLAS's threads, which would spin long after the search.
        is_few = len(rows) * 4 < len(vectors)
        cosines = np.vecdot(vectors[rows], query) if is_few else np.vecdot(vectors, query)[rows]
        if len(rows) > WORTH_A_PARTITION and limit < len(rows):
            best = (-cosines).argpartition(limit - 1)[:limit]
            rows, cosines = rows[best], cosines[best]
        best = (-cosines).argsort(kind="stable")[:limit]
        keys = map(self._keys.__getitem__, rows[best].tolist())
        return list(zip(keys, cosines[best].tolist(), strict=True))

    def _outline_for(self, rows: int) -> Outline | None:
        if rows * self.dimensions < WORTH_AN_OUTLINE or self.dimensions <= 2 * DIRECTIONS:
            return None
        self._large_searches += 1
        if self._large_searches == SETTLED:
            self._outline = Outline(self._vectors[: len(self._keys)])
        return self._outline

    def _changed(self) -> None:
        self._filters.clear()
        self._outline, self._large_searches = None, 0

    def _rows_of(self, keys: frozenset[str]) -> NDArray[np.intp]:
        if (rows := self._filters.get(keys)) is None:
            found = [self._rows[key] for key in keys if key in self._rows]
            rows = self._filters[keys] = np.sort(np.array(found, dtype=np.intp))
        return rows

    def _make_room(self, rows: int, dimensions: int) -> None:
        if not self._keys:
            self._vectors = np.empty((rows, dimensions), np.float32)
        elif rows > len(self._vectors):
            kept = self._vectors[: len(self._keys)]
            self._vectors = np.empty((rows * 3 // 2, dimensions), np.float32)
            self._vectors[: len(kept)] = kept


def _unit(vectors: Floats) -> Floats:
    lengths = np.sqrt(np.vecdot(vectors, vectors))[..., None]
    return np.asarray(vectors / np.maximum(lengths, np.float32(1e-30)))
