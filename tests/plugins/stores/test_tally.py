"""Usage is held back for a moment, and must be neither lost lightly nor counted twice."""

import asyncio
import sqlite3
from contextlib import closing
from datetime import date

import pytest

from saywell import InvalidInputError, StoreError
from saywell.records import Usage, UsageTotal
from saywell_plugins.stores import tally
from saywell_plugins.stores.sqlite.connection import SqliteConnection
from tests.plugins.stores.helpers import eventually, store_at


async def add(store, model="m"):
    total = UsageTotal(agent_id="a", route="react", model=model, calls=1, usage=Usage())
    await store.add_usage(date.min, [total])


async def calls(store):
    return sum(total.calls for total in await store.get_usage())


async def test_closing_stores_what_is_held_and_then_refuses_more(url):
    async with store_at(url) as store:
        await add(store)
    with pytest.raises(StoreError, match="not open"):
        await add(store)
    async with store_at(url) as store:
        assert await calls(store) == 1


async def test_a_name_past_the_limit_is_refused_at_once_and_costs_no_other_usage(url):
    async with store_at(url) as store:
        await add(store)
        with pytest.raises(InvalidInputError, match="too long"):
            await add(store, "m" * 801)
        assert await calls(store) == 1


async def test_a_write_that_failed_but_was_saved_is_not_counted_again(sqlite_url, monkeypatch):
    perform = SqliteConnection.perform

    def unacknowledged(*arguments, **options):
        perform(*arguments, **options)
        raise StoreError("The connection was lost while committing.")

    async with store_at(sqlite_url) as store:
        await add(store)
        with monkeypatch.context() as patch:
            patch.setattr(SqliteConnection, "perform", unacknowledged)
            with pytest.raises(StoreError):
                await calls(store)
        assert await calls(store) == 1


async def test_usage_that_met_a_locked_database_is_stored_later_unasked(
    path, sqlite_url, monkeypatch, caplog
):
    monkeypatch.setattr(tally, "SECONDS_HELD", 0.01)
    monkeypatch.setattr(tally, "SECONDS_TO_RETRY", 0.01)
    async with store_at(sqlite_url) as store, store_at(sqlite_url) as other:
        await store._db.change(lambda db: db.run("PRAGMA busy_timeout = 0"))
        with closing(sqlite3.connect(path)) as theirs:
            theirs.execute("BEGIN IMMEDIATE")
            await add(store)
            await eventually(lambda: asyncio.sleep(0, "another program" in caplog.text))
        assert await eventually(lambda: calls(other)) == 1
