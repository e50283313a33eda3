"""What holds on every database, beyond the contract."""

import asyncio
from datetime import UTC, datetime

import pytest
from attrs import evolve

from saywell import InvalidInputError, NotFoundError, StoreError
from saywell.contracts import Change
from saywell.records import CannedResponse, CatalogueArchive, Customer, Message, ToolFinished, TurnReport
from tests.plugins.stores.helpers import saying, start, store_at, texts


@pytest.fixture
async def store(url):
    async with store_at(url) as store:
        await start(store)
        yield store


async def test_a_bad_write_fails_alone_among_others(store):
    circular = {}
    circular["again"] = circular
    changes = [saying("one"), saying("never", metadata=circular), saying("two")]
    outcomes = await asyncio.gather(
        *(store.write("s", change) for change in changes),
        store.write("x", saying("")),
        return_exceptions=True,
    )
    assert [type(outcome) for outcome in outcomes] == [list, InvalidInputError, list, NotFoundError]
    assert sorted(await texts(store)) == ["one", "two"]


async def test_a_write_whose_caller_is_cancelled_still_wakes_readers(store):
    reader = asyncio.create_task(store.read("s", wait=60))
    await asyncio.sleep(0.05)
    writer = asyncio.create_task(store.write("s", saying("hi")))
    await asyncio.sleep(0)
    writer.cancel()
    assert (await asyncio.wait_for(reader, 10))[0].text == "hi"


async def test_input_past_a_limit_is_refused_and_input_at_it_is_kept(store):
    longest = "😀" * 80
    await store.save_customer(Customer(id=longest))
    await store.set_variable(longest, longest, longest, 1)
    assert await store.read("s", 10**30, limit=10**30) == []
    twice = (Message(source="customer", text="", idempotency_key="k"),) * 2
    for refused, why in [
        (start(store, "x" * 801), "too long"),
        (store.read("s", -1), "negative"),
        (store.list_sessions(limit=-1), "negative"),
        (store.save_customer(Customer()), "guest"),
        (store.write("s", Change(events=twice)), "same idempotency key"),
    ]:
        with pytest.raises(InvalidInputError, match=why):
            await refused


async def test_retention_goes_through_more_sessions_than_a_batch(store):
    old = [f"old{n}" for n in range(120)]
    await asyncio.gather(*(start(store, id, created_at=datetime(2000, 1, 1, tzinfo=UTC)) for id in old))
    assert sorted(await store.delete_sessions_idle_since(datetime(2001, 1, 1, tzinfo=UTC))) == sorted(old)
    assert [info.id for info in await store.list_sessions()] == ["s"]


async def test_catalogues_share_their_unchanged_responses(store, sql):
    responses = tuple(CannedResponse(id=f"r{n}", template=f"Text {n}") for n in range(1100))
    first = CatalogueArchive("v1", responses, ())
    second = CatalogueArchive("v2", (evolve(responses[0], note="Edited"), *responses[1:]), ())
    await asyncio.gather(store.save_catalogue(first), store.save_catalogue(second))
    assert [await store.get_catalogue("v1"), await store.get_catalogue("v2")] == [first, second]
    assert sql("SELECT COUNT(*) FROM saywell_responses") == [(1101,)]


async def test_damaged_data_is_the_stores_fault_and_not_the_callers(store, sql):
    await store.write("s", saying("hi"))
    sql("UPDATE saywell_events SET body = substr(body, 1, 9)")
    with pytest.raises(StoreError, match="damaged"):
        await store.read("s")


async def test_closing_ends_waits_and_refuses_calls(url):
    async with store_at(url) as store:
        await start(store)
        reader = asyncio.create_task(store.read("s", wait=60))
        await asyncio.sleep(0.05)
    for call in (reader, store.get_session("s")):
        with pytest.raises(StoreError, match="not open"):
            await asyncio.wait_for(call, 10)


async def test_a_waiting_reader_gets_what_was_stored_whatever_the_writer_does_next(store):
    reader = asyncio.create_task(store.read("s", wait=60))
    await asyncio.sleep(0.05)
    result = {"state": "sent"}
    await store.write("s", Change(events=(ToolFinished(name="find", data=result),)))
    result.clear()
    assert [event.data for event in await asyncio.wait_for(reader, 10)] == [{"state": "sent"}]


async def test_waiting_readers_each_get_their_own_part_of_a_write(store):
    readers = asyncio.gather(store.read("s", limit=2, wait=60), store.read("s", 2, wait=60))
    await asyncio.sleep(0.05)
    await store.write("s", Change(events=tuple(Message(source="customer", text=text) for text in "abcd")))
    assert [[event.text for event in events] for events in await readers] == [["a", "b"], ["c", "d"]]


async def test_a_waiting_reader_gets_nothing_of_a_write_that_was_rolled_back(store):
    reader = asyncio.create_task(store.read("s", wait=60))
    await asyncio.sleep(0.05)
    with pytest.raises(InvalidInputError):
        await store.write(
            "s", saying("never", record=TurnReport(turn_id="x" * 801, session_id="s", agent_id="a"))
        )
    await store.write("s", saying("kept"))
    assert [event.text for event in await asyncio.wait_for(reader, 10)] == ["kept"]
