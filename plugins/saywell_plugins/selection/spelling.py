"""Closeness of spelling. It catches what an embedder does not know: product names, typos, other languages.

Texts are compared by the runs of bytes that they share, rare runs counting most. Each entry's runs are
hashed into a sketch of a fixed size, so neither memory nor a query's time depends on how long it is.
"""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from saywell_plugins.selection.arrays import ENTRIES_AT_ONCE, Floats, Rows, unit

RUNS = np.array([[3], [4], [5]], dtype=np.uint64)
"""In UTF-8 these are parts of Latin words, and one or two characters of Chinese."""
HASH_BITS = 18
SKETCH = 1024
MAX_CHARACTERS = 2000

_MASKS = (1 << 8 * RUNS) - 1
_GAPS = re.compile(r"[\s\x00-/:-@\[-`{-~]+")


class Spelling:
    def __init__(self, texts: Sequence[Sequence[str]]) -> None:
        """`texts` has the texts of each entry."""
        users = np.zeros(1 << HASH_BITS, np.float32)
        for some in _slices(texts):
            np.add.at(users, _runs(some)[1], np.float32(1))
        self._weights = np.log((len(texts) + 1) / (users + 0.5)).astype(np.float16)
        self._weights.reshape(-1, 2, SKETCH)[:, 0] *= -1  # so that collisions cancel out
        self._sketches = np.concatenate([_compact(self._sketch(some)) for some in _slices(texts)])
        squares = np.einsum("ij,ij->i", self._sketches, self._sketches, dtype=np.float32)
        self._lengths = np.sqrt(np.maximum(squares, 1))

    def closeness(self, entries: Rows, runs: Rows) -> Floats:
        sketch = unit(self._sums(runs % SKETCH, runs, SKETCH))
        return np.asarray(
            np.vecdot(self._sketches.take(entries, 0).astype(np.float32), sketch) / self._lengths[entries]
        )

    def _sketch(self, texts: Sequence[str]) -> Floats:
        owners, runs = _runs(texts)
        return self._sums(owners * SKETCH + runs % SKETCH, runs, len(texts) * SKETCH).reshape(-1, SKETCH)

    def _sums(self, places: Rows, runs: Rows, size: int) -> Floats:
        return np.bincount(places, self._weights[runs], size).astype(np.float32)


def runs_in(text: str) -> Rows:
    return _runs([text])[1]


def _slices(texts: Sequence[Sequence[str]]) -> Iterator[list[str]]:
    for first in range(0, len(texts), ENTRIES_AT_ONCE):
        yield [" ".join(own) for own in texts[first : first + ENTRIES_AT_ONCE]]


def _runs(texts: Sequence[str]) -> tuple[Rows, Rows]:
    """Each different run of each text: the text's place, and the run's hash."""
    spelt = [
        _GAPS.sub(" ", f" {text[:MAX_CHARACTERS].casefold()} ").encode(errors="replace") for text in texts
    ]
    owners = np.arange(len(spelt)).repeat([len(one) for one in spelt])
    joined = b"".join(spelt)
    # The eight bytes from each position on, as one number.
    ahead = np.ndarray(len(joined), "<u8", joined + bytes(8), strides=(1,))
    hashes = (ahead & _MASKS) * 0x9E3779B97F4A7C15 >> 64 - HASH_BITS
    left = np.concatenate([np.arange(len(one), 0, -1, dtype=np.uint64) for one in spelt])
    pairs = (owners << HASH_BITS | hashes.view(np.int64))[left >= RUNS]
    pairs.sort()
    pairs = np.concatenate([pairs[:1], pairs[1:][pairs[1:] != pairs[:-1]]])
    return pairs >> HASH_BITS, pairs & (1 << HASH_BITS) - 1


def _compact(sketches: Floats) -> NDArray[np.int8]:
    peaks = np.maximum(np.abs(sketches).max(axis=1, keepdims=True), 1e-6)
    return np.asarray(np.rint(sketches * (127 / peaks)), dtype=np.int8)
