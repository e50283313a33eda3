"""`kill -9`. The long version is `python -m tests.benchmarks.kills`."""

import pytest

from tests.support.http import Chat, kinds, outcome, until
from tests.support.http_kills import kill_under_traffic
from tests.support.http_worker import Worker


@pytest.mark.parametrize(("store", "workers"), [("sqlite_url", 1), ("postgres_url", 2)])
async def test_kills_at_random_moments_lose_and_repeat_nothing(request, store, workers):
    facts, faults = await kill_under_traffic(request.getfixturevalue(store), workers=workers, kills=3)
    assert not +faults
    assert facts["refunds run"] > 0


async def test_another_worker_ends_the_turn_of_one_killed_in_a_refund(postgres_url):
    async with Worker(postgres_url) as doomed:
        chat = await doomed.api.chat()
        await chat.post("refund stuck")
        await until(lambda: doomed.printed("REFUND"))
        async with Worker(postgres_url) as other:
            chat = Chat(other.api, chat.session)
            assert kinds(await chat.all_events()) == ["message", "tool_started"]
            await doomed.kill()
            assert outcome(await chat.turn_from(1)) == "delivered"
            (finished,) = await other.api.json(chat.events_path, kinds="tool")
    assert finished["data"]["tool_calls"][0]["result"]["status"] == "unknown"
    assert other.printed("MODEL") and not other.printed("REFUND")
