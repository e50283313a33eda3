import asyncio
import random
import re
import sqlite3
import subprocess
from contextlib import closing
from datetime import UTC, datetime

import pytest

from saywell import ConfigurationError, NotFoundError, StoreError
from saywell.contracts import Change
from saywell.records import Customer, Message, Summary
from saywell_plugins.stores import store as sql_store
from saywell_plugins.stores.sqlite import erasure
from tests.plugins.stores.helpers import eventually, other_process, start, store_at, texts, works

LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)


def contents(folder):
    # Read by another process: closing a file here would drop this process's locks on it.
    files = [file for file in folder.rglob("*") if file.is_file()]
    return subprocess.run(["cat", *files], capture_output=True, check=True).stdout


def permissions(folder):
    return {(file.is_dir(), file.stat().st_mode & 0o777) for file in folder.rglob("*")}


@pytest.mark.parametrize(
    ("url", "file"), [(None, "home/sessions.db"), ("sqlite:///a folder/100%.db", "a folder/100%.db")]
)
async def test_files_go_where_the_url_says_and_are_private(url, file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with store_at(url, tmp_path / "home") as store, store_at(url, tmp_path / "home") as other:
        await start(store)
        await store.claim("s")
        assert await other.claim("s") is None
        assert (tmp_path / f"{file}-wal").exists()
        assert permissions(tmp_path) == {(True, 0o700), (False, 0o600)}


async def test_a_file_made_by_hand_becomes_private(path, sqlite_url):
    path.touch(mode=0o644)
    async with store_at(sqlite_url):
        assert permissions(path.parent) == {(True, 0o700), (False, 0o600)}


async def test_memory_writes_no_file_and_shares_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with store_at("memory", tmp_path) as one, store_at("memory", tmp_path) as other:
        await start(one)
        assert not await other.list_sessions()
        assert not permissions(tmp_path)


@pytest.mark.parametrize("url", ["sqlite://a.db", "sqlite:///", "sqlite:///:memory:", "sqlite:///a?mode=ro"])
def test_a_malformed_url_is_refused(url, tmp_path):
    with pytest.raises(ConfigurationError, match=r"sqlite:///relative\.db"):
        store_at(url, tmp_path)


@pytest.mark.parametrize("is_database", [True, False])
async def test_a_file_that_is_not_ours_is_refused_and_left_alone(is_database, path, sqlite_url):
    if is_database:
        with closing(sqlite3.connect(path)) as theirs:
            theirs.execute("CREATE TABLE orders (id)")
    else:
        path.write_text("Dear diary. " * 50)
    before = contents(path.parent), permissions(path.parent)
    with pytest.raises(StoreError, match="choose another path"):
        await store_at(sqlite_url).__aenter__()
    assert (contents(path.parent), permissions(path.parent)) == before


async def test_a_path_that_cannot_be_a_file_is_refused(path):
    path.touch()
    for url in (f"sqlite:///{path.parent}", f"sqlite:///{path}/inner.db"):
        with pytest.raises(StoreError, match="folder"):
            await store_at(url).__aenter__()


async def test_after_a_kill_the_next_start_takes_over_at_once(path, sqlite_url):
    code = "await start(store); await store.claim('s'); await store.write('s', saying('hi'))"
    async with other_process(sqlite_url, code) as process:
        assert await process.stdout.readline() == b"done\n"
    async with store_at(sqlite_url) as store:
        assert (await store.claim("s")).events[0].text == "hi"
    assert not permissions(path.with_name("store.db-workers"))


async def test_a_lock_held_by_another_program_is_a_clear_error_until_it_goes(path, sqlite_url):
    async with store_at(sqlite_url) as patient, store_at(sqlite_url, timeout=0.5) as store:
        await start(patient)
        with closing(sqlite3.connect(path)) as theirs:
            theirs.execute("BEGIN IMMEDIATE")
            with pytest.raises(StoreError, match=r"no answer|another program"):
                await store.claim("s")
            await eventually(works(lambda: store.read("s")))
        await eventually(works(lambda: store.claim("s")))


async def test_a_full_disk_is_a_clear_error_until_there_is_room(sqlite_url):
    async with other_process(sqlite_url, "await write_through_a_full_disk(store)") as process:
        assert b"free space" in await process.stdout.readline()
        assert await process.stdout.readline() == b"done\n"
    async with store_at(sqlite_url) as store:
        assert await texts(store) == ["before", "after"]


@pytest.mark.parametrize("by_age", [False, True])
async def test_erasure_reaches_copies_that_sqlite_left_when_it_moved_rows(by_age, path, sqlite_url):
    chance = random.Random(1)
    ids = [f"{n}" for n in range(600)]

    erased = set(chance.sample(ids, 400))

    def marked(id):
        return f"<{id}>" * chance.randint(2, 60)

    def change(id):
        when = {"created_at": LONG_AGO} if id in erased else {}
        message = Message(source="customer", text=marked(id), **when)
        return Change(events=(message,), summary=Summary(marked(id), 0))

    async with store_at(sqlite_url) as store:
        await asyncio.gather(
            *(store.save_customer(Customer(id=id, name="Kim" if by_age else marked(id))) for id in ids)
        )
        await asyncio.gather(*(start(store, id, customer_id=id) for id in ids))
        changes = [(id, change(id)) for id in ids * 6]
        await asyncio.gather(*(store.write(*change) for change in chance.sample(changes, len(changes))))
        if by_age:
            await store.delete_sessions_idle_since(LONG_AGO)
        else:
            await asyncio.gather(*map(store.erase_customer, erased))
        found = {id.decode() for id in re.findall(rb"<(\d+)><\1>", contents(path.parent))}
    assert found == set(ids) - erased


async def test_retention_rebuilds_once_a_day_at_most(sqlite_url, monkeypatch):
    rebuilds = []
    monkeypatch.setattr(erasure, "demand", rebuilds.append)
    async with store_at(sqlite_url) as store:
        for id in "abc":
            await start(store, id, created_at=LONG_AGO)
            assert await store.delete_sessions_idle_since(LONG_AGO) == [id]
        assert len(rebuilds) == 1
        monkeypatch.setattr(sql_store, "monotonic", lambda: float("inf"))
        for _ in range(2):
            await store.delete_sessions_idle_since(LONG_AGO)
        assert len(rebuilds) == 2


async def test_retention_that_cannot_clear_the_files_warns_and_goes_on(sqlite_url, monkeypatch, caplog):
    def no_room(*_):
        raise StoreError("The disk is full.")

    monkeypatch.setattr(erasure, "scrub", no_room)
    async with store_at(sqlite_url) as store:
        await start(store, created_at=LONG_AGO)
        assert await store.delete_sessions_idle_since(LONG_AGO) == ["s"]
    assert "The disk is full" in caplog.text


@pytest.mark.parametrize("finished_by", ["asking again", "the next start"])
async def test_an_erasure_that_a_reader_held_up_is_reported_and_finished_later(
    finished_by, path, sqlite_url, monkeypatch
):
    async with store_at(sqlite_url) as store:
        await start(store, title="planted-marker")
        with closing(sqlite3.connect(path)) as theirs, monkeypatch.context() as patch:
            theirs.executescript("BEGIN; SELECT * FROM saywell_sessions")
            # Only the waits for that reader are cut short: a flush may be slow on a busy machine.
            patch.setattr(store._db, "_timeout", 0)
            await store._db.change(lambda db: db.run("PRAGMA busy_timeout = 0"))
            with pytest.raises(StoreError, match="another program is reading"):
                await store.delete_session("s")
        assert b"planted-marker" in contents(path.parent)
        if finished_by == "asking again":
            with pytest.raises(NotFoundError):
                await store.delete_session("s")
        else:
            async with store_at(sqlite_url):
                pass
        assert b"planted-marker" not in contents(path.parent)
