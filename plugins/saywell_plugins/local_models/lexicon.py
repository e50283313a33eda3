"""Estimating a text's vector as a weighted sum of its tokens', each of which the network reads only once."""

from collections.abc import Callable, Set
from math import log1p

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

SAMPLE = np.geomspace(10, 10_000, 64).astype(int).tolist()
"""The ranks of the words that show what all lone words have in common."""


class Lexicon:
    """Tokens are ids below `size`. A vocabulary lists words by how common they are, from `commonest` on."""

    def __init__(self, read_alone: Callable[[int], Floats], commonest: int, size: int) -> None:
        self._read_alone, self._commonest = read_alone, commonest
        self._shared = np.mean([read_alone((commonest + rank) % size) for rank in SAMPLE], axis=0)
        self._vectors: dict[int, NDArray[np.float16]] = {}

    def knows(self, tokens: Set[int]) -> bool:
        return tokens <= self._vectors.keys()

    def estimate(self, tokens: Set[int]) -> Floats:
        for token in [token for token in tokens if token not in self._vectors]:
            vector = (self._read_alone(token) - self._shared) * self._weight(token)
            self._vectors[token] = vector.astype(np.float16)
        total = np.array([self._vectors[token] for token in tokens], dtype=np.float32).sum(axis=0)
        return np.asarray(total / np.linalg.norm(total))

    def _weight(self, token: int) -> float:
        """A rare word says more than a common one."""
        return min(max(log1p(max(token - self._commonest, 0) / 10) / 5, 0.1), 1.2)
