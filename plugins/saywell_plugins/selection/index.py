"""Answering a query: the vector store finds the candidates, and the scorer puts them in order."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
from attrs import Factory, frozen
from cachetools import LRUCache

from saywell import StoreError
from saywell.contracts import Embedder, VectorStore
from saywell.records import Query, Scored
from saywell_plugins.selection.probe import Probe, Prober
from saywell_plugins.selection.scoring import FOR_OTHERS, FOR_RULES, PLAIN_DRAFT, Scorer
from saywell_plugins.selection.texts import key_of

SPARE_CANDIDATES = 30
"""Fetched beyond the limit, since the store's order is only roughly the scorer's."""
PLAIN_RULE = 0.25
"""From this score on, a message points to a rule by itself."""


class EmptyIndex:
    async def rank(self, query: Query) -> Sequence[Scored]:
        return ()


class Tiers:
    """Sets of keys in the store. It is given the same ones again and again, so it can remember its work."""

    def __init__(self, keys_by_id: Mapping[str, str]) -> None:
        @lru_cache(maxsize=16)
        def eligible(excluded: frozenset[str]) -> frozenset[str]:
            return frozenset(key for id, key in keys_by_id.items() if id not in excluded)

        @lru_cache(maxsize=16)
        def preferred(ids: frozenset[str], excluded: frozenset[str]) -> frozenset[str]:
            return frozenset(keys_by_id[id] for id in ids - excluded if id in keys_by_id)

        self.eligible, self.preferred = eligible, preferred


@frozen(kw_only=True, eq=False)
class RelevanceIndex:
    ids: Sequence[str]
    tiers: Tiers
    rows: Mapping[str, int]
    """Each entry's place in `ids` and in the scorer, by key."""
    scorer: Scorer
    embedder: Embedder
    estimates: Embedder | None
    prober: Prober
    store: VectorStore
    centres: str
    """The namespace that holds the mean of each entry's texts."""
    own_texts: str
    """The namespace that holds each entry's own text, without its signals."""
    _answers: LRUCache[object, Sequence[Scored]] = Factory(lambda: LRUCache(maxsize=64))
    """A turn asks the same again after its tools have run."""

    async def rank(self, query: Query) -> Sequence[Scored]:
        # A hash, so that no cache holds a customer's words.
        said = key_of(query.text, *(f"{message.source}:{message.text}" for message in query.earlier))
        key = said, query.purpose, query.limit, query.preferred, query.excluded
        if (answer := self._answers.get(key)) is None:
            answer = self._answers[key] = await self._answer(query, said)
        return answer

    async def _answer(self, query: Query, said: str) -> Sequence[Scored]:
        if query.limit <= 0 or not self.tiers.eligible(query.excluded):
            return ()
        probe = await self.prober.probe(query, said, self.embedder, self.estimates)
        ranking, best_fit = await self._ranking(query, probe)
        if probe.is_rough and _needs_reading_in_full(query, probe, best_fit):
            ranking, _ = await self._ranking(query, await self.prober.probe(query, said, self.embedder))
        return ranking

    async def _ranking(self, query: Query, probe: Probe) -> tuple[Sequence[Scored], float]:
        eligible = self.tiers.eligible(query.excluded)
        preferred = self.tiers.preferred(query.preferred, query.excluded)
        is_draft = query.purpose == "reviewer"

        async def nearest(limit: int, among: frozenset[str]) -> list[str]:
            namespace = self.own_texts if is_draft else self.centres
            return [key for key, _ in await self.store.search(namespace, probe.blended, limit, among)]

        wanted = query.limit + SPARE_CANDIDATES
        keys = list(preferred) if len(preferred) <= wanted else await nearest(wanted, preferred)
        first_tier = len(keys)
        if first_tier < query.limit:
            keys += [key for key in await nearest(wanted + first_tier, eligible) if key not in preferred]
        if not keys:
            raise StoreError("The vector store has lost the catalogue's vectors: restart to make them again.")

        rows = np.array([self.rows[key] for key in keys], dtype=np.intp)
        if is_draft:
            marks = self.scorer.for_draft(rows, probe)
        else:
            context = FOR_RULES if query.purpose == "rules" else FOR_OTHERS
            marks = self.scorer.for_message(rows, probe, context)
        order = np.lexsort((rows, -marks.scores, np.arange(len(rows)) >= first_tier))[: query.limit]
        ids = [self.ids[row] for row in rows[order].tolist()]
        hits = map(Scored, ids, marks.scores[order].tolist(), marks.similarities[order].tolist())
        return tuple(hits), marks.best_fit


def _needs_reading_in_full(query: Query, probe: Probe, best_fit: float) -> bool:
    """Whether estimates of the agent's words leave doubt. The writer's ranking gains nothing from more."""
    if query.purpose == "reviewer":
        return best_fit < PLAIN_DRAFT and probe.context is None
    return query.purpose == "rules" and best_fit < PLAIN_RULE
