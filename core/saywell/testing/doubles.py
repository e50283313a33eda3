"""The plainest things that keep the contracts, for a component under test to work with."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import hypot
from typing import TypeVar
from zlib import crc32

from saywell.contracts import Vector
from saywell.conversion import plain, structure
from saywell.records import Case, Entry, OwnPrompt, Query, Scored

T = TypeVar("T")


def unit(vector: Sequence[float]) -> list[float]:
    length = hypot(*vector)
    return [value / length for value in vector]


def dot(a: Vector, b: Vector) -> float:
    return float(sum(x * y for x, y in zip(a, b, strict=True)))


def _counted_words(text: str) -> list[float]:
    counts = [0.001] * 128
    for word in re.findall(r"\w+", text.casefold()):
        counts[crc32(word.encode()) % len(counts)] += 1
    return unit(counts)


class WordEmbedder:
    """Texts are alike as far as they share words."""

    identity = "words"

    async def embed(self, texts: Sequence[str]) -> Sequence[Vector]:
        return [_counted_words(text) for text in texts]


class WordIndex:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self._vectors = {e.id: [_counted_words(text) for text in (e.text, *e.signals)] for e in entries}

    async def rank(self, query: Query) -> Sequence[Scored]:
        asked = _counted_words(query.text)
        scores = {id: max(dot(asked, own) for own in vectors) for id, vectors in self._vectors.items()}
        ids = sorted(
            scores.keys() - query.excluded, key=lambda id: (id not in query.preferred, -scores[id], id)
        )
        return [Scored(id, scores[id], scores[id]) for id in ids[: query.limit]]


class PlainVectorStore:
    def __init__(self) -> None:
        self._spaces: dict[str, dict[str, Vector]] = defaultdict(dict)

    async def upsert(self, namespace: str, vectors: Mapping[str, Vector]) -> None:
        self._spaces[namespace] |= {key: list(vector) for key, vector in vectors.items()}

    async def get(self, namespace: str, keys: Sequence[str]) -> Mapping[str, Vector]:
        return {key: self._spaces[namespace][key] for key in keys if key in self._spaces[namespace]}

    async def delete(self, namespace: str, keys: Sequence[str]) -> None:
        for key in keys:
            self._spaces[namespace].pop(key, None)

    async def search(
        self, namespace: str, vector: Vector, limit: int, among: frozenset[str] | None = None
    ) -> Sequence[tuple[str, float]]:
        space = self._spaces[namespace]
        hits = [(key, dot(vector, kept)) for key, kept in space.items() if among is None or key in among]
        return sorted(hits, key=lambda hit: -hit[1])[:limit]


class StandInModels:
    """Gives every question one answer, as a record or as plain data, or raises it."""

    def __init__(self, answer: object) -> None:
        self._answer = answer
        self.was_asked = False

    async def ask(self, case: Case | OwnPrompt, answer: type[T]) -> T:
        self.was_asked = True
        if isinstance(self._answer, Exception):
            raise self._answer
        return structure(
            plain(self._answer), answer, "Override the suite's `model_answer` to give what is asked for"
        )

    async def count_tokens(self, text: str) -> int:
        return len(text) // 4
