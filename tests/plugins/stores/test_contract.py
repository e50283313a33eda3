import asyncio
import json
from contextlib import suppress
from functools import partial
from inspect import signature

import pytest
from attrs import evolve
from hypothesis import Phase, settings

from saywell import ConflictError, NotFoundError
from saywell.testing import session_stores
from saywell.testing.session_stores import SessionStoreContract
from tests.plugins.stores.helpers import store_at


class TestMemory(SessionStoreContract):
    def make(self, tmp_path):
        return store_at("memory")


class TestSqlite(SessionStoreContract):
    def make(self, tmp_path):
        return store_at(None, tmp_path)


class TestPostgres(SessionStoreContract):
    @pytest.fixture(autouse=True)
    def _server(self, postgres_server):
        self.server = postgres_server

    def make(self, tmp_path):
        return store_at(self.server.new_url(), connections=2)


async def ignores_the_expected_offset(write, folder, session_id, change):
    return await write(session_id, evolve(change, expected_offset=None))


async def keeps_half_of_a_refused_change(write, folder, session_id, change):
    try:
        return await write(session_id, change)
    except ConflictError:
        await write(session_id, evolve(change, expected_offset=None, events=()))
        raise


async def forgets_idempotency_keys(write, folder, session_id, change):
    events = tuple(evolve(event, idempotency_key=None) for event in change.events)
    return await write(session_id, evolve(change, events=events))


async def takes_false_for_none(write, folder, session_id, change):
    return await write(session_id, evolve(change, awaiting_reply=change.awaiting_reply or None))


async def strips_nul(write, folder, session_id, change):
    return await write(session_id, evolve(change, title=change.title.replace("\0", "")))


async def ignores_removals(write, folder, session_id, change):
    kept = {key: value for key, value in change.metadata.items() if value is not None}
    return await write(session_id, evolve(change, metadata=kept))


async def merges_outside_the_transaction(write, folder, session_id, change):
    seen = (await write.__self__.get_session(session_id)).metadata
    return await write(
        session_id, evolve(change, metadata=dict.fromkeys("abcdefgh") | seen | change.metadata)
    )


async def keeps_a_log(write, folder, session_id, change):
    (folder / "log").write_text(json.dumps(change.title))
    return await write(session_id, change)


async def sleeps_through_the_wait(read, folder, *args, wait=0, **kwargs):
    await asyncio.sleep(wait)
    return await read(*args, **kwargs)


async def reads_unknown_sessions_as_empty(read, folder, *args, **kwargs):
    with suppress(NotFoundError):
        return await read(*args, **kwargs)
    return []


async def lists_oldest_first(list_sessions, folder, **filters):
    return (await list_sessions(**filters))[::-1]


async def ignores_the_version(find_records, folder, version=None, **filters):
    return await find_records(**filters)


async def loses_costs(add_usage, folder, day, totals):
    await add_usage(day, [evolve(total, cost=None) for total in totals])


@pytest.mark.parametrize(
    ("method", "fault", "caught_by"),
    [
        ("write", ignores_the_expected_offset, "concurrent_writes"),
        ("write", keeps_half_of_a_refused_change, "a_conflicting_write"),
        ("write", forgets_idempotency_keys, "a_repeated_key"),
        ("write", takes_false_for_none, "agrees_with"),
        ("write", takes_false_for_none, "none_keeps"),
        ("write", strips_nul, "every_kind_of_event"),
        ("write", ignores_removals, "metadata_is_merged"),
        ("write", merges_outside_the_transaction, "metadata_that_is_changed_concurrently"),
        ("write", keeps_a_log, "erasing"),
        ("read", sleeps_through_the_wait, "a_waiting_reader_is_woken_by_its_event"),
        ("read", sleeps_through_the_wait, "a_waiting_reader_is_woken_by_a_deletion"),
        ("read", reads_unknown_sessions_as_empty, "what_is_unknown"),
        ("list_sessions", lists_oldest_first, "agrees_with"),
        ("find_records", ignores_the_version, "records_are_found"),
        ("add_usage", loses_costs, "usage_adds_up"),
    ],
)
def test_the_suite_fails_a_broken_store(method, fault, caught_by, tmp_path, monkeypatch):
    class Broken(SessionStoreContract):
        def make(self, tmp_path):
            store = store_at("memory")
            sound = getattr(store, method)
            setattr(store, method, lambda *args, **kwargs: fault(sound, tmp_path, *args, **kwargs))
            return store

    monkeypatch.setattr(session_stores, "_PATIENCE", 0.3)
    monkeypatch.setattr(
        session_stores, "settings", partial(settings, phases=[Phase.generate])
    )  # no shrinking
    suite = Broken()
    [test] = [getattr(suite, name) for name in dir(suite) if name.startswith(f"test_{caught_by}")]
    with session_stores._prepared(suite.make(tmp_path)) as store:
        fixtures = {"store": store, "tmp_path": tmp_path}
        with pytest.raises(AssertionError):
            test(*(fixtures[name] for name in signature(test).parameters))
