"""How well an entry suits a query."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from saywell_plugins.selection.arrays import Floats, Rows
from saywell_plugins.selection.meaning import Meaning
from saywell_plugins.selection.probe import Probe
from saywell_plugins.selection.spelling import Spelling

SPELLING = 0.12
DRAFT_SPELLING = 0.4
"""A writer that follows a response keeps many of its words."""
FEW_SIGNALS = 0.1
"""Divided among an entry's texts. Without it, those that have signals would bury those that have none."""
PLAIN_DRAFT = 0.35
"""From this score on, a draft plainly follows a response."""
CONTEXT = {"writer": 0.5, "passages": 0.5, "rules": 1.5, "reviewer": 0.35}
"""The most that earlier messages count beside the query. A rule holds for a topic, a response for a turn."""
SAME_WORDS = 0.9
"""Past this cosine a message all but repeats a signal, and the signal's author has said where it belongs."""
CLEAR_LEAD = 0.19
"""When a message alone puts one entry this far ahead of the pack, the conversation counts half as much."""


@frozen(eq=False)
class Marks:
    scores: Floats
    similarities: Floats
    best_fit: float
    """The best score that the query's own text gives, with no help from the conversation."""


class Scorer:
    """Its methods mark the entries at `rows`."""

    def __init__(self, texts: Sequence[Sequence[str]], vectors: Floats) -> None:
        self.meaning = Meaning(vectors, np.array([len(own) for own in texts]))
        self._head_starts = FEW_SIGNALS / self.meaning.counts.astype(np.float32)
        self._spelling = Spelling(texts)
        has_signals = len(vectors) > len(texts)
        self._own_spelling = Spelling([own[:1] for own in texts]) if has_signals else self._spelling

    def for_message(self, rows: Rows, probe: Probe, purpose: str) -> Marks:
        candidates = self.meaning.of(rows)
        similarity = candidates.similarity(probe.own)
        scores = (
            candidates.closeness(probe.own)
            + SPELLING * self._spelling.closeness(rows, probe.spelling)
            + self._head_starts[rows]
            + np.maximum(similarity - SAME_WORDS, 0) * (0.3 / (1 - SAME_WORDS))
        )
        best = sorted(scores.tolist())[-5:]
        if probe.context is not None:
            weight = CONTEXT[purpose] * _vagueness(lead=best[-1] - best[0])
            scores = (scores + weight * candidates.closeness(probe.context)) / (1 + weight)
        return Marks(scores, similarity, best[-1])

    def for_draft(self, rows: Rows, probe: Probe) -> Marks:
        """A draft resembles a response's own text, not what a customer says to get it."""
        candidates = self.meaning.of(rows)
        scores = candidates.closeness_of_own_text(probe.own)
        scores += DRAFT_SPELLING * self._own_spelling.closeness(rows, probe.spelling)
        best_fit = float(scores.max())
        if probe.context is not None and best_fit < PLAIN_DRAFT:
            scores += CONTEXT["reviewer"] * candidates.closeness(probe.context)
        return Marks(scores, candidates.similarity(probe.own), best_fit)


def _vagueness(lead: float) -> float:
    """Near 1 for "yes please", which points nowhere by itself, and near 0 for a clear change of subject."""
    return 1 / (1 + (lead / CLEAR_LEAD) ** 4)
