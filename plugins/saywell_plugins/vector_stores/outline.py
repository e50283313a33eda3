"""A way to rule most of a large matrix out of a search, without ever ruling out one of the nearest.

Embeddings lie mostly along a few directions. A cosine is its part along those, which is quick to work out,
plus a rest that cannot be more than the lengths of the two vectors' rests, multiplied.
"""

import numpy as np
from numpy.typing import NDArray

from saywell_plugins.vector_stores.arrays import Floats

DIRECTIONS = 128
SAMPLE = 4000
ROUNDING = 1e-4


class Outline:
    def __init__(self, vectors: Floats) -> None:
        """`vectors` have length 1."""
        sample = vectors[:: max(1, len(vectors) // SAMPLE)]
        basis = np.random.default_rng(0).standard_normal((vectors.shape[1], DIRECTIONS), np.float32)
        for _ in range(4):  # each round turns the basis further towards the main directions
            basis, _ = np.linalg.qr(sample.T @ (sample @ basis))
        self._basis = np.ascontiguousarray(basis.T)
        self._heads = vectors @ basis
        self._rests = _rest(self._heads)

    def contenders(
        self, vectors: Floats, query: Floats, rows: NDArray[np.intp], limit: int
    ) -> NDArray[np.intp]:
        """Those of `rows` that may be among the `limit` nearest to the query."""
        head = np.vecdot(self._basis, query)
        estimates = np.vecdot(self._heads, head)[rows]
        promising = rows[np.argpartition(-estimates, limit)[:limit]]
        to_beat = np.vecdot(vectors[promising], query).min()
        return np.asarray(rows[estimates + self._rests[rows] * _rest(head) >= to_beat - ROUNDING])


def _rest(heads: Floats) -> Floats:
    return np.asarray(np.sqrt(np.maximum(1 - np.vecdot(heads, heads), 0) + ROUNDING))
