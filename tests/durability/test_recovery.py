"""Faults at chosen moments, with two servers on one store in this process."""

import asyncio

import pytest

import saywell as p
from saywell.records import ModeChanged, Status, ToolFinished
from saywell.testing import ScriptedModel, call
from saywell.turn import journal
from saywell_plugins.stores.sqlite.connection import SqliteConnection
from saywell_plugins.stores.store import SqlStore
from tests.support.http import until


@pytest.fixture
def worker(open_server, sqlite_url):
    async def start(model, tools=(), **options):
        server = await open_server(model, store=sqlite_url)
        agent = await server.create_agent("Ada", "Help.", effort="low", **options)
        await agent.create_policy("Use the tools", tools=list(tools))
        return server, agent

    return start


@pytest.fixture
def outage(monkeypatch):
    """While `outage.refuses(change)` is true, writes fail. Afterwards, if `outage.commits`."""

    class Outage:
        refuses = staticmethod(lambda change: False)
        commits = False

    async def write(store, session_id, change, real=SqlStore.write):
        if not Outage.refuses(change):
            return await real(store, session_id, change)
        if Outage.commits:
            await real(store, session_id, change)
        raise p.StoreError("The store is down.")

    monkeypatch.setattr(SqlStore, "write", write)
    monkeypatch.setattr(journal, "RETRY_PAUSE", 0.001)
    return Outage


def times(count, condition):
    left = iter(range(count))
    return lambda change: condition(change) and next(left, None) is not None


def ends_turn(change):
    return any(isinstance(event, Status) for event in change.events)


async def outcomes(session):
    return [event.outcome for event in await session.events() if isinstance(event, Status)]


@pytest.mark.parametrize("commits", [False, True])
async def test_a_short_outage_only_delays_the_reply(worker, outage, commits):
    gave_up = []

    async def on_giving_up(giving_up):
        gave_up.append(giving_up)

    _, agent = await worker(ScriptedModel(["Friday."]), on_giving_up=on_giving_up)
    session = await agent.create_session()
    outage.refuses, outage.commits = times(1 if commits else 3, ends_turn), commits
    assert (await session.send("When?")).text == "Friday."
    assert (await outcomes(session), gave_up) == (["delivered"], [])


async def test_a_long_outage_costs_no_model_calls_and_the_turn_is_taken_up_after(worker, outage, monkeypatch):
    monkeypatch.setattr(journal, "PATIENCE", 0.02)
    gave_up = []

    async def on_giving_up(giving_up):
        gave_up.append(giving_up)

    def reply(request):
        outage.refuses = lambda _: is_down
        return "Friday."

    is_down, model = True, ScriptedModel(reply)
    server, agent = await worker(model, on_giving_up=on_giving_up)
    session = await agent.create_session()
    with pytest.raises(p.StoreError):
        await session.send("When?")
    paid_for = len(model.requests)
    for _ in range(3):
        await server.resume()
        await server.idle()
    assert (len(model.requests), gave_up) == (paid_for, [])

    is_down = False
    await server.resume()
    await server.idle()
    assert await outcomes(session) == ["delivered"]


async def test_a_hand_back_that_was_stored_is_answered_whatever_fails_next(worker, outage):
    server, agent = await worker(ScriptedModel(["Back again."]))
    session = await agent.create_session()
    await session.take_over()
    await session.send("Anyone there?")
    outage.refuses = lambda change: ModeChanged in map(type, change.events)
    outage.commits = True
    with pytest.raises(p.StoreError):
        await session.hand_back()
    await server.resume()
    await server.idle()
    assert await outcomes(session) == ["handed_off", "delivered"]


async def test_a_hand_back_after_the_last_word_of_staff_starts_no_turn(worker):
    model = ScriptedModel()
    server, agent = await worker(model)
    session = await agent.create_session()
    await session.say("All sorted.")
    await session.hand_back()
    await server.idle()
    await server.resume()
    assert (server.turns_in_flight, model.requests, await outcomes(session)) == (0, [], [])


async def test_a_reply_stays_dropped_if_staff_answered_and_left_while_it_was_written(worker):
    gate = asyncio.Event()

    async def reply(request):
        await gate.wait()
        return "Too late."

    model = ScriptedModel(reply)
    (answering, agent), (other, _) = await worker(model), await worker(model)
    session = await agent.create_session()
    await session.post("Help")
    await until(lambda: model.requests)
    at_the_desk = await other.get_session(session.id)
    await at_the_desk.say("All sorted.")
    await at_the_desk.hand_back()
    gate.set()
    await answering.idle()
    assert await outcomes(session) == ["handed_off"]


async def test_a_late_result_from_a_worker_taken_for_dead_is_no_part_of_the_next_turn(worker, monkeypatch):
    started, gate = asyncio.Event(), asyncio.Event()

    @p.tool(consequential=True)
    async def refund() -> p.ToolResult:
        """Refund the order."""
        started.set()
        await gate.wait()
        return p.ToolResult(data="done", canned_response_fields={"amount": 12})

    cut_off, agent = await worker(ScriptedModel([call(refund)]), [refund])
    model = ScriptedModel(["I am checking.", "It went through."])
    successor, _ = await worker(model, [refund])
    session = await agent.create_session()
    await session.post("Refund me")
    await started.wait()
    with monkeypatch.context() as patch:
        patch.setattr(SqliteConnection, "_is_alive", lambda *_: False)
        await successor.resume()
        await successor.idle()
    gate.set()
    await cut_off.idle()

    events = await session.events()
    assert [event.status for event in events if isinstance(event, ToolFinished)] == ["unknown", "succeeded"]
    reply = await (await successor.get_session(session.id)).send("Any news?")
    assert reply.report.turn_id != events[-1].turn_id
    assert "amount" not in [field.name for field in reply.report.fields]
    assert "done" in model.requests[-1].text


async def test_a_result_that_was_stored_despite_an_error_is_not_stored_twice(worker, outage):
    @p.tool(consequential=True)
    async def refund() -> str:
        """Refund the order."""
        return "done"

    _, agent = await worker(ScriptedModel([call(refund), "It went through."]), [refund])
    session = await agent.create_session()
    outage.refuses, outage.commits = times(1, lambda change: ToolFinished in map(type, change.events)), True
    assert (await session.send("Refund me")).text == "It went through."
    assert [e.status for e in await session.events() if isinstance(e, ToolFinished)] == ["succeeded"]
