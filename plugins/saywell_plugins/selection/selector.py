"""Making an index. The store holds each text's vector, and each entry's vectors to be searched by.

Both are keyed by content and never overwritten, so older indexes and other processes keep their answers.
"""

import asyncio
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from saywell.contracts import Embedder, Index, Vector, VectorStore
from saywell.records import Entry
from saywell_plugins.selection.arrays import ENTRIES_AT_ONCE
from saywell_plugins.selection.embedding import Estimates, kept_vectors
from saywell_plugins.selection.index import EmptyIndex, RelevanceIndex, Tiers
from saywell_plugins.selection.probe import Prober
from saywell_plugins.selection.scoring import Scorer
from saywell_plugins.selection.texts import key_of, texts_of


class RelevanceSelector:
    def __init__(self) -> None:
        self._prober = Prober()

    async def index(
        self, collection: str, entries: Sequence[Entry], embedder: Embedder, vectors: VectorStore
    ) -> Index:
        if not entries:
            return EmptyIndex()
        contents = await asyncio.to_thread(_Contents, entries)
        scorer = await asyncio.to_thread(contents.fit, await kept_vectors(contents.by_key, embedder, vectors))

        centres = own_texts = f"centres:{collection}:{embedder.identity}"
        await _keep(vectors, centres, contents.rows, scorer.meaning.centre)
        if any(entry.signals for entry in entries):
            own_texts = f"own:{collection}:{embedder.identity}"
            await _keep(vectors, own_texts, contents.rows, scorer.meaning.own_text)
        return RelevanceIndex(
            ids=list(contents.keys),
            tiers=Tiers(contents.keys),
            rows=contents.rows,
            scorer=scorer,
            embedder=embedder,
            estimates=await Estimates.of(embedder),
            prober=self._prober,
            store=vectors,
            centres=centres,
            own_texts=own_texts,
        )

    async def vectors_of(
        self, entries: Sequence[Entry], embedder: Embedder, vectors: VectorStore
    ) -> Mapping[str, Mapping[str, Vector]]:
        contents = await asyncio.to_thread(_Contents, entries)
        return contents.by_entry(await kept_vectors(contents.by_key, embedder, vectors))


async def _keep(
    store: VectorStore, namespace: str, rows: Mapping[str, int], vector_at: Callable[[int], Vector]
) -> None:
    keys = list(rows)
    for start in range(0, len(keys), ENTRIES_AT_ONCE):
        some = keys[start : start + ENTRIES_AT_ONCE]
        kept = await store.get(namespace, some)
        if new := {key: vector_at(rows[key]) for key in some if key not in kept}:
            await store.upsert(namespace, new)


class _Contents:
    """The entries' texts and keys."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._texts = {entry.id: texts_of(entry) for entry in entries}
        self._text_keys = {text: key_of(text) for texts in self._texts.values() for text in texts}
        self.by_key = {key: text for text, key in self._text_keys.items()}
        self.keys = {id: key_of(id, *texts) for id, texts in self._texts.items()}
        self.rows = {key: row for row, key in enumerate(self.keys.values())}

    def by_entry(self, vectors: Mapping[str, Vector]) -> dict[str, dict[str, Vector]]:
        return {id: {text: vectors[self._text_keys[text]] for text in own} for id, own in self._texts.items()}

    def fit(self, vectors: Mapping[str, Vector]) -> Scorer:
        texts = list(self._texts.values())
        rows = [vectors[self._text_keys[text]] for own in texts for text in own]
        return Scorer(texts, np.array(rows, dtype=np.float32))
