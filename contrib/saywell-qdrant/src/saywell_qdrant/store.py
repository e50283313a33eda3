"""A collection for each namespace, and a point for each key."""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from math import isfinite
from pathlib import Path
from typing import Any, Self, TypeVar
from uuid import UUID

from qdrant_client import QdrantClient, models
from qdrant_client.http.exceptions import UnexpectedResponse

from saywell import InvalidInputError, SaywellError, StoreError
from saywell.contracts import Vector
from saywell_qdrant import QdrantSettings

T = TypeVar("T")

FORMAT = 1
BATCH = 256


class QdrantStore:
    _client: QdrantClient

    def __init__(self, settings: QdrantSettings, folder: Path | None) -> None:
        self._settings, self._folder = settings, folder
        # Local mode computes in its caller's thread, the async client's too, and only one may use it.
        self._threads = ThreadPoolExecutor(8 if settings.url else 1, thread_name_prefix="qdrant")
        self._lengths: dict[str, int] = {}

    async def __aenter__(self) -> Self:
        await self._run(self._open)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._run(self._client.close)
        self._threads.shutdown(wait=False)

    async def upsert(self, namespace: str, vectors: Mapping[str, Vector]) -> None:
        def write(name: str) -> None:
            length = self._length(name) or self._create(name, len(next(iter(vectors.values()))))
            for keys in _batches(vectors):
                points = [
                    models.PointStruct(
                        id=_id(key), vector=_checked(vectors[key], length), payload={"key": key}
                    )
                    for key in keys
                ]
                self._client.upsert(name, points)

        if vectors:
            await self._run(write, _collection(namespace))

    async def get(self, namespace: str, keys: Sequence[str]) -> Mapping[str, Vector]:
        def read(name: str) -> dict[str, Any]:
            batches = _batches(map(_id, keys)) if self._length(name) else ()
            points = (p for ids in batches for p in self._client.retrieve(name, ids, with_vectors=True))
            return {_key(point): point.vector for point in points}

        return await self._run(read, _collection(namespace))

    async def delete(self, namespace: str, keys: Sequence[str]) -> None:
        def remove(name: str) -> None:
            for ids in _batches(map(_id, keys)) if self._length(name) else ():
                self._client.delete(name, models.PointIdsList(points=[*ids]))

        await self._run(remove, _collection(namespace))

    async def search(
        self, namespace: str, vector: Vector, limit: int, among: frozenset[str] | None = None
    ) -> Sequence[tuple[str, float]]:
        def search(name: str) -> list[tuple[str, float]]:
            if limit <= 0 or not (length := self._length(name)):
                return []
            query = _checked(vector, length)
            if among is None:
                return self._nearest(name, query, limit)
            # A filter of many ids is slow, and enough of the nearest are usually eligible anyway.
            count = limit * 2
            while count < len(among) * 4:
                nearest = self._nearest(name, query, count)
                hits = [hit for hit in nearest if hit[0] in among]
                if len(hits) >= limit or len(nearest) < count:
                    return hits[:limit]
                count *= 8
            only = models.Filter(must=[models.HasIdCondition(has_id=[_id(key) for key in among])])
            return self._nearest(name, query, limit, only)

        return await self._run(search, _collection(namespace))

    def _open(self) -> None:
        settings = self._settings
        if settings.url:
            self._client = QdrantClient(
                url=settings.url,
                api_key=settings.api_key,
                timeout=settings.timeout,
                check_compatibility=False,
            )
            self._client.get_collections()  # so that a wrong address or key stops start-up
        else:
            self._client = QdrantClient(path=str(self._folder)) if self._folder else QdrantClient(":memory:")

    def _nearest(
        self, name: str, query: list[float], limit: int, only: models.Filter | None = None
    ) -> list[tuple[str, float]]:
        found = self._client.query_points(name, query, query_filter=only, limit=limit)
        return [(_key(point), point.score) for point in found.points]

    def _length(self, name: str) -> int | None:
        """Of the collection's vectors, or None if there is no such collection yet."""
        if name not in self._lengths and self._client.collection_exists(name):
            vectors: Any = self._client.get_collection(name).config.params.vectors
            self._lengths[name] = vectors.size
        return self._lengths.get(name)

    def _create(self, name: str, length: int) -> int:
        try:
            self._client.create_collection(
                name, models.VectorParams(size=length, distance=models.Distance.COSINE)
            )
        except UnexpectedResponse:
            if not self._length(name):  # else another worker got there first
                raise
        return self._lengths.setdefault(name, length)

    async def _run(self, work: Callable[..., T], *arguments: object) -> T:
        try:
            return await asyncio.get_running_loop().run_in_executor(self._threads, work, *arguments)
        except SaywellError:
            raise
        except Exception as error:
            if not self._settings.url:
                raise StoreError(f"The qdrant vector store failed: {error}") from error
            # The client's own messages may hold the address, and so a password.
            cause = (
                f"HTTP {error.status_code}" if isinstance(error, UnexpectedResponse) else type(error).__name__
            )
            raise StoreError(
                f"The qdrant vector store failed ({cause}): check its `url` and `api_key` settings, and that "
                "the server is running."
            ) from None


def _collection(namespace: str) -> str:
    return f"saywell{FORMAT}-{sha256(namespace.encode()).hexdigest()[:24]}"


def _id(key: str) -> str:
    """Qdrant takes only numbers and UUIDs, so the key itself goes in the payload."""
    return str(UUID(bytes=sha256(key.encode()).digest()[:16]))


def _key(point: models.Record | models.ScoredPoint) -> str:
    return str((point.payload or {})["key"])


def _checked(vector: Vector, length: int) -> list[float]:
    numbers = list(map(float, vector))
    if len(numbers) != length or not isfinite(sum(numbers)):
        raise InvalidInputError(f"Each vector in this namespace must be {length} finite numbers.")
    return numbers


def _batches(items: Iterable[str]) -> Iterator[list[str]]:
    different = list(dict.fromkeys(items))
    return (different[start : start + BATCH] for start in range(0, len(different), BATCH))
