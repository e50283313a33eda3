import asyncio

import pytest

from saywell.testing import VectorStoreContract, installed
from saywell.testing.doubles import PlainVectorStore
from tests.contracts.judging import assert_caught, faulty
from tests.plugins.vector_stores.test_vector_stores import chroma_url  # noqa: F401


class TestExact(VectorStoreContract):
    def make(self, tmp_path):
        return installed("vector_stores", "exact", tmp_path)


class TestExactInMemory(VectorStoreContract):
    def make(self, tmp_path):
        return installed("vector_stores", "exact")


class TestChroma(VectorStoreContract):
    def make(self, tmp_path):
        pytest.importorskip("chromadb")
        return installed("vector_stores", "chroma", tmp_path)


class TestChromaServer(VectorStoreContract):
    @pytest.fixture(autouse=True)
    def _server(self, request):
        self.url = request.getfixturevalue("chroma_url")

    def make(self, tmp_path):
        import chromadb

        chromadb.AdminClient(chromadb.HttpClient(self.url).get_settings()).create_database(tmp_path.name)
        return installed("vector_stores", "chroma", settings={"url": self.url, "database": tmp_path.name})


async def keeps_the_old_vector(upsert, namespace, vectors):
    await upsert(namespace, {**vectors, **await upsert.__self__.get(namespace, list(vectors))})


async def keeps_the_callers_list(upsert, namespace, vectors):
    upsert.__self__._spaces[namespace] |= vectors


async def loses_a_concurrent_write(upsert, namespace, vectors):
    spaces = upsert.__self__._spaces
    before = dict(spaces[namespace])
    await asyncio.sleep(0)
    spaces[namespace] = before | vectors


async def filters_after_searching(search, namespace, vector, limit, among=None):
    return [hit for hit in await search(namespace, vector, limit + 50) if among is None or hit[0] in among][
        :limit
    ]


async def gives_distances(search, *arguments):
    return [(key, 1 - cosine) for key, cosine in await search(*arguments)]


async def invents_what_is_missing(get, namespace, keys):
    return dict.fromkeys(keys, ()) | await get(namespace, keys)


@pytest.mark.parametrize(
    ("method", "fault", "caught_by"),
    [
        ("upsert", keeps_the_old_vector, "an_upsert_replaces"),
        ("upsert", keeps_the_old_vector, "agrees_with"),
        ("upsert", keeps_the_callers_list, "own_copy"),
        ("upsert", loses_a_concurrent_write, "concurrent"),
        (
            "upsert",
            lambda upsert, space, vectors: upsert(space, {k.lower(): v for k, v in vectors.items()}),
            "a_key",
        ),
        ("delete", lambda delete, space, keys: delete(space, keys[:1]), "is_deleted"),
        ("get", invents_what_is_missing, "unknown_namespace"),
        ("search", filters_after_searching, "filter_is_exact"),
        (
            "search",
            lambda search, space, vector, limit, among: search(space, vector, limit, among or None),
            "filter",
        ),
        ("search", gives_distances, "agrees_with"),
    ],
)
def test_a_broken_store_is_caught(method, fault, caught_by, tmp_path):
    assert_caught(VectorStoreContract, faulty(PlainVectorStore, method, fault), caught_by, tmp_path)


def test_a_store_that_mixes_up_namespaces_is_caught(tmp_path):
    class Sanitising:
        def __init__(self):
            self.sound = PlainVectorStore()

        def __getattr__(self, name):
            return lambda space, *rest: getattr(self.sound, name)(space.replace("/", "_"), *rest)

    assert_caught(VectorStoreContract, Sanitising, "namespaces_are_apart", tmp_path, ValueError)
