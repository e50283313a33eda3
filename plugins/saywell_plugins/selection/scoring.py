"""How well an entry suits a query, by a measure that is fitted to the catalogue."""

from collections.abc import Sequence

import numpy as np

from saywell_plugins.selection.arrays import Floats, Rows, unit


class Scorer:
    def __init__(self, texts: Sequence[Sequence[str]], vectors: Floats) -> None:
        self._counts = np.array([len(own) for own in texts])
        self._starts = np.cumsum(self._counts) - self._counts
        self._vectors = vectors
        self.centres = unit(np.add.reduceat(vectors, self._starts))

    def score(self, entries: Rows, text: str, own: Floats, blended: Floats) -> tuple[Floats, Floats]:
        counts = self._counts[entries]
        firsts = np.cumsum(counts) - counts
        vectors = self._vectors[np.repeat(self._starts[entries] - firsts, counts) + np.arange(counts.sum())]
        best = np.maximum.reduceat(np.vecdot(vectors, blended), firsts)
        similarity = np.maximum.reduceat(np.vecdot(vectors, own), firsts)
        return 0.75 * np.vecdot(self.centres[entries], blended) + 0.25 * best + 0.1 / counts, similarity
