"""What a finding does in a whole turn, under default settings."""

from contextlib import asynccontextmanager

import saywell as p
from saywell.testing import ScriptedModel, call, reject

RIGHT, WRONG = "Your balance is $812.40.", "Your balance is $821.40."


@p.tool
async def get_balance() -> dict:
    """The customer's balance."""
    return {"balance": 812.4}


@asynccontextmanager
async def session_with(model, **settings):
    async with p.Server(models={"*": model}, store="memory") as server:
        agent = await server.create_agent(name="Ada", instructions="Help with accounts.", **settings)
        await agent.create_policy(content="Look the balance up", tools=[get_balance], matcher=p.MATCH_ALWAYS)
        yield await agent.create_session()


async def test_a_clean_turn_makes_no_review_call():
    model = ScriptedModel([call(get_balance), RIGHT])
    async with session_with(model) as session:
        reply = await session.send("What do I have?")
    assert reply.text == RIGHT
    assert "grounding" in reply.report.drafts[-1].reviewers
    assert model.on("review.message") == []


async def test_an_invented_amount_is_reviewed_and_written_again():
    model = ScriptedModel([call(get_balance), WRONG, RIGHT], reviews=[reject("Copy it.", kind="fact")])
    async with session_with(model) as session:
        reply = await session.send("What do I have?")
    assert (reply.text, reply.outcome) == (RIGHT, "delivered")
    [review] = model.on("review.message")
    assert "judge only those values" in review.text
    assert [finding.quote for finding in reply.report.drafts[-2].findings] == ["$821.40"]


async def test_a_finding_that_the_model_clears_is_delivered():
    model = ScriptedModel([call(get_balance), "You have about $800."])
    async with session_with(model) as session:
        reply = await session.send("What do I have?")
    assert reply.text == "You have about $800."
    assert len(model.on("review.message")) == 1


async def test_at_min_effort_a_finding_is_only_recorded():
    model = ScriptedModel([call(get_balance), WRONG])
    async with session_with(model, effort=p.Effort.MIN) as session:
        reply = await session.send("What do I have?")
    assert reply.text == WRONG
    assert [finding.quote for finding in reply.report.drafts[-1].findings] == ["$821.40"]
    assert model.on("review.message") == []


async def test_a_stream_is_held_at_the_sentence_with_the_finding():
    model = ScriptedModel(
        [call(get_balance), f"Found it. {WRONG} Anything else?", RIGHT],
        reviews=[reject("Copy it.", kind="fact")],
    )
    async with session_with(model) as session:
        streamed = "".join([piece async for piece in session.stream("What do I have?")])
    assert streamed == f"Found it. {RIGHT}"
