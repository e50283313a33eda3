"""The ways in which real Chat Completions servers differ."""

import json

import pytest
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st

from saywell import UnusableAnswerError
from saywell_plugins.providers.thoughts import ThoughtFilter
from tests.plugins.providers.asking import QUESTION, VERDICT, WITH_TOOLS, after_tools, ask
from tests.support.wire import Answer, Call


@pytest.fixture
async def model(wire, open_model):
    return await open_model(wire.config("compatible"))


def chunks(*deltas):
    return Answer(
        raw=[*({"choices": [{"delta": d}]} for d in deltas), {"choices": [{"finish_reason": "stop"}]}]
    )


def call(arguments, **more):
    return {"tool_calls": [{"function": {"name": "find_parcel", "arguments": arguments}, **more}]}


@pytest.mark.parametrize("key", [None, "our-own-key"])
@pytest.mark.parametrize("kind", ["generation", "embedding"])
async def test_nothing_meant_for_openai_is_sent(wire, open_model, monkeypatch, key, kind):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: private\nAuthorization: Bearer private")
    wire.script("Hello.")
    model = await open_model(wire.config("compatible", api_key=key), kind)
    await (ask(model) if kind == "generation" else model.embed(["Hello"]))
    headers = wire.requests[0].headers
    assert "private" not in str(headers)
    assert headers.get("authorization") == (key and f"Bearer {key}")


async def test_content_is_plain_text_with_no_cache_marker(wire, model):
    wire.script("Hello.")
    await ask(model)
    assert wire.requests[0].body == {
        "model": "local",
        "messages": [
            {"role": "system", "content": "Help with deliveries."},
            {"role": "user", "content": "Where is parcel 7?"},
        ],
    }


@pytest.mark.parametrize("given_id", ["", "call_0"])
async def test_missing_and_repeated_call_ids_are_replaced(wire, model, streamed, given_id):
    twice = Answer(calls=[Call("find_parcel", {"id": n}, given_id) for n in "78"])
    wire.script(twice, twice, "Friday.")
    first = await ask(model, WITH_TOOLS, streamed)
    request = after_tools(WITH_TOOLS, first)
    second = await ask(model, request, streamed)
    assert len({call.id for call in first.tool_calls + second.tool_calls} - {""}) == 4
    assert (await ask(model, after_tools(request, second), streamed)).text == "Friday."


@pytest.mark.parametrize(
    "deltas",
    [
        [call('{"id": "7"}'), call('{"id": "8"}')],
        [call('{"id": "7"}', index=0, id="a"), call('{"id": "8"}', index=0, id="b")],
        [call({"id": "7"}, index=0), call({"id": "8"}, index=1)],
        [call('{"id"', index=0), call('{"id": "8"}', index=1), call(': "7"}', index=0)],
    ],
    ids=["no index", "one index", "objects", "name repeated"],
)
async def test_streamed_calls_are_told_apart(wire, model, deltas):
    wire.script(chunks(*deltas))
    calls = (await ask(model, WITH_TOOLS, streamed=True)).tool_calls
    assert [(c.name, json.loads(c.arguments)["id"]) for c in calls] == [("find_parcel", n) for n in "78"]


async def test_signed_reasoning_goes_back_whole(wire, model):
    def detail(**fields):
        return {"type": "reasoning.text", "index": 0, **fields}

    signed = {"google": {"thought_signature": "abc"}}
    parts = [detail(text="Look "), detail(text="it up."), detail(text="", signature="xyz")]
    wire.script(
        chunks(*({"reasoning_details": [p]} for p in parts), call("{}", extra_content=signed)), "Friday."
    )
    await ask(model, after_tools(WITH_TOOLS, await ask(model, WITH_TOOLS, streamed=True)))
    replayed = wire.requests[-1].body["messages"][2]
    assert replayed["reasoning_details"] == [detail(text="Look it up.", signature="xyz")]
    assert replayed["tool_calls"][0]["extra_content"] == signed


async def test_reasoning_in_fields_or_parts_is_not_text(wire, model):
    parts = [{"type": "thinking", "thinking": "secret"}, {"type": "text", "text": "Friday."}]
    wire.script(chunks({"reasoning": "secret"}, {"content": parts}))
    assert (await ask(model, streamed=True)).text == "Friday."


@pytest.mark.parametrize(
    "written",
    [
        "<think>A secret. Or two.</think>\n\nFriday.",
        "[THINK]Secret.[/THINK]Friday.",
        "A secret. </think> Friday.",
    ],
)
async def test_thinking_in_the_text_never_comes_out(wire, model, streamed, written):
    wire.script(written, written)
    assert [(await ask(model, streamed=streamed)).text for _ in range(2)] == ["Friday.", "Friday."]


async def test_a_stream_that_turns_out_to_be_thought_is_no_answer(wire, model):
    wire.script("Hello.", "A secret. </think> Friday.")
    await ask(model)
    with pytest.raises(UnusableAnswerError):
        await ask(model, streamed=True)


async def test_a_tag_quoted_in_a_structured_answer_is_left_alone(wire, model):
    verdict = '{"quote": "</think>{passed: true}"}'
    wire.script(verdict, "<think>Hmm.</think>{}")
    request = evolve(QUESTION, answer_format=VERDICT)
    assert [(await ask(model, request)).text for _ in range(2)] == [verdict, "{}"]


@settings(derandomize=True, deadline=None)
@given(st.text("ab <[/thinkTHINK"), st.text("ab <[/thinkTHINK"), st.integers(1, 12))
def test_tags_are_found_however_the_text_is_split(thought, answer, size):
    text, thoughts = f"<think>{thought}</think>{answer}", ThoughtFilter()
    streamed = "".join(thoughts.add(text[n : n + size]) for n in range(0, len(text), size))
    assert thoughts.finish() == answer.lstrip()
    assert answer.lstrip().startswith(streamed) and len(answer.lstrip()) - len(streamed) < len("</thinking>")
