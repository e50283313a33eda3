"""Whole turns through each provider's real SDK."""

import pytest

import saywell as p
from tests.plugins.providers.talking import FALLBACK, say
from tests.support.wire import FAULTS, Answer, Call

PASS = {"violations": [], "corrected_reasoning": ""}
REJECT = {
    "violations": [{"kind": "policy", "rule": "no promises", "quote": "I guarantee it"}],
    "corrected_reasoning": "Give the day without a promise.",
}


@pytest.fixture
def looked_up():
    return []


@pytest.fixture
def start(wire, provider, open_agent, looked_up):
    @p.tool
    async def find_parcel(parcel_id: str) -> dict:
        """Where a parcel is."""
        looked_up.append(parcel_id)
        return {"due": "Friday"}

    async def start(model=None, **options):
        agent = await open_agent(model or wire.config(provider), fallback=FALLBACK, **options)
        await agent.create_policy("Look a parcel up first", tools=[find_parcel], matcher=p.MATCH_ALWAYS)
        return await agent.create_session()

    yield start
    assert wire.rejections == []


def answered(wire):
    return [request for request in wire.requests if not request.warming]


async def test_a_tool_call_and_a_rejected_draft_keep_the_reasoning_valid(wire, start, looked_up, streamed):
    drafts = iter(
        [
            Answer("Let me look.", calls=[Call("find_parcel", {"parcel_id": "7"})], reasoning="Look it up."),
            Answer("Friday, I guarantee it.", reasoning="Reassure them."),
            "It's due on Friday.",
            "You're welcome.",
        ]
    )
    verdicts = iter([PASS, REJECT, PASS, PASS])
    wire.answer = lambda request: next(verdicts if request.schema else drafts)
    session = await start(message_review=True)

    reply = await say(session, "Where is parcel 7?", streamed)
    assert (reply.messages, looked_up) == (("Let me look.", "It's due on Friday."), ["7"])
    retry = answered(wire)[-2]
    assert retry.reasoning == ["Look it up."]
    assert "Friday" in retry.tool_outputs[0] and "without a promise" in retry.text

    assert (await say(session, "Thanks", streamed)).text == "You're welcome."
    later = answered(wire)[-2]
    assert "It's due on Friday." in later.text and "guarantee it" not in later.text


async def test_a_reviewer_that_rejects_everything_gets_the_fallback_sent(wire, start, streamed):
    wire.answer = lambda request: REJECT if request.schema else "Soon, I guarantee it."
    reply = await say(await start(message_review=True), "Where is my parcel?", streamed)
    assert (reply.outcome, reply.text) == ("gave_up", FALLBACK)


@pytest.mark.parametrize("fault", FAULTS)
async def test_a_lasting_fault_ends_in_the_fallback(wire, provider, start, looked_up, streamed, fault):
    call = Call("find_parcel", {"parcel_id": "7"})
    wire.answer = lambda _: Answer("Your refund of", calls=[call], fault=fault)
    session = await start(wire.config(provider, retries=0, timeout=0.1 if fault == "stall" else 60))
    reply = await say(session, "Where is parcel 7?", streamed)
    assert (reply.outcome, reply.text, looked_up) == ("failed", FALLBACK, [])


@pytest.mark.parametrize("fault", ["cut", "dropped", "truncation"])
async def test_a_stream_that_breaks_off_after_a_sentence_is_not_a_complete_reply(
    wire, provider, start, fault
):
    wire.script("Hello.")
    wire.answer = lambda _: Answer("I can help with that. The fee is waived if", fault=fault)
    session = await start(wire.config(provider, retries=0))
    await say(session, "Hello", streamed=True)
    reply = await say(session, "Is there a fee?", streamed=True)
    assert (reply.outcome, reply.text) == ("failed", f"I can help with that.\n\n{FALLBACK}")


@pytest.mark.parametrize("fault", ["cut", "truncation", "garbage"])
async def test_a_verdict_that_did_not_arrive_whole_is_no_pass(wire, provider, start, fault):
    wire.answer = lambda request: Answer(PASS, fault=fault) if request.schema else "It is on its way."
    session = await start(wire.config(provider, retries=0), message_review=True)
    assert (await session.send("Where is my parcel?")).text == FALLBACK


async def test_a_passing_fault_is_retried(wire, start, streamed):
    at_once = {"Retry-After": "0"}
    wire.script(Answer(fault=429, headers=at_once), Answer(fault=500, headers=at_once), "It is on its way.")
    assert (await say(await start(), "Where is my parcel?", streamed)).text == "It is on its way."


async def test_an_unknown_model_is_named_with_its_route(wire, provider, start):
    wire.script(Answer(fault=404))
    reply = await (await start(wire.config(f"{provider}:retired"))).send("Hello")
    assert "route react" in reply.error and "has the model 'retired'" in reply.error


async def test_another_provider_takes_over_after_a_tool_has_run(wire, provider, start, looked_up):
    call = Call("find_parcel", {"parcel_id": "7"})
    wire.script(Answer(calls=[call], reasoning="Look it up."), Answer(fault=500), "It's due on Friday.")
    other = wire.config("openai" if provider == "anthropic" else "anthropic")
    reply = await (await start(wire.config(provider, retries=0, fallback=other))).send("Where is parcel 7?")
    assert (reply.text, looked_up) == ("It's due on Friday.", ["7"])
    assert answered(wire)[-1].path != answered(wire)[0].path


async def test_moderation_stops_a_message_and_a_draft(wire, open_agent):
    config = wire.config("openai")
    agent = await open_agent(config, server={"models": {"moderation.*": config}})
    wire.script("That is harassment.", "It is on its way.")
    wire.answer = lambda _: "How can I help?"
    session = await agent.create_session()
    assert (await session.send("Where is my parcel?")).text == "It is on its way."
    await session.send("I will use violence")
    await session.send("Sorry")
    assert {r.path for r in wire.requests if "will use violence" in r.text} == {"/v1/moderations"}


async def test_routed_embeddings_rank_the_responses(wire, open_agent):
    agent = await open_agent(server={"models": {"embedding.*": wire.config("compatible:words")}})
    for n in range(12):
        await agent.create_canned_response(f"Branch {n} opens at nine.")
    wanted = await agent.create_canned_response("Your parcel is on its way.")
    assert (await agent.shortlist("where is my parcel"))[0].id == wanted.id
    assert {request.body["model"] for request in wire.requests} == {"words"}
