"""Several workers on one store, in one process and in several."""

import asyncio
from contextlib import AsyncExitStack
from datetime import date

import pytest

from saywell import ConflictError, NotFoundError
from saywell.contracts import Change
from saywell.records import Insertion, Message, TurnReport, Usage, UsageTotal
from tests.plugins.stores.helpers import eventually, other_process, saying, start, store_at, texts


@pytest.fixture
async def pair(url):
    async with store_at(url) as one, store_at(url) as other:
        await start(one)
        await one.write("s", saying("hi", awaiting_reply=True))
        yield one, other


async def test_a_claim_stands_until_its_own_worker_releases_it(pair):
    one, other = pair
    assert await one.claim("s")
    assert await one.claim("s")
    await other.write("s", Change(release=True))
    assert await other.claim("s") is None
    assert (len(await one.unanswered()), len(await other.unanswered())) == (1, 0)
    await one.write("s", Change(release=True))
    assert await other.unanswered()
    assert await other.claim("s")


async def test_only_the_holder_may_write_at_an_offset_but_anyone_may_add_a_message(pair):
    one, other = pair
    await one.claim("s")
    with pytest.raises(ConflictError, match="Another worker"):
        await other.write("s", saying("reply", expected_offset=1))
    await other.write("s", saying("again"))
    assert await texts(one) == ["hi", "again"]


async def test_a_claim_that_is_refused_writes_nothing(pair):
    assert await pair[0].claim("s")
    assert await pair[1].claim("s", 0, Change(events=(Message(source="customer", text="Hi"),))) is None
    assert len(await pair[0].read("s")) == 1


async def test_one_of_two_racing_claims_wins(pair):
    for n in range(20):
        await start(pair[0], f"s{n}")
        states = await asyncio.gather(*(store.claim(f"s{n}") for store in pair))
        assert states.count(None) == 1


async def test_closing_gives_up_claims_at_once(url, pair):
    async with store_at(url) as leaving:
        await leaving.claim("s")
    assert await pair[0].claim("s")


async def test_a_killed_worker_loses_its_claims_and_none_of_its_writes(url, pair):
    store, _ = pair
    code = "await store.claim('s'); [print(len(await store.write('s', saying('x')))) for _ in range(9999)]"
    async with other_process(url, code) as process:
        for _ in range(20):
            await process.stdout.readline()
        assert await store.claim("s") is None
        process.kill()
        acknowledged = 20 + len((await process.stdout.read()).split())
    assert [info.id for info in await eventually(store.unanswered)] == ["s"]
    state = await store.claim("s")
    assert [event.offset for event in state.events] == list(range(state.next_offset))
    assert state.next_offset - 1 in (acknowledged, acknowledged + 1)


async def test_concurrent_writes_from_two_workers_keep_one_order(pair):
    written = await asyncio.gather(*(pair[n % 2].write("s", saying(f"{n}")) for n in range(60)))
    assert sorted((e for (e,) in written), key=lambda e: e.offset) == await pair[0].read("s", 1)


async def test_readers_are_woken_by_another_workers_write_and_deletion(pair):
    one, other = pair
    awkward = "\0\ud800 é'"
    await start(one, awkward)
    for_write, for_deletion = (asyncio.create_task(one.read(id, 1, wait=60)) for id in ("s", awkward))
    await asyncio.sleep(0.1)
    await other.write("s", saying("news"))
    assert (await asyncio.wait_for(for_write, 10))[0].text == "news"
    await other.delete_session(awkward)
    with pytest.raises(NotFoundError):
        await asyncio.wait_for(for_deletion, 10)


async def test_workers_that_start_together_share_one_new_store(url):
    async with AsyncExitStack() as stack:
        stores = await asyncio.gather(*(stack.enter_async_context(store_at(url)) for _ in range(6)))
        await asyncio.gather(*(start(store, f"s{n}") for n, store in enumerate(stores)))
        assert len(await stores[0].list_sessions()) == 6


async def test_every_record_is_indexed_once_whichever_worker_does_it(pair):
    async def record(n):
        report = TurnReport(turn_id=f"{n}", session_id="s", agent_id="a", inserted=[Insertion("", "r", "v")])
        await pair[n % 2].write("s", Change(record=report))

    await asyncio.gather(*map(record, range(250)))
    await record(7)
    found = await asyncio.gather(*(store.find_records(version="v", limit=999) for store in pair))
    assert [(len(records), records[0].turn_id) for records in found] == [(250, "7")] * 2


async def test_usage_from_two_workers_is_all_counted(pair):
    totals = [UsageTotal(agent_id="a", route="react", model=m, calls=1, usage=Usage()) for m in "xy"]
    await asyncio.gather(*(pair[n % 2].add_usage(date.min, totals[:: 1 - n % 2 * 2]) for n in range(20)))
    await pair[1].get_usage()
    assert [total.calls for total in await pair[0].get_usage()] == [20, 20]


async def test_usage_reaches_another_worker_unasked(pair):
    await pair[0].add_usage(
        date.min, [UsageTotal(agent_id="a", route="react", model="m", calls=1, usage=Usage())]
    )
    assert [total.calls for total in await eventually(pair[1].get_usage)] == [1]
