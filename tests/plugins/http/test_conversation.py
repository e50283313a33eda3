import asyncio

import pytest

import saywell as p
from saywell.testing import ScriptedModel, call, say
from tests.support.http import kinds, outcome, texts, until
from tests.support.http_shop import SECRET, find_parcel, held


async def test_a_message_gets_a_reply_and_then_ready(serve):
    chat = await (await serve()).chat()
    posted = await chat.post("Hi")
    assert (posted.status_code, posted.json()["offset"], posted.json()["source"]) == (201, 0, "customer")
    reply, ready = await chat.turn_from(1)
    assert reply["data"] == {"message": "Hello.", "participant": {"display_name": "Ada", "id": None}}
    assert ready["data"] == {"status": "ready", "data": {"outcome": "delivered", "stage": "completed"}}
    assert reply["turn_id"] == ready["turn_id"] is not None


async def test_a_repeated_post_is_stored_and_answered_once(serve):
    model = ScriptedModel(["Once."])
    api = await serve(model)
    chat = await api.chat()
    together = await asyncio.gather(*(chat.post("Hi", key="k") for _ in range(5)))
    await chat.turn_from(1)
    later = await chat.post("Hi", key="k")
    await api.server.idle()
    assert len({response.text for response in (*together, later)}) == 1
    assert kinds(await chat.events()) == ["message", "message", "status"]
    assert (await chat.post("Other words", key="k")).status_code == 409


async def test_hidden_events_leave_gaps_and_do_not_end_a_wait(serve):
    gate = asyncio.Event()

    async def reply(request):
        if SECRET not in request.text:
            return call(find_parcel, parcel_id="7")
        await gate.wait()
        return "On its way."

    chat = await (await serve(ScriptedModel(reply))).chat()
    await chat.post("Where is 7?")
    waiting = asyncio.create_task(chat.events(min_offset=1, wait_for_data=20))
    await chat.api.json(chat.events_path, kinds="tool", wait_for_data=20)
    assert await chat.events(min_offset=1, wait_for_data=0.1) == []
    assert not waiting.done()
    gate.set()
    assert [event["offset"] for event in await waiting] == [3, 4]
    assert kinds(await chat.all_events()) == ["message", "tool_started", "tool", "message", "status"]


async def test_events_are_filtered_and_paged(serve):
    chat = await (await serve()).chat()
    turns = [await chat.ask(f"Question {word}") for word in ("a", "b", "c")]
    assert texts(await chat.events(source="customer")) == ["Question a", "Question b", "Question c"]
    assert kinds(await chat.events(kinds="status,custom")) == ["status"] * 3
    assert await chat.events(trace_id=turns[1][0]["turn_id"]) == turns[1]
    assert [event["offset"] for event in await chat.events(min_offset=2, limit=3)] == [2, 3, 4]
    assert "did you mean 'message'" in (await chat.get(kinds="mesage")).text


async def test_a_long_session_is_read_in_bounded_answers(serve):
    api = await serve()
    chat = await api.chat()
    session = await api.server.get_session(chat.id)
    for number in range(130):
        await session.say(f"{number} " + "x" * 20_000)
    await api.patch(chat.path, json={"mode": "auto"})
    pages, offset = [], 0
    while page := await chat.events(min_offset=offset):
        pages.append(page)
        offset = page[-1]["offset"] + 1
    assert len(pages) == 3
    assert [int(text.split()[0]) for page in pages for text in texts(page)] == list(range(130))
    assert kinds(await api.json(chat.events_path, kinds="handoff", min_offset=1)) == ["handoff"]


async def test_fragments_reach_only_those_who_ask(serve):
    chat = await (await serve(ScriptedModel([say("First this. ", "Then that. ", "The end.")]))).chat()
    plain = await chat.ask("Hi", stream=True)
    assert kinds(plain) == ["message", "status"]
    *fragments, message, _ = await chat.events(min_offset=1, fragments=True)
    assert set(kinds(fragments)) == {"fragment"}
    assert message["data"]["message"] == "First this. Then that. The end."
    assert message["data"]["message"].startswith("".join(f["data"]["text"] for f in fragments))


async def test_a_stream_picked_up_again_loses_and_repeats_nothing(serve):
    chat = await (await serve(ScriptedModel([call(find_parcel, parcel_id="7"), "One.", "Two."]))).chat()
    async with chat.stream() as events:
        await chat.post("Where is 7?")
        first = [await anext(events), await anext(events)]
    await chat.ask("And now?")
    async with chat.stream({"Last-Event-ID": str(first[-1]["offset"])}, wait_for_data=0.05) as events:
        rest = [event async for event in events]
    assert first + rest == await chat.events()
    assert len(rest) == 4


async def test_deleting_a_session_ends_its_waits_and_its_token(serve):
    api = await serve()
    chat = await api.chat()
    waiting = asyncio.create_task(chat.get(wait_for_data=20))
    async with chat.stream() as events:
        assert (await api.delete(chat.path)).status_code == 204
        assert [event async for event in events] == []
    refused = [await waiting, await chat.get(), await chat.get(sse=True), await chat.post("Hi")]
    assert [response.status_code for response in refused] == [404] * 4


async def test_staff_take_over_write_and_hand_back(serve):
    model = held("The agent again.")
    api = await serve(model)
    chat = await api.chat()
    await chat.post("I want a person")
    await until(lambda: model.requests)
    assert (await api.patch(chat.path, json={"mode": "manual"})).json()["mode"] == "manual"
    assert outcome(await chat.turn_from(1)) == "handed_off"
    model.gate.set()

    staff = {"source": "human_agent", "message": "Sam here.", "participant": {"display_name": "Sam"}}
    await api.post(chat.events_path, json=staff)
    silent = await chat.ask("Thanks, Sam")
    assert kinds(silent) == ["status"]
    assert (await api.get(chat.path, headers=chat.headers)).json()["mode"] == "manual"

    await api.patch(chat.path, json={"mode": "auto"})
    await chat.turn_from(silent[-1]["offset"] + 1)
    said = [
        (e["data"]["participant"]["display_name"], *texts([e])) for e in await chat.events(kinds="message")
    ]
    assert said == [
        ("Customer", "I want a person"),
        ("Sam", "Sam here."),
        ("Customer", "Thanks, Sam"),
        ("Ada", "The agent again."),
    ]
    assert "Sam here." in model.requests[-1].text


async def test_a_tool_can_ask_for_staff(serve):
    @p.tool
    async def escalate() -> p.ToolResult:
        """Fetch a person."""
        return p.ToolResult(hand_off=True)

    api = await serve(ScriptedModel([call(escalate), "A colleague is coming."]), tools=[escalate])
    chat = await api.chat()
    assert kinds(await chat.ask("Help")) == ["message", "status"]
    assert (await api.json(chat.events_path, kinds="handoff"))[0]["data"] == {"mode": "manual"}
    assert (await api.json(chat.path))["mode"] == "manual"


@pytest.mark.parametrize("text", ["<b>x</b>\n\ndata: {}\r\nid: 99\n\n", "nul \0 and 日本語 😀", "\u2028x"])
async def test_any_text_comes_back_unchanged_in_a_stream(serve, text):
    chat = await (await serve()).chat()
    await chat.ask(text)
    async with chat.stream(wait_for_data=0) as events:
        assert texts([event async for event in events]) == [text, "Hello."]


async def test_a_number_that_json_lacks_does_not_spoil_the_answer(serve):
    @p.tool
    async def weigh() -> dict:
        """Weigh it."""
        return {"kg": float("nan")}

    chat = await (await serve(ScriptedModel([call(weigh), "No idea."]), tools=[weigh])).chat()
    await chat.ask("How heavy?")
    (event,) = await chat.api.json(chat.events_path, kinds="tool")
    assert event["data"]["tool_calls"][0]["result"]["data"] == {"kg": "nan"}


async def test_a_repeated_staff_message_does_not_take_the_session_back(serve):
    api = await serve()
    chat = await api.chat()

    async def as_staff(text):
        body = {"source": "human_agent", "message": text}
        return await api.post(chat.events_path, json=body, headers={"Idempotency-Key": "k"})

    first = await as_staff("All sorted.")
    await api.patch(chat.path, json={"mode": "auto"})
    assert (await as_staff("All sorted.")).json() == first.json()
    assert (await as_staff("Other words")).status_code == 409
    assert (await api.json(chat.path))["mode"] == "auto"
    assert kinds(await chat.all_events()) == ["handoff", "message", "handoff"]
