import asyncio
import os
import signal
import sys

import pytest

from saywell import ConfigurationError, ConflictError, StoreError
from saywell.contracts import Change
from tests.plugins.stores.helpers import eventually, saying, start, store_at, texts, works
from tests.support.postgres import PASSWORD


async def test_the_short_scheme_works_too(postgres_url):
    async with store_at(postgres_url.replace("postgresql:", "postgres:")) as store:
        assert await store.list_sessions() == []


def test_without_psycopg_the_error_names_the_extra(monkeypatch):
    for name in [name for name in sys.modules if name.startswith("saywell_plugins.stores.postgres")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(ConfigurationError, match=r"saywell\[postgres\]"):
        store_at("postgresql:///saywell")


@pytest.mark.parametrize("password", ["hunter2", "hunter2%zz", "a@hunter2", "a/hunter2", "a/b?hunter2=c"])
async def test_a_wrong_or_badly_written_password_is_not_repeated(password, postgres_url):
    with pytest.raises((StoreError, ConfigurationError), match="password") as caught:
        await store_at(postgres_url.replace(PASSWORD, password)).__aenter__()
    assert "hunter2" not in str(caught.getrepr(style="native")).replace(repr(password), "")


async def test_a_crash_of_the_server_loses_no_write_claim_or_waiting_reader(postgres_server, postgres_url):
    async with store_at(postgres_url) as one, store_at(postgres_url) as other:
        await start(one)
        await one.write("s", saying("before", awaiting_reply=True))
        await one.claim("s")
        reader = asyncio.create_task(other.read("s", 1, wait=60))
        await asyncio.sleep(0.1)
        await asyncio.to_thread(postgres_server.stop, "immediate")
        try:
            with pytest.raises(StoreError, match="check that the server is running") as caught:
                await one.write("s", saying("lost"))
        finally:
            await asyncio.to_thread(postgres_server.start)
        assert PASSWORD not in str(caught.value)
        assert await other.claim("s") is None
        await one.write("s", saying("after", expected_offset=1))
        assert (await asyncio.wait_for(reader, 10))[0].text == "after"
        assert await texts(other) == ["before", "after"]


async def test_a_worker_that_was_cut_off_and_replaced_cannot_finish_its_turn(
    postgres_server, postgres_url, monkeypatch
):
    from saywell_plugins.stores.postgres.presence import Presence

    monkeypatch.setattr(Presence, "_rejoin", lambda self: None)
    async with store_at(f"{postgres_url}&application_name=cut") as cut, store_at(postgres_url) as other:
        await start(cut)
        await cut.claim("s")
        postgres_server.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'cut'"
        )
        await eventually(lambda: other.claim("s"))
        for release in (False, True):
            await other.write("s", Change(release=release))
            with pytest.raises(ConflictError, match="Another worker"):
                await cut.write("s", saying("late", expected_offset=0))
        await cut.claim("s")
        assert await cut.write("s", saying("anew", expected_offset=0))


async def test_after_a_restart_the_others_get_time_to_come_back(postgres_server, postgres_url, monkeypatch):
    from saywell_plugins.stores.postgres import presence

    monkeypatch.setattr(presence, "GRACE", 1.0)
    async with store_at(postgres_url) as slow, store_at(postgres_url) as quick:
        await start(slow)
        await slow.claim("s")
        monkeypatch.setattr(slow._db._presence, "_rejoin", lambda: None)
        await asyncio.to_thread(postgres_server.restart)
        assert await quick.claim("s") is None
        assert await eventually(lambda: quick.claim("s"))


async def test_a_hung_server_hangs_no_caller(postgres_server, postgres_url):
    async with (
        store_at(f"{postgres_url}&application_name=hung", timeout=1, connections=1) as store,
        store_at(postgres_url) as patient,
    ):
        await start(patient)
        await eventually(works(lambda: store.read("s")))
        backends = postgres_server.execute("SELECT pid FROM pg_stat_activity WHERE application_name = 'hung'")
        for (pid,) in backends:
            os.kill(pid, signal.SIGSTOP)
        try:
            with pytest.raises(StoreError, match="no answer in 1 s, so this change may or may not be saved"):
                await store.write("s", saying("stuck"))
            await eventually(works(lambda: store.write("s", saying("on a new connection"))))
        finally:
            for (pid,) in backends:
                os.kill(pid, signal.SIGCONT)
        assert set(await texts(patient)) == {"on a new connection"}


async def test_a_report_of_a_full_disk_is_a_clear_error_until_it_stops(postgres_server, postgres_url):
    full = """
        CREATE FUNCTION no_room() RETURNS trigger AS 'BEGIN RAISE disk_full; END' LANGUAGE plpgsql;
        CREATE TRIGGER no_room BEFORE INSERT ON saywell_events EXECUTE FUNCTION no_room()
    """
    async with store_at(postgres_url) as store:
        await start(store)
        postgres_server.execute(full, postgres_url)
        with pytest.raises(StoreError, match="free some space"):
            await store.write("s", saying("lost"))
        postgres_server.execute("DROP FUNCTION no_room CASCADE", postgres_url)
        await store.write("s", saying("kept"))
        assert await texts(store) == ["kept"]
