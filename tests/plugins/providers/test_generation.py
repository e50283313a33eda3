"""What all three providers do alike."""

import json

import pytest
from attrs import evolve

from saywell import ModelError
from saywell.records import AssistantMessage, Completion, Text, ToolCall, Usage, UserMessage
from tests.plugins.providers.asking import QUESTION, VERDICT, WITH_TOOLS, after_tools, ask
from tests.support.wire import PROVIDERS, Answer, Call, WireProcess
from tests.support.wire.script import tokens


async def test_an_answer_comes_with_its_usage_and_without_its_reasoning(wire, open_model, provider, streamed):
    wire.script(Answer("Il arrive vendredi 📦.", reasoning="The customer wants a date."))
    completion = await ask(await open_model(wire.config(provider)), streamed=streamed)
    (request,) = wire.requests
    assert completion.text == "Il arrive vendredi 📦."
    assert completion.model == request.body["model"]
    assert request.body.get("stream", False) is streamed
    assert (request.system, request.turns) == ("Help with deliveries.", [("user", "Where is parcel 7?")])
    read = tokens(request.body)
    assert completion.usage == Usage(
        input_tokens=read,
        cached_tokens=read // 2,
        cache_write_tokens=read // 4,
        output_tokens=5 + 6,
        reasoning_tokens=6,
    )


async def test_text_is_passed_on_piece_by_piece(wire, open_model, provider):
    wire.script("Hello.", "It is due on Friday.")
    model, pieces = await open_model(wire.config(provider)), []
    await ask(model)
    await model.generate(QUESTION, pieces.append)
    assert pieces == ["It ", "is ", "due ", "on ", "Friday."]


async def test_an_error_in_the_listener_is_not_blamed_on_the_server(wire, open_model, provider):
    wire.script("Hello.")
    with pytest.raises(KeyError):
        await (await open_model(wire.config(provider))).generate(QUESTION, {}.__getitem__)


async def test_tools_are_called_and_reasoning_is_replayed_at_every_step(wire, open_model, provider, streamed):
    wire.script(
        Answer(
            "Let me look.", calls=[Call("find_parcel", {"id": "7"}), Call("find_parcel")], reasoning="One."
        ),
        Answer(calls=[Call("find_parcel", {"id": "8"})], reasoning="Two, then more."),
        "Friday.",
    )
    model = await open_model(wire.config(provider))
    first = await ask(model, WITH_TOOLS, streamed)
    assert first.text == "Let me look."
    assert [(c.name, json.loads(c.arguments)) for c in first.tool_calls] == [
        ("find_parcel", {"id": "7"}),
        ("find_parcel", {}),
    ]
    request = after_tools(WITH_TOOLS, first, Text("A new example.", ends_prefix=True))
    request = after_tools(request, await ask(model, request, streamed))
    assert (await ask(model, request, streamed)).text == "Friday."
    last = wire.requests[-1]
    assert last.tools == ["find_parcel"]
    assert last.reasoning == ["One.", "Two, then more."]
    assert "Let me look.\n\nresult 0\n\nresult 1\n\nA new example." in last.text


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
async def test_the_loopback_server_refuses_reasoning_whose_prefix_changed(wire, open_model, provider):
    wire.script(Answer(calls=[Call("find_parcel")], reasoning="Look it up."))
    model = await open_model(wire.config(provider))
    request = after_tools(WITH_TOOLS, await ask(model, WITH_TOOLS))
    with pytest.raises(ModelError, match="prefix has changed"):
        await ask(model, evolve(request, system="Help with returns."))


@pytest.mark.parametrize("fallback", PROVIDERS)
async def test_a_fallback_is_given_the_calls_but_not_the_reasoning(wire, open_model, provider, fallback):
    wire.script(Answer("Let me look.", calls=[Call("find_parcel")], reasoning="Look it up."), "Friday.")
    first = await ask(await open_model(wire.config(provider)), WITH_TOOLS)
    await ask(await open_model(wire.config(fallback)), after_tools(WITH_TOOLS, first))
    assert wire.requests[-1].reasoning == []
    assert wire.requests[-1].text.endswith("Let me look.\n\nresult 0")


@pytest.mark.parametrize("arguments", ['{"id": ', "[1]"])
async def test_another_servers_odd_call_can_be_sent_on(wire, open_model, provider, arguments):
    wire.script("Sorry.")
    odd = Completion(
        text=" ", model="x", tool_calls=(ToolCall("functions.find:0", "find_parcel", arguments),)
    )
    assert (await ask(await open_model(wire.config(provider)), after_tools(WITH_TOOLS, odd))).text == "Sorry."


async def test_earlier_turns_keep_their_roles(wire, open_model, provider):
    wire.script("You're welcome.")
    messages = (*QUESTION.messages, AssistantMessage("Friday."), UserMessage((Text("Thanks"),)))
    await ask(await open_model(wire.config(provider)), evolve(QUESTION, messages=messages))
    assert wire.requests[0].turns == [
        ("user", "Where is parcel 7?"),
        ("assistant", "Friday."),
        ("user", "Thanks"),
    ]


async def test_a_structured_answer_is_asked_for_by_schema(wire, open_model, provider, streamed):
    wire.script({"passed": True, "score": 3})
    model = await open_model(wire.config(provider))
    completion = await ask(model, evolve(QUESTION, answer_format=VERDICT), streamed)
    assert json.loads(completion.text) == {"passed": True, "score": 3}
    assert wire.requests[0].schema["required"] == ["passed", "score"]


async def test_options_reach_the_server(wire, open_model, provider):
    wire.script("Hello.")
    options = {
        "max_output_tokens": 99,
        "extra_body": {"tool_choice": "x"},
        "extra_headers": {"X-Team": "care"},
    }
    await ask(await open_model(wire.config(provider, options=options)))
    (request,) = wire.requests
    assert request.body["max_output_tokens" if provider == "openai" else "max_tokens"] == 99
    assert (request.body["tool_choice"], request.headers["x-team"]) == ("x", "care")


async def test_extra_body_is_merged_into_objects(wire, open_model):
    wire.script({})
    model = await open_model(wire.config("openai", options={"extra_body": {"text": {"verbosity": "low"}}}))
    await ask(model, evolve(QUESTION, answer_format=VERDICT))
    assert wire.requests[0].body["text"].keys() == {"format", "verbosity"}


async def test_a_servers_models_share_a_connection(wire, open_model, provider, streamed):
    wire.script("One.", "Two.", "Three.")
    writer, reviewer = await open_model(wire.config(provider)), await open_model(wire.config(provider))
    for model in (writer, reviewer, writer):
        await ask(model, streamed=streamed)
    assert len({request.connection for request in wire.requests}) == 1


def echo(request):
    return request.turns[-1][1].upper()


async def test_the_loopback_server_runs_in_another_process(open_model):
    with WireProcess("tests.plugins.providers.test_generation:echo") as wire:
        assert (await ask(await open_model(wire.config("openai")))).text == "WHERE IS PARCEL 7?"
        assert [request.system for request in wire.take_requests()] == ["Help with deliveries."]


async def test_half_an_emoji_in_the_instructions_does_not_fail_the_call(wire, open_model, provider):
    wire.script("Hello.")
    model = await open_model(wire.config(provider))
    assert (await ask(model, evolve(QUESTION, system="Be kind \ud83d"))).text == "Hello."
