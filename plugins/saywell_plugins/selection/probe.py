"""A query as numbers: its own text, and the conversation before it."""

import numpy as np
from attrs import frozen
from cachetools import LRUCache

from saywell.contracts import Embedder
from saywell.records import Query
from saywell_plugins.selection.arrays import Floats, Rows, unit
from saywell_plugins.selection.embedding import RecentVectors
from saywell_plugins.selection.spelling import runs_in

EARLIER = np.array([1.0, 1.0, 0.5, 0.5], dtype=np.float32)
"""The weights of earlier messages among themselves, from the latest back."""
GIST = 120
"""Characters read from each end of a draft or a reply. Embedding costs by the word, and these can be long."""


@frozen(eq=False)
class Probe:
    spelling: Rows
    own: Floats
    context: Floats | None
    blended: Floats
    """What the store is searched with: near both the present topic and a new one."""
    is_rough: bool
    """Some of it is estimated."""


class Prober:
    """Makes probes for all indexes, since a turn asks several of them about the same message."""

    def __init__(self) -> None:
        self._vectors = RecentVectors()
        self._latest: LRUCache[object, Probe] = LRUCache(maxsize=64)

    async def probe(
        self, query: Query, said: str, embedder: Embedder, estimates: Embedder | None = None
    ) -> Probe:
        """`said` identifies the query's texts. With `estimates`, only the customer's go to the embedder."""
        key = said, query.purpose == "reviewer", (estimates or embedder).identity
        if (probe := self._latest.get(key)) is None:
            probe = self._latest[key] = await self._make(query, embedder, estimates)
        return probe

    async def _make(self, query: Query, embedder: Embedder, estimates: Embedder | None) -> Probe:
        is_draft = query.purpose == "reviewer"
        said = [(query.text.strip() or "?", not is_draft)]  # hosted embedders refuse a blank
        if estimates or not is_draft:  # a draft that is read in full needs no help
            said += [(m.text.strip(), m.source == "customer") for m in query.earlier[::-1] if m.text.strip()]
        said = [
            (text if by_customer else _gist(text), by_customer)
            for text, by_customer in said[: 1 + len(EARLIER)]
        ]

        texts = [text for text, _ in said]
        rough = [text for text, by_customer in said if not by_customer] if estimates else []
        in_full = [text for text, by_customer in said if by_customer] if estimates else texts
        vectors = await self._vectors.of(rough, estimates) if estimates else {}
        vectors |= await self._vectors.of(in_full, embedder)

        own, *before = (vectors[text] for text in texts)
        context = unit(np.dot(EARLIER[: len(before)], before)) if before else None
        blended = own if context is None or is_draft else unit(own + context * 0.5)
        return Probe(runs_in(texts[0]), own, context, blended, is_rough=bool(rough))


def _gist(text: str) -> str:
    """The same in every role, so that a draft's vector serves again when it has become an earlier reply."""
    return text if len(text) <= 2 * GIST else f"{text[:GIST]} {text[-GIST:]}"
