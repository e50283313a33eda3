"""The dumps of format 1 are never made again: they stand for the stores that people already have."""

import asyncio
from contextlib import AsyncExitStack
from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from saywell import StoreError
from saywell import records as r
from saywell_plugins.stores import schema
from tests.plugins.stores.helpers import saying, start, store_at

AT = datetime(2027, 1, 2, 9, 30, tzinfo=UTC)
CUSTOMER = r.Customer(id="zoë", name="Zoë", locale="fr", metadata={"crm": 7})
INFO = r.SessionInfo(id="s", agent_id="ada", customer_id="zoë", created_at=AT, title="Parcel", mode="staff")
EVENTS = [
    r.Message(offset=0, created_at=AT, source="customer", text="Où est 4471 ?", idempotency_key="k"),
    r.Flagged(offset=1, created_at=AT, message_offset=0, categories=("spam",)),
    r.ToolStarted(offset=2, created_at=AT, name="find", arguments={"id": 4471}, idempotency_key="t"),
    r.ToolFinished(offset=3, created_at=AT, name="find", data=[1], fields={"eta": "Friday"}),
    r.Fragment(offset=4, created_at=AT, text="Due Friday.", turn_id="t1"),
    r.ModeChanged(offset=5, created_at=AT, mode="staff"),
    r.Status(offset=6, created_at=AT, outcome="handed_off"),
]
STATE = r.SessionState(
    info=INFO,
    customer=CUSTOMER,
    variables={"plan": "gold"},
    working_set=("parcels",),
    said=("welcome",),
    summary=r.Summary("A late parcel.", 2),
    awaiting_reply=True,
    events=tuple(EVENTS[2:]),
    next_offset=7,
)
RESPONSE = r.CannedResponse(id="due", template="Due {{ eta }}.", signals=("when",), valid_from=AT.date())
ARCHIVE = r.CatalogueArchive("c1", (RESPONSE,), (r.RuleOutline("parcels", "Look it up", ("due",)),))
VIOLATION = r.Violation("fact", "no source", "at noon")
RECORDS = [
    r.TurnReport(
        turn_id="t2", session_id="s", agent_id="ada", started_at=AT, inserted=[r.Insertion("", "due", "v1")]
    ),
    r.TurnReport(
        turn_id="t1",
        session_id="s",
        agent_id="ada",
        catalogue_version="c1",
        started_at=AT,
        outcome="handed_off",
        rules=[r.RuleFate(id="parcels", matched=True, reason="model")],
        shortlists=[
            r.Shortlist(
                reader="writer",
                circumstances=r.Circumstances(today=AT.date(), fields=frozenset({"eta"})),
                limit=10,
                ranked=True,
                shown=(r.Shown(id="due", version="v1", text="Due Friday.", tier="rule", score=0.5),),
                runners_up=(("late", 0.25),),
            )
        ],
        fields=[r.FieldValue("eta", "Friday", "find")],
        calls=[r.ModelCall(route="react", provider="compatible", started=0.5, usage=r.Usage(input_tokens=9))],
        tools=[r.ToolRun(name="find", arguments={"id": 4471}, status="succeeded", started=1.0)],
        drafts=[r.Draft(text="Due at noon.", violations=(VIOLATION,))],
        overrides=[r.PromptOverride("task", "formal", None)],
    ),
]
USAGE = r.UsageTotal(
    agent_id="ada", route="react", model="m", calls=2, usage=r.Usage(input_tokens=9), cost=0.5
)


async def test_format_1_opens_whole(url, sql):
    sql(Path(__file__).with_name(f"format_1.{url.partition(':')[0]}.sql").read_text(encoding="utf-8"))
    async with store_at(url) as store:
        assert await store.unanswered() == await store.list_sessions(customer_id="zoë") == [INFO]
        assert await store.claim("s") == STATE
        assert await store.read("s") == EVENTS
        assert await store.find_records(response_id="due", version="v1") == RECORDS
        assert await store.get_catalogue("c1") == ARCHIVE
        assert await store.get_usage(since=date(2027, 1, 2)) == [USAGE]
        assert (await store.write("s", saying("More")))[0].offset == 7
        await start(store, "new")
        assert await store.erase_customer("zoë") == ["s"]


async def test_later_migrations_run_once_and_in_order_when_workers_start_together(url, sql, monkeypatch):
    async with store_at(url) as store:
        await start(store)
    later = ["CREATE TABLE later (n INTEGER)", "INSERT INTO later VALUES (1)"]
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, *later])
    async with AsyncExitStack() as stack:
        stores = await asyncio.gather(*(stack.enter_async_context(store_at(url)) for _ in range(3)))
        assert await stores[0].get_session("s")
    assert sql("SELECT n FROM later") == [(1,)]

    monkeypatch.undo()
    with pytest.raises(StoreError, match=r"in format \d+, .* upgrade Saywell"):
        await store_at(url).__aenter__()


async def test_a_migration_that_fails_changes_nothing(url, monkeypatch):
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, "SELECT 1", "SELECT * FROM nowhere"])
    with pytest.raises(StoreError, match="nowhere"):
        await store_at(url).__aenter__()
    monkeypatch.undo()
    async with store_at(url) as store:
        await start(store)
