import socket
from importlib.metadata import entry_points

import pytest

from saywell import InvalidInputError, Server, StoreError
from saywell.plugin import Setup
from saywell_qdrant import QdrantSettings

EAST, NORTH, BETWEEN = [1.0, 0.0], [0.0, 1.0], [0.8, 0.6]


def qdrant(folder=None, **settings):
    (component,) = entry_points(group="saywell")["qdrant"].load().saywell_vector_stores()
    return component.factory(Setup(settings=QdrantSettings(**settings), data_dir=folder, index=None))


@pytest.fixture(params=["memory", "folder"])
async def store(request, tmp_path):
    async with qdrant(tmp_path if request.param == "folder" else None) as store:
        yield store


async def keys_near(store, *arguments):
    return [key for key, _ in await store.search(*arguments)]


async def test_upserts_replace_filters_are_exact_and_namespaces_are_apart(store):
    assert await store.search("é/n", EAST, 3) == []
    assert await store.get("é/n", ["a"]) == {}
    await store.upsert("é/n", {"a": NORTH, "": NORTH, "c": BETWEEN})
    await store.upsert("é/n", {"a": EAST})
    await store.upsert("other", {"a": [0.0, 0.0, 1.0]})

    assert await store.search("é/n", EAST, 2) == [("a", pytest.approx(1)), ("c", pytest.approx(0.8))]
    assert await keys_near(store, "é/n", EAST, 1, frozenset({"", "unknown"})) == [""]
    assert await store.search("é/n", EAST, 1, frozenset()) == []
    assert await store.get("é/n", ["a", "unknown"]) == {"a": EAST}

    await store.delete("é/n", ["a", "unknown"])
    assert await keys_near(store, "é/n", EAST, 9) == ["c", ""]
    assert list(await store.get("other", ["a"])) == ["a"]
    with pytest.raises(InvalidInputError, match="2 finite numbers"):
        await store.upsert("é/n", {"long": [1.0, 0.0, 0.0]})


async def test_vectors_outlive_the_store(tmp_path):
    async with qdrant(tmp_path) as first:
        await first.upsert("n", {"a": EAST})
    async with qdrant(tmp_path) as second:
        assert await keys_near(second, "n", EAST, 1) == ["a"]


async def test_a_server_that_is_down_stops_start_up():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(StoreError, match="`url` and `api_key`"):
            await qdrant(url=f"http://127.0.0.1:{closed.getsockname()[1]}").__aenter__()


async def test_a_server_takes_it_by_name():
    async with Server(models={"*": "catalogue"}, store="memory", vector_store="qdrant") as server:
        agent = await server.create_agent("Ada", "Answer questions.", approved_only=True)
        await agent.create_canned_response("We open at nine.", exact=True, signals=["opening hours"])
        await agent.create_canned_response("Delivery is free.", exact=True)
        reply = await (await agent.create_session()).send("When do you open?")
    assert reply.text == "We open at nine."
