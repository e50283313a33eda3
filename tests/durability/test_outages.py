"""Each ends in a clear status, and the server recovers by itself."""

import asyncio
import resource
import signal
import sys

import httpx
import pytest

import saywell as p
from tests.support.http import Chat, outcome, served, texts, until
from tests.support.http_worker import Worker
from tests.support.wire import Answer, Wire


async def test_a_database_crash_is_503_and_then_the_reply_comes(postgres_server, postgres_url):
    async with Worker(postgres_url) as first, Worker(postgres_url) as second:
        chat = await first.api.chat()
        elsewhere = Chat(second.api, chat.session)
        await chat.post("refund one")
        await until(lambda: first.printed("REFUND") or second.printed("REFUND"))
        await asyncio.to_thread(postgres_server.stop, "immediate")
        try:
            refused = await elsewhere.post("note two", key="two")
            assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
            assert "PostgreSQL" not in refused.text
            assert "PostgreSQL" in (await first.api.get("/sessions")).text

            async def is_unhealthy():
                return not await first.api.is_healthy()

            await until(is_unhealthy)
        finally:
            await asyncio.to_thread(postgres_server.start)
        await until(first.api.is_healthy)
        reply = await elsewhere.turn_from(1)
        assert outcome(reply) == "delivered"
        (finished,) = await first.api.json(chat.events_path, kinds="tool")
        assert finished["data"]["tool_calls"][0]["result"]["status"] == "succeeded"
        assert "up to two" in texts(await elsewhere.ask("note two", key="two"))[0]
    assert len(first.printed("REFUND") + second.printed("REFUND")) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit another process's files")
async def test_a_full_disk_is_503_and_then_the_reply_comes(sqlite_url):
    async with Worker(sqlite_url) as worker:
        chat = await worker.api.chat()
        await chat.post("slow one")
        await until(lambda: worker.printed("MODEL"))
        room = resource.prlimit(worker.process.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
        worker.let_go()

        assert (await chat.post("note two", key="two")).status_code == 503
        assert "free space" in (await worker.api.post("/sessions", json={"agent_id": "ada"})).text
        assert await chat.events(min_offset=1, wait_for_data=0.6) == []

        resource.prlimit(worker.process.pid, resource.RLIMIT_FSIZE, room)
        assert "up to one" in texts(await chat.turn_from(1))[0]
        assert "up to two" in texts(await chat.ask("note two", key="two"))[0]
    assert worker.printed("MODEL") == ["one", "two"]


@pytest.mark.parametrize("fault", [500, "stall", "hang-up"])
async def test_a_provider_outage_ends_in_the_fallback_and_then_passes(open_server, fault):
    with Wire(lambda _: Answer(fault=fault, message="cluster-seven is down")) as wire:
        server = await open_server(
            wire.config("compatible", retries=0, timeout=1 if fault == "stall" else 30)
        )
        await server.create_agent("Ada", "Help.", effort="low", fallback="Please try again soon.")
        async with served(server) as api:
            chat = await api.chat()
            events = await chat.ask("Hello?")
            assert (texts(events), outcome(events)) == (["Please try again soon."], "failed")
            assert "cluster-seven" not in str(events)
            assert "react" in (await api.json(f"/turns/{events[0]['turn_id']}"))["error"]

            wire.answer = lambda _: "I am back."
            # On a busy machine a good answer too may outlast the stall's short timeout.
            later = [texts(await chat.ask("Hello?")) for _ in range(5 if fault == "stall" else 1)]
            assert ["I am back."] in later


async def has_stopped_listening(worker):
    try:
        _, writer = await asyncio.open_connection("127.0.0.1", worker.port)
    except ConnectionError:
        return True
    writer.close()
    return False


async def test_sigterm_lets_a_turn_finish_and_reach_those_who_wait(sqlite_url):
    async with Worker(sqlite_url) as worker:
        chat, idle = await worker.api.chat(), await worker.api.chat()
        async with chat.stream() as events, idle.stream(wait_for_data=60) as nothing:
            await chat.post("slow one")
            await until(lambda: worker.printed("MODEL"))
            worker.process.send_signal(signal.SIGTERM)
            await until(lambda: has_stopped_listening(worker))
            worker.let_go()
            assert outcome([event async for event in events]) == "delivered"
            assert [event async for event in nothing] == []
        with pytest.raises(httpx.TransportError):
            await chat.post("note two")
        assert await worker.ended() == 0
    assert not any("Traceback" in line for line in worker.lines)
    async with p.Server(models={"*": "catalogue"}, store=sqlite_url) as server:
        assert await server.usage(), "the turn was not finalized"
