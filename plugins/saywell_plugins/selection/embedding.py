"""Vectors for texts, each made once: the catalogue's are kept in the store, and customers' in memory."""

import sys
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from attrs import frozen
from cachetools import LRUCache

from saywell import ModelError
from saywell.contracts import Embedder, Estimator, Vector, VectorStore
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
    missing = [key for key in texts if key not in vectors]
    for keys in _with_progress([missing[start : start + BATCH] for start in range(0, len(missing), BATCH)]):
        made = dict(zip(keys, await embed(embedder, [texts[key] for key in keys]), strict=True))
        await store.upsert(namespace, made)
        vectors |= made
    return vectors


def _with_progress(batches: list[list[str]]) -> Iterable[list[str]]:
    if len(batches) * BATCH < WORTH_A_BAR or not (sys.stderr and sys.stderr.isatty()):
        return batches

    from tqdm import tqdm  # type: ignore[import-untyped]

    bar: Iterable[list[str]] = tqdm(batches, desc="Embedding", unit=" texts", unit_scale=BATCH, leave=False)
    return bar


@frozen
class Estimates:
    """An estimator in the shape of an embedder."""

    identity: str
    _estimator: Estimator

    @classmethod
    async def of(cls, embedder: Embedder) -> "Estimates | None":
        if isinstance(embedder, Estimator) and await embedder.estimate([]) is not None:
            return cls(f"{embedder.identity} (estimating)", embedder)
        return None

    async def embed(self, texts: Sequence[str]) -> Sequence[Vector]:
        vectors = await self._estimator.estimate(texts)
        return () if vectors is None else vectors


class RecentVectors:
    """The vectors of recent messages, which the next turns need again."""

    def __init__(self) -> None:
        self._known: LRUCache[str, Floats] = LRUCache(maxsize=4096)

    async def of(self, texts: Sequence[str], embedder: Embedder) -> dict[str, Floats]:
        identity = embedder.identity
        keys = {text: key_of(identity, text) for text in texts}
        found = {text: vector for text, key in keys.items() if (vector := self._known.get(key)) is not None}
        if new := [text for text in keys if text not in found]:
            for text, vector in zip(new, await embed(embedder, new), strict=True):
                found[text] = self._known[keys[text]] = vector
        return found
