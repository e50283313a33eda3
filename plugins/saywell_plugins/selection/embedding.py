"""Vectors for texts, each made once: the catalogue's are kept in the store, and customers' in memory."""

import asyncio
from collections.abc import Mapping, Sequence

import numpy as np
from cachetools import LRUCache

from saywell import ModelError
from saywell.contracts import Embedder, Vector, VectorStore
from saywell_plugins.selection.arrays import Floats, unit
from saywell_plugins.selection.texts import key_of

BATCH = 64
WORTH_A_BAR = 1000
"""Texts to embed before the wait is long enough to explain."""


async def embed(embedder: Embedder, texts: Sequence[str]) -> Floats:
    answer = await embedder.embed(texts)
    try:
        vectors = np.array(answer, dtype=np.float32)
        if vectors.ndim == 2 and len(vectors) == len(texts) and np.isfinite(vectors).all():
            return unit(vectors)
    except (TypeError, ValueError):
        pass
    raise ModelError(
        f"The embedder {embedder.identity} must give one vector of finite numbers for each text, "
        "all of one length."
    )


async def kept_vectors(texts: Mapping[str, str], embedder: Embedder, store: VectorStore) -> dict[str, Vector]:
    """The vector of each text, by its key. Each batch is kept at once, so an interrupted run resumes."""
    namespace = f"texts:{embedder.identity}"
    vectors = dict(await store.get(namespace, list(texts)))
    if not (missing := [key for key in texts if key not in vectors]):
        return vectors

    from tqdm import tqdm  # type: ignore[import-untyped]

    hidden = True if len(missing) < WORTH_A_BAR else None  # None hides it unless there is a terminal
    with tqdm(total=len(missing), desc="Embedding", unit=" texts", leave=False, disable=hidden) as bar:
        for start in range(0, len(missing), BATCH):
            keys = missing[start : start + BATCH]
            made = dict(zip(keys, await embed(embedder, [texts[key] for key in keys]), strict=True))
            await store.upsert(namespace, made)
            vectors |= made
            bar.update(len(keys))
    return vectors


class RecentVectors:
    """The vectors of recent messages, which each turn needs for two indexes and the next turns need again."""

    def __init__(self) -> None:
        self._known: LRUCache[str, Floats] = LRUCache(maxsize=4096)
        self._under_way: dict[str, asyncio.Task[dict[str, Floats]]] = {}

    async def of(self, texts: Sequence[str], embedder: Embedder) -> list[Floats]:
        keys = [key_of(embedder.identity, text) for text in texts]
        found = {key: self._known[key] for key in keys if key in self._known}
        new = {
            k: text
            for k, text in zip(keys, texts, strict=True)
            if k not in found and k not in self._under_way
        }
        if new:
            task = asyncio.create_task(self._make(new, embedder))
            task.add_done_callback(lambda done: done.cancelled() or done.exception())  # all may have left
            self._under_way |= dict.fromkeys(new, task)
        for task in {self._under_way[key] for key in keys if key not in found}:
            found |= await asyncio.shield(task)  # another turn may be waiting for it too
        return [found[key] for key in keys]

    async def _make(self, texts: Mapping[str, str], embedder: Embedder) -> dict[str, Floats]:
        try:
            made = dict(zip(texts, await embed(embedder, list(texts.values())), strict=True))
            self._known.update(made)
            return made
        finally:
            for key in texts:
                del self._under_way[key]
