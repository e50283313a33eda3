"""Making an index. The store holds each text's vector, and for searching, each entry's mean vector.

Both are keyed by content and never overwritten, so older indexes and other processes keep their answers.
"""

import asyncio
from collections.abc import Mapping, Sequence

import numpy as np

from saywell.contracts import Embedder, Index, Vector, VectorStore
from saywell.records import Entry
from saywell_plugins.selection.embedding import RecentVectors, kept_vectors
from saywell_plugins.selection.index import EmptyIndex, RelevanceIndex
from saywell_plugins.selection.scoring import Scorer
from saywell_plugins.selection.texts import key_of, texts_of


class RelevanceSelector:
    def __init__(self) -> None:
        self._recent = RecentVectors()

    async def index(
        self, collection: str, entries: Sequence[Entry], embedder: Embedder, vectors: VectorStore
    ) -> Index:
        if not entries:
            return EmptyIndex()
        contents = await asyncio.to_thread(_Contents, entries)
        scorer = await asyncio.to_thread(contents.fit, await kept_vectors(contents.by_key, embedder, vectors))

        namespace = f"entries:{collection}:{embedder.identity}"
        kept = await vectors.get(namespace, list(contents.rows))
        if new := {key: scorer.centres[row] for key, row in contents.rows.items() if key not in kept}:
            await vectors.upsert(namespace, new)
        return RelevanceIndex(
            ids=list(contents.keys),
            keys=contents.keys,
            rows=contents.rows,
            scorer=scorer,
            embedder=embedder,
            recent=self._recent,
            store=vectors,
            namespace=namespace,
        )


class _Contents:
    """The entries' texts and keys."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._texts = {entry.id: texts_of(entry) for entry in entries}
        self._text_keys = {text: key_of(text) for texts in self._texts.values() for text in texts}
        self.by_key = {key: text for text, key in self._text_keys.items()}
        self.keys = {id: key_of(id, *texts) for id, texts in self._texts.items()}
        self.rows = {key: row for row, key in enumerate(self.keys.values())}

    def fit(self, vectors: Mapping[str, Vector]) -> Scorer:
        texts = list(self._texts.values())
        rows = [vectors[self._text_keys[text]] for own in texts for text in own]
        return Scorer(texts, np.array(rows, dtype=np.float32))
