import asyncio
import gc
import threading
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from saywell.contracts import MessageReviewer
from saywell.records import CannedResponse, Customer, Disclosure, Example, Passage, Rule, Term, Violation
from saywell_plugins.grounding import evidence
from saywell_plugins.grounding.reviewer import Grounding
from tests.plugins.grounding.cases import REVIEWER, agent, case, customer, flagged, tool

FEE = "The fee is $47."


async def test_a_finding_names_the_kind_and_quotes_the_value():
    verdict = await REVIEWER.review(case("Pay $47 by May 4, yes, $47, at 9 Elm Street."), None)
    assert isinstance(REVIEWER, MessageReviewer) and REVIEWER.role == "screen"
    assert verdict.violations == (
        Violation("fact", "amount with no source", "$47"),
        Violation("fact", "date with no source", "May 4"),
        Violation("fact", "address number with no source", "9"),
    )
    assert '"$47", "May 4", "9"' in verdict.corrected_reasoning


@pytest.mark.parametrize("event", [customer(FEE), agent(FEE), tool(FEE), tool("done", fee=47)])
async def test_the_conversation_is_a_source(event):
    assert await flagged(FEE, event) == []


@pytest.mark.parametrize(
    "source",
    [
        {"instructions": FEE},
        {"context": {"summary": FEE}},
        {"context": {"variables": {"fee": 47}}},
        {"context": {"customer": Customer(name="Agent 47")}},
        {"fields": {"fee": Decimal(47), "due": date(2027, 1, 1)}},
        {"retrieved": ([{"title": "Fees", "text": FEE}],)},
        {"variable_notes": {"tier": FEE}},
        {"rules": (Rule(id="r", content=FEE),)},
        {"standing_rules": (Rule(id="r", content=FEE),)},
        {"terms": (Term(name="Fee", description=FEE),)},
        {"standing_terms": (Term(name="Fee", description=FEE),)},
        {"examples": (Example(text=FEE),)},
        {"examples": (Example(text="There is a fee.", response=CannedResponse(template="", note=FEE)),)},
        {"disclosures": (Disclosure(example=Example(text=FEE)),)},
    ],
)
async def test_all_that_the_writer_saw_is_a_source(source):
    assert await flagged("It is $47, not $48.", **source) == ["$48"]


async def test_text_cut_in_the_middle_of_an_emoji_is_still_read():
    assert await flagged(FEE, tool("Forty-seven dollars \ud83d")) == []


async def test_a_number_too_large_for_a_float_is_still_read():
    assert await flagged(FEE, tool({"amount": 10**400, "currency": "usd"})) == ["$47"]


async def test_today_is_a_source():
    assert await flagged("Today is Wednesday, March 3, 2027, not March 2.") == ["March 2"]


async def test_tomorrow_counts_from_when_it_was_said():
    now = datetime(2027, 3, 3, 12, tzinfo=UTC)
    history = customer("I fly tomorrow", created_at=now - timedelta(days=2)), customer("hi", created_at=now)
    assert await flagged("You flew on March 2, not March 4.", *history) == ["March 4"]


async def test_inserted_text_is_never_flagged():
    inserted = Passage("Call 555-0100 about the $5", inserted=Example(text="different words"))
    assert await flagged((inserted, Passage(" or the $6."))) == ["$6"]
    assert await flagged((inserted, Passage("0 fee."))) == ["$50"]


async def test_what_was_sent_is_neither_flagged_nor_a_source():
    assert await flagged("Anything else?", sent=FEE) == []
    assert await flagged(" So please pay $47.", sent=FEE) == ["$47"]


@pytest.fixture
def indexed(monkeypatch):
    """The content of each source that gets indexed, with the thread that did it."""
    seen, build = [], evidence.Index

    def watched(content, *rest):
        seen.append((content, threading.current_thread()))
        return build(content, *rest)

    monkeypatch.setattr(evidence, "Index", watched)
    return seen


async def test_a_source_is_indexed_once_and_only_when_a_draft_has_a_value(indexed):
    reviewer = Grounding()
    await reviewer.review(case("Hello!", tool({"fee": 47})), None)
    assert indexed == []
    await reviewer.review(case(FEE, tool({"fee": 47})), None)
    indexed.clear()
    await reviewer.review(case("So $47.", tool({"fee": 47}), customer("Really?")), None)
    assert [content for content, _ in indexed] == ["Really?"]


async def test_a_large_result_is_indexed_off_the_event_loop(indexed):
    rows = [{"id": f"TX{n:05}", "amount": n + 0.25} for n in range(2_000)]
    assert await flagged("TX01500 was $1,500.25. TX00007 was $9.25.", tool(rows)) == ["$9.25"]
    assert threading.current_thread() not in {thread for _, thread in indexed}


async def test_a_large_index_gives_the_garbage_collector_little_to_do():
    reviewer, result = Grounding(), tool([{"id": f"TX{n:05}", "state": "sent"} for n in range(2_000)])
    await reviewer.review(case("TX00007", result), None)
    before = tracked_objects()
    await reviewer.review(case("TX00007", tool(result.data, "another")), None)
    assert tracked_objects() - before < 200


def tracked_objects():
    for _ in range(4):  # each round lets go of one more level of nested tuples
        gc.collect()
    return len(gc.get_objects())


async def test_many_small_sources_are_not_all_read_on_the_event_loop(indexed):
    history = [customer(f"Message {n} of a long talk") for n in range(1_000, 2_000)]
    assert await flagged(FEE, *history) == ["$47"]
    assert sum(thread is threading.current_thread() for _, thread in indexed) < 100


async def test_reading_stops_at_the_nearest_source_that_vouches(indexed):
    history = tool({"fee": 12}), customer("Is it $47?"), agent("One moment.")
    assert (await Grounding().review(case(FEE, *history, instructions="Be brief."), None)).passed
    assert [content for content, _ in indexed] == ["One moment.", "Is it $47?"]


@pytest.mark.parametrize(("limit", "value"), [("_MOST_BYTES", 5_000), ("_MOST_INDEXES", 10)])
async def test_old_indexes_are_forgotten(indexed, monkeypatch, limit, value):
    monkeypatch.setattr(evidence, limit, value)
    reviewer = Grounding()
    for text in ["first", *map(str, range(20)), "first", FEE * 100]:
        verdict = await reviewer.review(case(FEE, customer(text)), None)
    assert verdict.passed
    assert [content for content, _ in indexed].count("first") == 2


WORDS = "00|31|2027|May|ſept|FRİDAY|one| million|pm|th| to | in | days|half past |http://|a.com|Rſ|next "
PIECES = st.sampled_from([*"0129 .,:/-+#$€%@(\n٣²kT", "9" * 40, *WORDS.split("|")])
ODD_TEXT = st.lists(PIECES, max_size=12).map("".join) | st.text(max_size=20)
ODD_DATA = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | ODD_TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["price", "at", "7"]), inner),
    max_leaves=8,
)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(ODD_TEXT, ODD_DATA)
def test_any_draft_gets_a_verdict_and_a_repeated_text_passes(text, data):
    assert all(quote in text for quote in asyncio.run(flagged(text, tool(data))))
    assert asyncio.run(flagged(text, tool(data), customer(text))) == []
