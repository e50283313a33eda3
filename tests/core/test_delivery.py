import asyncio

import pytest

import saywell as p
from saywell.testing import ScriptedModel, Step, call, reject, say
from saywell.turn.sentences import first_sentence_end
from saywell_plugins.stores.store import SqlStore
from tests.support.agents import recording_tool, streamed


class Gate:
    """Holds whoever calls it until the test lets go."""

    def __init__(self):
        self.reached, self.opened = asyncio.Event(), asyncio.Event()

    async def __call__(self):
        self.reached.set()
        await self.opened.wait()


class Pausing:
    """Streams a start, waits at its gate, then ends as told."""

    def __init__(self, ending):
        self.gate, self.ending, self.requests = Gate(), ending, []

    async def generate(self, request, on_text=None):
        self.requests.append(request)
        if len(self.requests) > 1:
            return await ScriptedModel(["And the rest."]).generate(request, on_text)
        on_text("First sentence. Second")
        await self.gate()
        if isinstance(self.ending, Exception):
            raise self.ending
        on_text(self.ending)
        return await ScriptedModel([f"First sentence. Second{self.ending}"]).generate(request)


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("One. Two", "One."),
        ('He said "go." Then', 'He said "go."'),
        ("A list:\n- one", "A list:"),
        ("はい。そう", "はい。"),
        ("One. ", None),
        ("On Jan. 5 at 3 p.m. on", None),
        ("It is $4.50 now", None),
        ("Ask J. Smith", None),
    ],
)
def test_where_a_sentence_ends(text, first):
    end = first_sentence_end(text)
    assert (end and text[:end]) == first


async def test_sentences_are_stored_and_released_while_the_model_still_writes(open_agent):
    session = await (await open_agent(model := Pausing(" one."))).create_session()
    stream = session.stream("Hi")
    assert await anext(stream) == "First sentence."
    assert [event.kind for event in await session.events()] == ["message", "fragment"]
    model.gate.opened.set()
    assert [piece async for piece in stream] == [" Second one."]
    assert stream.reply.text == "First sentence. Second one."
    assert (await session.events())[-1].status == "ready"


async def test_a_stream_that_is_cut_is_never_a_complete_reply_and_is_not_started_again(open_agent):
    agent = await open_agent(model := Pausing(p.ModelError("cut", transient=True)), fallback="Sorry.")
    model.gate.opened.set()
    pieces, reply = await streamed(await agent.create_session())
    assert (reply.outcome, reply.messages, len(model.requests)) == (
        "failed",
        ("First sentence.", "Sorry."),
        1,
    )
    assert "".join(pieces) == reply.text


async def test_at_a_finding_the_rest_is_held_and_a_retry_goes_on_from_what_was_sent(open_agent):
    script = ["I can help. The fee is $45. Thanks.", "I'll check the fee."]
    agent = await open_agent(model := ScriptedModel(script, reviews=[reject("No source.", kind="fact")]))
    pieces, reply = await streamed(await agent.create_session())
    assert pieces == ["I can help.", " I'll check the fee."] and reply.messages == ("".join(pieces),)
    assert "<draft> The fee is $45. Thanks.</draft>" in model.on("review.message")[0].text
    assert "<sent>I can help.</sent>" in model.on("react")[1].text


async def test_streamed_and_whole_delivery_give_the_same_text(open_agent):
    agent = await open_agent(
        ScriptedModel(lambda _: say("\n Hi", " there.", "\n\n[[sa", "y:fee]] ", "Bye. \n"))
    )
    await agent.create_canned_response("The fee is $5.", id="fee", exact=True)
    pieces, reply = await streamed(await agent.create_session())
    whole = await (await agent.create_session()).send("Hello")
    assert "".join(pieces) == reply.text == whole.text == "Hi there.\n\nThe fee is $5. Bye."


async def test_a_second_message_mid_draft_gets_one_reply_to_both(open_agent):
    async def write(request):
        if "two" not in request.question:
            await gate()
        return f"About {request.question.split()}."

    gate = Gate()
    session = await (await open_agent(ScriptedModel(write))).create_session()
    first = asyncio.create_task(session.send("one"))
    await gate.reached.wait()
    second = await session.send("two")
    assert (await first).text == second.text == "About ['one', 'two']."
    assert [event.kind for event in await session.events()] == ["message", "message", "message", "status"]


async def test_a_burst_of_messages_keeps_its_order_and_is_read_back_once(open_agent, monkeypatch):
    async def claim(store, *arguments, real=SqlStore.claim):
        state = await real(store, *arguments)
        read.extend(state.events)
        return state

    read, texts = [], [f"Line {n}" for n in range(30)]
    monkeypatch.setattr(SqlStore, "claim", claim)
    session = await (await open_agent(ScriptedModel(["One reply."]))).create_session()
    replies = await asyncio.gather(*map(session.send, texts))
    assert {reply.report.question for reply in replies} == {"\n".join(texts)}
    assert [event.text for event in read if event.kind == "message"] == texts


async def test_messages_keep_their_order_while_another_worker_answers(open_server, tmp_path):
    async def write(request):
        await gate()
        return "One reply."

    gate, url = Gate(), f"sqlite:///{tmp_path}/shared.db"
    one, other = [await open_server(ScriptedModel(write), store=url) for _ in range(2)]
    await other.create_agent("Ada", "Help.")
    session = await (await one.create_agent("Ada", "Help.")).create_session()
    first = asyncio.create_task(session.send("one"))
    await gate.reached.wait()
    await asyncio.gather(*map((await other.get_session(session.id)).post, ["two", "three"]))
    gate.opened.set()
    assert (await first).report.question == "one\ntwo\nthree"


async def test_a_second_message_mid_stream_keeps_what_was_sent(open_agent):
    session = await (await open_agent(model := Pausing(" never."))).create_session()
    stream = session.stream("one")
    sent = await anext(stream)
    pieces, reply = await streamed(session, "two")
    assert sent + "".join([piece async for piece in stream]) == "".join(pieces) == reply.text
    assert reply.text == "First sentence. And the rest."
    assert "<sent>First sentence.</sent>" in model.requests[-1].text


async def test_a_second_message_neither_cancels_nor_repeats_a_running_tool(open_agent):
    @p.tool(consequential=True)
    async def refund():
        await gate()
        refunds.append(1)
        return p.ToolResult(
            "refunded", canned_response_fields={"sum": "five"}, disclosures=["It takes a while."]
        )

    gate, refunds = Gate(), []
    agent = await open_agent(model := ScriptedModel([call(refund), call(refund), "[[say:sum]]"]))
    await agent.create_canned_response("You get {{ sum }}.", id="sum", exact=True)
    await agent.create_policy("Refund", tools=[refund])
    session = await agent.create_session()
    await session.post("Refund me")
    await gate.reached.wait()
    await session.post("Quickly please")
    gate.opened.set()
    reply = await session.send("Hello?")
    assert (reply.text, refunds) == ("You get five.\n\nIt takes a while.", [1])
    assert "Quickly please" in model.requests[-1].text
    assert [event.kind for event in await session.events()].count("status") == 1


async def test_a_caller_that_goes_away_leaves_the_turn_to_finish(open_server):
    async def write(request):
        await gate()
        return "Hello."

    gate = Gate()
    server = await open_server(ScriptedModel(write))
    session = await (await server.create_agent("Ada", "Help.")).create_session()
    sending = asyncio.create_task(session.send("Hi"))
    await gate.reached.wait()
    sending.cancel()
    gate.opened.set()
    await server.idle()
    assert (await session.events())[-1].outcome == "delivered"


async def test_a_message_sent_again_with_its_key_gets_the_same_reply(open_agent):
    session = await (await open_agent(ScriptedModel(["One.", "Two."]))).create_session()
    texts = [(await session.send("Hi", idempotency_key=key)).text for key in "aba"]
    assert (texts, len(await session.events())) == (["One.", "Two.", "One."], 6)
    with pytest.raises(p.ConflictError):
        await session.send("Something else", idempotency_key="a")


async def test_staff_take_over_mid_reply_and_the_agent_resumes_knowing_what_they_said(open_agent):
    async def write(request):
        if "<staff>" not in request.text.partition("</customer>")[2]:
            await gate()
        return "The agent again."

    gate = Gate()
    session = await (await open_agent(model := ScriptedModel(write))).create_session()
    dropped = asyncio.create_task(session.send("Help"))
    await gate.reached.wait()
    await session.say("I have waived it.", author="Support")
    for reply in (await dropped, await session.send("Thanks! And my card?")):
        assert (reply.outcome, reply.text) == ("handed_off", "")
    offset = len(await session.events())
    await session.hand_back()
    assert (await session.events(offset + 1, wait=5))[0].text == "The agent again."
    assert "<staff>I have waived it.</staff>" in model.requests[-1].text
    assert model.requests[-1].question == "Thanks! And my card?"


async def test_a_tool_can_ask_for_staff(open_agent):
    tool = recording_tool(result=p.ToolResult("queued", hand_off=True))
    agent = await open_agent(ScriptedModel([call(tool), "A colleague will join."]))
    await agent.create_policy("Escalate", tools=[tool])
    session = await agent.create_session()
    assert [(await session.send("Human")).outcome for _ in range(2)] == ["delivered", "handed_off"]


async def test_a_question_is_still_answered_if_staff_come_and_go_during_its_tool(open_server):
    async def look_up():
        await session.take_over()

    server = await open_server(ScriptedModel([Step("Let me check.") + call("look_up"), "It is on its way."]))
    agent = await server.create_agent("Ada", "Help.")
    await agent.create_policy("Look", tools=[look_up])
    session = await agent.create_session()
    assert (await session.send("Where is it?")).outcome == "handed_off"
    await session.hand_back()
    await server.idle()
    assert (await session.events())[-2].text == "It is on its way."
