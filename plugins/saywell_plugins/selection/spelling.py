"""Closeness of spelling. It catches what an embedder does not know: product names, typos, other languages.

Texts are compared by the runs of bytes that they share, rare runs counting most. Each entry's runs are
hashed into a sketch of a fixed size, so neither memory nor a query's time depends on how long it is.
"""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from saywell_plugins.selection.arrays import ENTRIES_AT_ONCE, Floats, Rows, unit

RUNS = (3, 4, 5)
"""In UTF-8 these are parts of Latin words, and one or two characters of Chinese."""
HASH_BITS = 18
SKETCH = 1024
MAX_CHARACTERS = 2000

_GAPS = re.compile(r"[\s\x00-/:-@\[-`{-~]+")


class Spelling:
    def __init__(self, texts: Sequence[Sequence[str]]) -> None:
        """`texts` has the texts of each entry."""
        users = np.zeros(1 << HASH_BITS, np.float32)
        for some in _slices(texts):
            np.add.at(users, _runs(some)[1], np.float32(1))
        self._rarity = np.log((len(texts) + 1) / (users + 0.5))
        self._sketches = np.concatenate([_compact(self._sketch(some)) for some in _slices(texts)])

    def closeness(self, entries: Rows, text: str) -> Floats:
        sketches = self._sketches[entries].astype(np.float32)
        lengths = np.sqrt(np.maximum(np.vecdot(sketches, sketches), 1))
        return np.asarray(np.vecdot(sketches, unit(self._sketch([text])[0])) / lengths)

    def _sketch(self, texts: Sequence[str]) -> Floats:
        owners, runs = _runs(texts)
        signs = (runs // SKETCH & 1) * 2 - 1  # so that collisions cancel out
        sums = np.bincount(owners * SKETCH + runs % SKETCH, self._rarity[runs] * signs, len(texts) * SKETCH)
        return sums.reshape(-1, SKETCH).astype(np.float32)


def _slices(texts: Sequence[Sequence[str]]) -> Iterator[list[str]]:
    for first in range(0, len(texts), ENTRIES_AT_ONCE):
        yield [" ".join(own) for own in texts[first : first + ENTRIES_AT_ONCE]]


def _runs(texts: Sequence[str]) -> tuple[Rows, Rows]:
    """Each different run of each text: the text's place, and the run's hash."""
    spelt = [
        _GAPS.sub(" ", f" {text[:MAX_CHARACTERS].casefold()} ").encode(errors="replace") for text in texts
    ]
    owners = np.repeat(np.arange(len(spelt), dtype=np.uint32), [len(one) for one in spelt])
    # The eight bytes from each position on, as one number.
    ahead = np.ndarray(len(owners), "<u8", b"".join(spelt) + bytes(8), strides=(1,))
    found = []
    for length in RUNS:
        whole = np.flatnonzero(owners[length - 1 :] == owners[: 1 - length])
        hashes = (ahead[whole] & (1 << 8 * length) - 1) * 0x9E3779B97F4A7C15 >> 64 - HASH_BITS
        found.append(owners[whole] << HASH_BITS | hashes.astype(np.uint32))
    pairs = np.sort(np.concatenate(found)).astype(np.intp)
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    return pairs >> HASH_BITS, pairs & (1 << HASH_BITS) - 1


def _compact(sketches: Floats) -> NDArray[np.int8]:
    peaks = np.maximum(np.abs(sketches).max(axis=1, keepdims=True), 1e-6)
    return np.asarray(np.rint(sketches * (127 / peaks)), dtype=np.int8)
