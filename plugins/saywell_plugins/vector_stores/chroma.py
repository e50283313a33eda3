"""Vectors in Chroma, embedded or on a server: a collection for each namespace."""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from secrets import token_hex
from typing import Any, Self, TypeVar
from urllib.parse import quote, unquote

import chromadb
import numpy as np
from chromadb.config import Settings
from chromadb.errors import ChromaError, InvalidArgumentError
from filelock import FileLock, Timeout

from saywell import InvalidInputError, SaywellError, StoreError
from saywell.contracts import Vector
from saywell.records import digest
from saywell_plugins.vector_stores import ChromaSettings
from saywell_plugins.vector_stores.arrays import as_rows

T = TypeVar("T")

FORMAT = 1
DEADLINE = 60.0
"""Seconds for a search or a batch. Chroma's client would wait for ever."""
BATCH = 2000
_INDEX: Any = {"hnsw": {"space": "cosine", "ef_search": 200}}


class ChromaStore:
    def __init__(self, settings: ChromaSettings, folder: Path | None) -> None:
        self._settings, self._folder = settings, folder
        self._is_ephemeral = not (settings.url or folder)
        # Clients in memory all share their collections, so each of those stores takes names of its own.
        self._prefix = f"saywell{FORMAT}-{token_hex(8) if self._is_ephemeral else 'vectors'}"
        self._collections: dict[str, Any] = {}
        self._closing = ExitStack()
        self._client: Any = None

    async def __aenter__(self) -> Self:
        await self._off_loop(self._open)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._off_loop(self._closing.close)

    async def upsert(self, namespace: str, vectors: Mapping[str, Vector]) -> None:
        def write(keys: list[str]) -> None:
            rows = as_rows(vectors[key] for key in keys)
            self._collection(namespace).upsert(_ids(keys), embeddings=rows)

        for keys in _batches(vectors):
            await self._off_loop(write, keys)

    async def get(self, namespace: str, keys: Sequence[str]) -> Mapping[str, Vector]:
        def read(keys: list[str]) -> Iterable[tuple[str, Vector]]:
            found = self._collection(namespace).get(_ids(keys), include=["embeddings"])
            return zip(map(_key, found["ids"]), np.asarray(found["embeddings"], np.float32), strict=True)

        return {key: vector for some in _batches(keys) for key, vector in await self._off_loop(read, some)}

    async def delete(self, namespace: str, keys: Sequence[str]) -> None:
        for some in _batches(keys):
            await self._off_loop(lambda keys: self._collection(namespace).delete(_ids(keys)), some)

    async def search(
        self, namespace: str, vector: Vector, limit: int, among: frozenset[str] | None = None
    ) -> Sequence[tuple[str, float]]:
        query = as_rows([vector])

        def nearest(count: int, ids: list[str] | None = None) -> list[tuple[str, float]]:
            found = self._collection(namespace).query(query, ids=ids, n_results=count, include=["distances"])
            pairs = zip(found["ids"][0], found["distances"][0], strict=True)
            return [(_key(id), 1 - distance) for id, distance in pairs]

        def search() -> list[tuple[str, float]]:
            if among is None:
                return nearest(limit)
            # Chroma's filters are slow, and enough of the nearest are usually eligible anyway.
            for count in (limit * 2, limit * 16):
                hits = [hit for hit in nearest(count) if hit[0] in among]
                if len(hits) >= min(limit, len(among)):
                    return hits[:limit]
            # A query fails on an id that is not there.
            present = (self._collection(namespace).get(_ids(keys), include=[]) for keys in _batches(among))
            hits = [hit for found in present if found["ids"] for hit in nearest(limit, found["ids"])]
            return sorted(hits, key=lambda hit: -hit[1])[:limit]

        return await self._off_loop(search) if limit > 0 else []

    def _open(self) -> None:
        settings = self._settings
        options: dict[str, Any] = {
            "settings": Settings(anonymized_telemetry=False),
            "tenant": settings.tenant,
            "database": settings.database,
        }
        with ExitStack() as closing:
            if settings.url:
                self._client = chromadb.HttpClient(settings.url, headers=dict(settings.headers), **options)
            elif self._folder:
                closing.enter_context(_sole_use(self._folder))
                self._client = chromadb.PersistentClient(self._folder, **options)
            else:
                self._client = chromadb.EphemeralClient(**options)
            closing.callback(self._client.close)
            self._closing = closing.pop_all()

    def _collection(self, namespace: str) -> Any:
        if namespace not in self._collections:
            name = f"{self._prefix}-{digest(namespace, length=24)}"
            made = self._client.get_or_create_collection(name, configuration=_INDEX, embedding_function=None)
            if self._collections.setdefault(namespace, made) is made and self._is_ephemeral:
                self._closing.callback(self._client.delete_collection, name)
        return self._collections[namespace]

    async def _off_loop(self, work: Callable[..., T], *arguments: object) -> T:
        try:
            return await asyncio.wait_for(asyncio.to_thread(work, *arguments), DEADLINE)
        except SaywellError:
            raise
        except InvalidArgumentError as error:
            raise InvalidInputError(f"Chroma refused the vectors: {error}.") from None
        except Exception as error:
            # Only Chroma's own messages are sure to hold no address or token.
            cause = error if isinstance(error, ChromaError) else type(error).__name__
            where = (
                "the server in its `url` setting is running" if self._settings.url else "its folder is sound"
            )
            raise StoreError(f"The chroma vector store failed ({cause}): check that {where}.") from None


def _sole_use(folder: Path) -> Any:
    """Embedded Chroma's searches silently miss what another process has written."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        return FileLock(folder / "saywell.lock", timeout=0, thread_local=False, is_singleton=True).acquire()
    except Timeout:
        raise StoreError(
            f"Another process has Chroma open in {folder}: for several workers, start `chroma run` and set "
            "settings={'chroma': {'url': ...}}, or use the exact store."
        ) from None


def _batches(keys: Iterable[str]) -> Iterator[list[str]]:
    different = list(dict.fromkeys(keys))
    return (different[start : start + BATCH] for start in range(0, len(different), BATCH))


def _ids(keys: Iterable[str]) -> list[str]:
    """A key is any text, even none, and an id is not."""
    return [f"k{quote(key)}" for key in keys]


def _key(id: str) -> str:
    return unquote(id[1:])
