import asyncio
import socket
import sqlite3
import subprocess
import sys
import sysconfig
import time
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import pytest

from saywell import ConfigurationError, InvalidInputError, StoreError
from saywell.plugin import Setup
from saywell_plugins import vector_stores
from saywell_plugins.vector_stores import ChromaSettings, exact
from tests.support.shop_faq import FAQ

EAST, NORTH, BETWEEN = [1.0, 0.0], [0.0, 1.0], [0.8, 0.6]


def make(name, folder, settings=None):
    component = next(c for c in vector_stores.saywell_vector_stores() if c.name == name)
    return component.factory(Setup(settings=settings, data_dir=folder, index=None))


def chroma(folder, **settings):
    pytest.importorskip("chromadb")
    return make("chroma", folder, ChromaSettings(**settings))


@pytest.fixture(scope="module")
def chroma_url(tmp_path_factory):
    pytest.importorskip("chromadb")
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    command = [
        Path(sysconfig.get_path("scripts"), "chroma"),
        "run",
        "--host",
        address[0],
        "--port",
        str(address[1]),
    ]
    with subprocess.Popen(
        command, cwd=tmp_path_factory.mktemp("chroma"), stdout=subprocess.DEVNULL
    ) as server:
        for _ in range(600):
            with suppress(OSError), socket.create_connection(address):
                break
            time.sleep(0.1)
        yield "http://{}:{}".format(*address)
        server.kill()


@pytest.fixture(params=["exact", "exact in memory", "chroma", "chroma in memory", "chroma server"])
async def store(request, tmp_path):
    folder = None if "memory" in request.param else tmp_path
    settings = {"url": request.getfixturevalue("chroma_url")} if "server" in request.param else {}
    async with chroma(folder, **settings) if "chroma" in request.param else make("exact", folder) as store:
        yield store


async def keys_near(store, *arguments):
    return [key for key, _ in await store.search(*arguments)]


async def test_the_semantics(store):
    here, there = "any text: é/..", ""
    assert await store.search(here, EAST, 3) == []
    assert await store.get(here, ["a"]) == {}
    await store.upsert(here, {"a": NORTH, "": NORTH, "c d\0": BETWEEN})
    await store.upsert(here, {"a": EAST})
    await store.upsert(here, {})
    await store.upsert(there, {"a": [0.0, 0.0, 1.0]})

    keys, cosines = zip(*await store.search(here, EAST, 9), strict=True)
    assert keys == ("a", "c d\0", "")
    assert cosines == pytest.approx((1, 0.8, 0), abs=1e-5)
    assert await keys_near(store, here, EAST, 1, frozenset({"", "unknown"})) == [""]
    assert await store.search(here, EAST, 1, frozenset()) == []
    assert await store.search(here, EAST, 0) == []
    assert {k: list(v) for k, v in (await store.get(here, ["a", "a", "unknown"])).items()} == {"a": EAST}

    await store.delete(here, ["a", "unknown"])
    await store.delete(here, [])
    assert await keys_near(store, here, EAST, 9) == ["c d\0", ""]
    assert list(await store.get(here, ["a"])) == []
    assert list(await store.get(there, ["a"])) == ["a"]
    for bad in ([1.0, 0.0, 0.0], [float("nan"), 0.0]):
        with pytest.raises(InvalidInputError):
            await store.upsert(here, {"bad": bad})


async def test_filtered_searches_agree_with_arithmetic(store):
    random = np.random.default_rng(0)
    vectors = random.normal(size=(150, 8))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    for part in np.array_split(np.arange(150), 3):
        await store.upsert("many", {str(n): vectors[n] for n in part})
        for share in (0.05, 0.5, 1):
            among = frozenset(str(n) for n in range(150) if random.random() < share)
            order = np.argsort(-vectors[: part[-1] + 1] @ vectors[0])
            expected = [str(n) for n in order if str(n) in among][:5]
            assert await keys_near(store, "many", vectors[0], 5, among) == expected


async def test_a_large_exact_search_misses_nothing():
    random = np.random.default_rng(0)
    vectors = random.normal(size=(9000, 384)) / np.arange(1, 385) ** 0.6  # uneven, as embeddings are
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    async with make("exact", None) as store:
        await store.upsert("n", {str(n): vector for n, vector in enumerate(vectors)})
        for query in vectors[:40]:
            cosines = [cosine for _, cosine in await store.search("n", query, 20)]
            assert cosines == pytest.approx(np.sort(vectors @ query)[::-1][:20], abs=1e-5)
        await store.upsert("n", {"new": -vectors[0]})
        assert await keys_near(store, "n", -vectors[0], 1) == ["new"]


@pytest.mark.parametrize("open_in", [lambda folder: make("exact", folder), chroma], ids=["exact", "chroma"])
async def test_vectors_outlive_the_store_only_in_a_folder(open_in, tmp_path):
    for folder, expected in ((tmp_path / "not yet made", ["a"]), (None, [])):
        async with open_in(folder) as first:
            await first.upsert("n", {"a": EAST})
        async with open_in(folder) as second:
            assert await keys_near(second, "n", EAST, 1) == expected


async def run_elsewhere(name, folder, body):
    script = f"""
import asyncio, pathlib
from saywell.plugin import Setup
from saywell_plugins.vector_stores import ChromaSettings, saywell_vector_stores
async def main():
    (component,) = (c for c in saywell_vector_stores() if c.name == {name!r})
    setup = Setup(settings=ChromaSettings(), data_dir=pathlib.Path({str(folder)!r}), index=None)
    async with component.factory(setup) as store:
        {body}
asyncio.run(main())
"""
    process = await asyncio.create_subprocess_exec(sys.executable, "-c", script, stderr=subprocess.PIPE)
    return (await process.communicate())[1].decode()


async def test_processes_share_the_exact_store(tmp_path):
    writes = "for n in range(30): await store.upsert('n', {'%s' + str(n): [1.0, n]})"
    assert await asyncio.gather(*(run_elsewhere("exact", tmp_path, writes % name) for name in "ab")) == [
        "",
        "",
    ]
    async with make("exact", tmp_path) as store:
        assert len(await store.search("n", EAST, 99)) == 60


async def test_the_exact_store_sees_what_another_writes(tmp_path):
    async with make("exact", tmp_path) as one, make("exact", tmp_path) as other:
        await one.upsert("n", {"a": EAST, "b": NORTH})
        assert await keys_near(other, "n", EAST, 9) == ["a", "b"]
        await one.upsert("n", {"b": EAST, "c": BETWEEN})
        await one.delete("n", ["a"])
        assert list(await other.get("n", ["c"])) == ["c"]
        assert await keys_near(other, "n", EAST, 9) == ["b", "c"]


async def test_a_search_alone_catches_up_too(tmp_path, monkeypatch):
    monkeypatch.setattr(exact, "FRESH_SECONDS", 0)
    async with make("exact", tmp_path) as one, make("exact", tmp_path) as other:
        assert await other.search("n", EAST, 9) == []
        await one.upsert("n", {"a": EAST})
        assert await keys_near(other, "n", EAST, 9) == ["a"]


async def test_a_newer_or_damaged_file_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "vectors.sqlite3")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(StoreError, match="format 99"):
        await make("exact", tmp_path).get("n", ["a"])
    (tmp_path / "vectors.sqlite3").write_text("not a database " * 20)
    with pytest.raises(StoreError, match="delete the file"):
        await make("exact", tmp_path).get("n", ["a"])


async def test_embedded_chroma_refuses_a_second_process(tmp_path):
    async with chroma(tmp_path):
        assert "Another process has Chroma open" in await run_elsewhere("chroma", tmp_path, "pass")


async def test_a_chroma_server_that_is_down_is_named_without_its_secrets():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(StoreError, match="`url` setting") as raised:
            await chroma(None, url=f"http://me:secret@127.0.0.1:{closed.getsockname()[1]}").__aenter__()
    assert "secret" not in str(raised.value)


def test_chroma_without_its_package_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "chromadb", None)
    with pytest.raises(ConfigurationError, match=r"saywell\[chroma\]"):
        make("chroma", None, ChromaSettings())


async def test_a_server_ranks_through_a_chroma_server(open_agent, chroma_url):
    agent = await open_agent(server={"vector_store": "chroma", "settings": {"chroma": {"url": chroma_url}}})
    for faq in FAQ:
        await agent.create_canned_response(faq.answer, id=faq.id, signals=faq.signals[:2])
    assert [item.id for item in await agent.shortlist("When are you open?", limit=1)] == ["hours"]
