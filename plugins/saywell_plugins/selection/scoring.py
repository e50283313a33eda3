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
CROWDING = 0.25
"""Held against an entry that draws the messages of others, as a broad or a foreign-looking one does."""
PLAIN_DRAFT = 0.35
"""From this score on, a draft plainly follows a response."""
DRAFT_CONTEXT = 0.35
"""How much the customer's message counts beside a draft that does not."""
SAME_WORDS = 0.9
"""Past this cosine a message all but repeats a signal, and the signal's author has said where it belongs."""


@frozen
class Context:
    """How much earlier messages count beside the latest."""

    most: float
    clear_lead: float
    """When the latest alone puts an entry this far above the catalogue's average, they count half of that."""

    def weight(self, lead: float) -> float:
        """High for "yes please", which points nowhere by itself, and near 0 for a clear change of subject."""
        return self.most / (1 + (max(lead, 0) / self.clear_lead) ** 4)


# A rule holds for a whole subject, and a response for one turn.
FOR_RULES, FOR_OTHERS = Context(most=1.5, clear_lead=0.3), Context(most=0.5, clear_lead=0.42)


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
        self._head_starts -= CROWDING * self.meaning.pull()
        self._usual_head_start = float(self._head_starts.mean())
        self._spelling = Spelling(texts)
        has_signals = len(vectors) > len(texts)
        self._own_spelling = Spelling([own[:1] for own in texts]) if has_signals else self._spelling

    def for_message(self, rows: Rows, probe: Probe, context: Context) -> Marks:
        candidates, own = self.meaning.of(rows), self.meaning.direction(probe.own)
        similarity = candidates.similarity(probe.own)
        scores = (
            candidates.closeness(own)
            + SPELLING * self._spelling.closeness(rows, probe.spelling)
            + self._head_starts[rows]
            + np.maximum(similarity - SAME_WORDS, 0) * (0.3 / (1 - SAME_WORDS))
        )
        best_fit = float(scores.max())
        if probe.context is not None:
            # Not the lead over the runners-up, which may be the same subject's other entries.
            weight = context.weight(best_fit - self._usual_head_start - self.meaning.average_closeness(own))
            earlier = candidates.closeness(self.meaning.direction(probe.context))
            scores = (scores + weight * earlier) / (1 + weight)
        return Marks(scores, similarity, best_fit)

    def for_draft(self, rows: Rows, probe: Probe) -> Marks:
        """A draft resembles a response's own text, not what a customer says to get it."""
        candidates = self.meaning.of(rows)
        scores = candidates.closeness_of_own_text(self.meaning.direction(probe.own))
        scores += DRAFT_SPELLING * self._own_spelling.closeness(rows, probe.spelling)
        best_fit = float(scores.max())
        if probe.context is not None and best_fit < PLAIN_DRAFT:
            scores += DRAFT_CONTEXT * candidates.closeness(self.meaning.direction(probe.context))
        return Marks(scores, candidates.similarity(probe.own), best_fit)
