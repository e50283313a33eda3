import asyncio
import threading
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import Enum
from typing import Annotated, Literal

import pytest

import saywell as p
from saywell.testing import ScriptedModel, Step, call
from tests.support.agents import ask, ran, recording_tool


class Cabin(Enum):
    ECONOMY = "economy"
    FIRST = "first"


@dataclass
class Passenger:
    name: str
    age: int | None = None


@p.tool
def book(
    context: p.ToolContext,
    day: date,
    passengers: list[Passenger],
    budget: Annotated[Decimal, "In euros."],
    cabin: Cabin = Cabin.ECONOMY,
    meal: Literal["fish", "veg"] | None = None,
    bags: int = 1,
    urgent: bool = False,
):
    """Book a flight.

    Args:
        day: When to fly.
    """
    return {
        "given": repr((day, passengers, budget, cabin, meal, bags)),
        "for": context.customer.name,
        "thread": threading.get_ident(),
    }


GOOD = {"day": "2027-05-01", "passengers": [{"name": "Jo"}], "budget": 99.9}


async def agent_with(open_agent, script, *tools):
    agent = await open_agent(model := ScriptedModel(script))
    await agent.create_policy("Use the tools", tools=tools)
    return agent, model


def test_the_schema_comes_from_the_hints_and_the_docstring():
    properties = book.parameters["properties"]
    assert (book.name, book.description, book.parameters["required"]) == (
        "book",
        "Book a flight.",
        list(GOOD),
    )
    assert properties["day"] == {"type": "string", "format": "date", "description": "When to fly."}
    assert properties["budget"] == {"type": "number", "description": "In euros."}
    assert properties["cabin"] == {"type": "string", "enum": ["economy", "first"]}
    assert properties["passengers"]["items"]["required"] == ["name"]
    assert properties["bags"] == {"type": "integer", "default": 1}
    assert "context" not in properties


def test_a_function_that_cannot_be_described_is_refused():
    def untyped(amount): ...
    def odd(lock: threading.Thread): ...

    for function, message in (
        (untyped, "'amount' needs a type hint"),
        (odd, "cannot supply"),
        (lambda: 0, "name"),
    ):
        with pytest.raises(p.ConfigurationError, match=message):
            p.tool(function)


async def test_two_tools_cannot_share_a_name(open_agent):
    agent, _ = await agent_with(open_agent, [], recording_tool())
    with pytest.raises(p.ConfigurationError, match="Two different tools"):
        await agent.create_policy("Another", tools=[recording_tool()])


async def test_arguments_are_converted_defaults_apply_and_a_sync_tool_stays_off_the_loop(open_server):
    server = await open_server(ScriptedModel([call(book, **GOOD, bags=None), "Booked."]))
    agent = await server.create_agent("Ada", "Help.")
    await agent.create_policy("Book", tools=[book])
    data = (await ask(agent, customer=await server.create_customer("Sam"))).report.tools[0].data
    assert data["given"] == repr(
        (date(2027, 5, 1), [Passenger("Jo")], Decimal("99.9"), Cabin.ECONOMY, None, 1)
    )
    assert data["for"] == "Sam" and data["thread"] != threading.get_ident()


@pytest.mark.parametrize(
    ("step", "told"),
    [
        (call(book), "day: required field missing"),
        (call(book, **GOOD, bags=2.9), "bags: expected a whole number"),
        (call(book, **GOOD, bags=True), "bags: expected a whole number"),
        (call(book, **GOOD, urgent="false"), "urgent: expected true or false"),
        (call(book, **GOOD, meal="beef"), "'fish', 'veg'"),
        (call(book, **GOOD, context="mine"), "extra fields found (context)"),
        (call(book, **GOOD | {"passengers": "Jo"}), "passengers: expected a list"),
        (call(book, **GOOD | {"budget": "NaN"}), "budget: expected a decimal"),
        (call(book, **GOOD | {"day": "1 May"}), "2027-01-31"),
        (Step(calls=(("book", '{"day": '),)), "one JSON object"),
        (Step(calls=(("book", "[" * 50_000),)), "one JSON object"),
        (call("bock"), "did you mean 'book'"),
    ],
)
async def test_bad_arguments_go_back_to_the_model_and_the_tool_does_not_run(open_agent, step, told):
    agent, model = await agent_with(open_agent, [step, "Sorry."], book)
    session = await agent.create_session()
    assert (await session.send("Book")).text == "Sorry."
    (output,) = model.requests[-1].messages[-1].parts
    assert output.failed and told in output.text
    assert "tool_started" not in [event.kind for event in await session.events()]


@pytest.mark.parametrize(
    ("consequential", "sleep", "status"),
    [(False, 0, "failed"), (True, 0, "unknown"), (False, 5, "failed"), (True, 5, "unknown")],
)
async def test_a_tool_that_raises_or_times_out_shows_no_internals(
    open_agent, caplog, consequential, sleep, status
):
    @p.tool(consequential=consequential, timeout=0.05)
    async def pay():
        await asyncio.sleep(sleep)
        raise RuntimeError("password=hunter2")

    agent, model = await agent_with(open_agent, [call(pay), "That didn't work."], pay)
    session = await agent.create_session()
    reply = await session.send("Pay")
    assert (reply.outcome, reply.report.tools[0].status) == ("delivered", status)
    assert model.requests[-1].messages[-1].parts[0].failed
    assert "hunter2" not in model.requests[-1].text + repr(await session.events()) + caplog.text
    assert sleep or "hunter2" in reply.report.tools[0].error


async def test_a_consequential_call_runs_once_a_turn_and_a_look_up_again_after_a_change(open_agent):
    pay, balance = recording_tool("pay", consequential=True), recording_tool("balance")
    script = [
        call(balance),
        call(pay) + call(pay),
        call(balance),
        call(pay, item=""),
        "Paid.",
        call(pay),
        "Again.",
    ]
    agent, model = await agent_with(open_agent, script, pay, balance)
    session = await agent.create_session()
    await session.send("Pay")
    assert (len(ran(pay)), len(ran(balance)), len(model.on("review.tools"))) == (1, 2, 1)
    await session.send("And once more")
    assert len({e.idempotency_key for e in await session.events() if e.kind == "tool_started"}) == 4


async def test_look_ups_run_side_by_side(open_agent):
    both = asyncio.Barrier(2)

    async def meet(item: str):
        await both.wait()

    agent, _ = await agent_with(
        open_agent, [call("meet", item="a") + call("meet", item="b"), "Hi."], p.tool(timeout=2)(meet)
    )
    assert [run.status for run in (await ask(agent)).report.tools] == ["succeeded"] * 2


async def test_a_writer_that_never_stops_calling_tools_gives_up(open_agent):
    tool = recording_tool()
    agent, _ = await agent_with(open_agent, lambda request: call(tool, item=str(len(request.messages))), tool)
    assert ((await ask(agent)).outcome, len(ran(tool))) == ("gave_up", 10)


async def test_a_huge_result_is_left_out_but_the_action_still_counts_as_done(open_agent):
    tool = recording_tool(result=p.ToolResult("x" * 600_000, disclosures=["A notice."]))
    agent, model = await agent_with(open_agent, [call(tool), "Done."], tool)
    reply = await ask(agent)
    assert (reply.text, reply.report.tools[0].status) == ("Done.\n\nA notice.", "succeeded")
    assert len(model.requests[-1].text) < 10_000


async def test_the_same_amount_written_two_ways_is_one_payment(open_agent):
    @p.tool(consequential=True)
    async def pay(amount: Decimal):
        paid.append(amount)

    paid = []
    agent, _ = await agent_with(open_agent, [call(pay, amount="10"), call(pay, amount="10.00"), "Paid."], pay)
    await ask(agent)
    assert paid == [10]


async def test_a_call_whose_outcome_is_unknown_keeps_its_key_even_after_compaction(open_server):
    @p.tool(consequential=True)
    async def pay(context: p.ToolContext):
        keys.append(context.idempotency_key)
        if len(keys) == 1:
            raise ConnectionResetError

    keys = []
    server = await open_server(model := ScriptedModel([call(pay), *["Yes."] * 7, *[call(pay), "Yes."] * 2]))
    agent = await server.create_agent("Ada", "Help.", effort="low")
    await agent.create_policy("Pay", tools=[pay])
    session = await agent.create_session()
    for text in ["Pay", *["word " * 6000] * 6, "Pay", "Pay"]:
        await session.send(text)
        await server.idle()
    assert model.on("compaction") and keys[0] == keys[1] != keys[2]


async def test_one_huge_result_does_not_fill_later_prompts(open_agent):
    tool = recording_tool(result="x" * 400_000)
    agent, model = await agent_with(open_agent, [call(tool), "Done.", "Hello."], tool)
    session = await agent.create_session()
    await session.send("Look")
    await session.send("Hi")
    assert [len(request.text) // 100_000 for request in model.on("react")] == [0, 4, 0]


async def test_slow_sync_tools_do_not_queue_for_threads(open_agent):
    everyone = threading.Barrier(40)

    def wait(item: str):
        everyone.wait(20)

    agent, _ = await agent_with(
        open_agent, lambda r: "Hi." if len(r.messages) > 1 else call("wait", item=""), wait
    )
    replies = await asyncio.gather(*(ask(agent) for _ in range(40)))
    assert {reply.report.tools[0].status for reply in replies} == {"succeeded"}
