"""Closeness of meaning, by a measure that is fitted to the catalogue.

The texts of one entry all mean the same, so the directions in which they differ are mere phrasing and count
for less. So does what all entries share, such as being about banking.
"""

from collections.abc import Iterator
from math import ceil, sqrt

import numpy as np
from attrs import frozen

from saywell_plugins.selection.arrays import ENTRIES_AT_ONCE, Floats, Rows, starts_of, unit

CAUTION = 3.0
"""How much of the plain cosine is kept beside what the signals teach."""
SHARED = 0.7
"""How much of the catalogue's mean is taken from every vector."""
BEST_TEXT = 0.15
"""The share of a score that comes from the entry's nearest text. The rest comes from all its texts' mean."""
BREADTH = 0.55
"""How far an entry whose texts vary more than others' do is forgiven for being further from a message."""
RIVALS, NEAREST_RIVALS = 1000, 10
"""An entry's pull is measured on a sample of this many signals, by the nearest few."""


class Meaning:
    def __init__(self, vectors: Floats, counts: Rows) -> None:
        """`vectors` has each entry's own text followed by its signals: `counts` texts in all."""
        self.vectors, self.counts, self.starts = vectors, counts, starts_of(counts)
        self.origin = vectors.mean(axis=0) * np.float32(SHARED * _trust(len(counts), half_at=10))
        self._metric = self._fit_metric()
        text_lengths, entry_lengths, self._average = [], [], np.zeros_like(self.origin)
        for texts, some in self._slices():
            moved = texts - self.origin
            text_lengths.append(self._lengths(moved))
            entries = np.add.reduceat(moved / text_lengths[-1][:, None], starts_of(some))
            entry_lengths.append(self._lengths(entries))
            self._average += (entries / entry_lengths[-1][:, None]).sum(axis=0) / len(counts)
        self.text_lengths, lengths = np.concatenate(text_lengths), np.concatenate(entry_lengths)
        self.entry_lengths = lengths * (lengths / _usual_lengths(lengths, counts)) ** BREADTH

    def centre(self, entry: int) -> Floats:
        return unit(self.vectors[self.starts[entry] :][: self.counts[entry]].sum(axis=0))

    def own_text(self, entry: int) -> Floats:
        return np.asarray(self.vectors[self.starts[entry]])

    def of(self, entries: Rows) -> "Candidates":
        counts = self.counts[entries]
        starts = starts_of(counts)
        texts = (self.starts[entries] - starts).repeat(counts) + np.arange(counts.sum())
        return Candidates(
            self.origin,
            self.vectors.take(texts, 0),
            starts,
            self.text_lengths[texts],
            self.entry_lengths[entries],
        )

    def direction(self, query: Floats) -> Floats:
        """What to multiply a text by, once it is moved to the origin and scaled, for its fitted cosine."""
        moved = query - self.origin
        # Unlike `@`, vecdot never wakes BLAS's threads, which would spin long after the query.
        direction = moved if self._metric is None else np.vecdot(self._metric, moved)
        return np.asarray(direction / sqrt(max(direction.dot(moved), 1e-12)))

    def average_closeness(self, direction: Floats) -> float:
        """Over the whole catalogue."""
        return float(self._average.dot(direction))

    def pull(self) -> Floats:
        """How close each entry comes to the nearest signals of the others, beyond what is usual here."""
        signals = np.delete(np.arange(len(self.vectors)), self.starts)
        if self._metric is None or len(signals) <= NEAREST_RIVALS:
            return np.zeros(len(self.counts), np.float32)
        rivals = signals[:: ceil(len(signals) / RIVALS)]
        owners = self.starts.searchsorted(rivals) - 1
        directions = (self.vectors[rivals] - self.origin) @ self._metric / self.text_lengths[rivals, None]
        pulls = []
        for entries in np.array_split(np.arange(len(self.counts)), ceil(len(self.counts) / ENTRIES_AT_ONCE)):
            closeness = self.of(entries).means() @ directions.T
            closeness[entries[:, None] == owners] = 0
            pulls.append(np.partition(closeness, -NEAREST_RIVALS)[:, -NEAREST_RIVALS:].mean(axis=1))
        pull = np.concatenate(pulls)
        return np.asarray(pull - pull.mean())

    def _fit_metric(self) -> Floats | None:
        signals, dimensions = len(self.vectors) - len(self.counts), self.vectors.shape[1]
        if not signals:
            return None
        scatter = np.zeros((dimensions, dimensions))
        for texts, counts in self._slices():
            means = np.add.reduceat(texts, starts_of(counts)) / counts[:, None].astype(np.float32)
            phrasing = texts - np.repeat(means, counts, axis=0)
            scatter += phrasing.T @ phrasing
        scatter *= _trust(signals, half_at=50) * dimensions / max(np.trace(scatter), 1e-6)
        return np.linalg.inv(scatter + CAUTION * np.eye(dimensions)).astype(np.float32)

    def _lengths(self, vectors: Floats) -> Floats:
        squares = np.vecdot(vectors if self._metric is None else vectors @ self._metric, vectors)
        return np.asarray(np.sqrt(np.maximum(squares, 1e-12)))

    def _slices(self) -> Iterator[tuple[Floats, Rows]]:
        for first in range(0, len(self.counts), ENTRIES_AT_ONCE):
            counts = self.counts[first : first + ENTRIES_AT_ONCE]
            yield self.vectors[self.starts[first] :][: counts.sum()], counts


@frozen(eq=False)
class Candidates:
    """Some entries' texts, gathered for comparing. Each method gives a figure for each entry."""

    origin: Floats
    vectors: Floats
    starts: Rows
    text_lengths: Floats
    entry_lengths: Floats

    def closeness(self, direction: Floats) -> Floats:
        cosines = self._fitted_cosines(direction)
        if len(cosines) == len(self.starts):  # no signals, so an entry's one text is its mean and its best
            return cosines
        mean = np.add.reduceat(cosines, self.starts) / self.entry_lengths
        return np.asarray((1 - BEST_TEXT) * mean + BEST_TEXT * np.maximum.reduceat(cosines, self.starts))

    def means(self) -> Floats:
        """The vectors that `closeness` mostly compares with."""
        texts = (self.vectors - self.origin) / self.text_lengths[:, None]
        return np.asarray(np.add.reduceat(texts, self.starts) / self.entry_lengths[:, None])

    def closeness_of_own_text(self, direction: Floats) -> Floats:
        return self._fitted_cosines(direction)[self.starts]

    def similarity(self, query: Floats) -> Floats:
        """The best plain cosine."""
        return np.maximum.reduceat(np.vecdot(self.vectors, query), self.starts)

    def _fitted_cosines(self, direction: Floats) -> Floats:
        products = np.vecdot(self.vectors, direction) - self.origin.dot(direction)
        return np.asarray(products / self.text_lengths)


def _usual_lengths(lengths: Floats, counts: Rows) -> Floats:
    """How long the sum of each entry's texts would be, if they agreed as well as is usual here."""
    pairs = counts * (counts - 1)
    agreement = max((lengths**2 - counts).sum() / max(pairs.sum(), 1), 0)
    return np.asarray(np.sqrt(counts + pairs * agreement), dtype=np.float32)


def _trust(examples: int, *, half_at: int) -> float:
    """Little can be learnt from a few examples."""
    return examples / (examples + half_at)
