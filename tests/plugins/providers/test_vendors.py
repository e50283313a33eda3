"""Models, reasoning and caching at OpenAI and Anthropic."""

import subprocess
import sys
from collections.abc import Iterator

import pytest
from attrs import evolve
from pydantic import TypeAdapter

from saywell.records import Effort, Route, Text, UserMessage
from tests.plugins.providers.asking import QUESTION, VERDICT, WITH_TOOLS, after_tools, ask
from tests.support.wire import Answer, Call

CACHEABLE = evolve(
    QUESTION,
    messages=(UserMessage((*(Text(f"part {n}", ends_prefix=True) for n in range(5)), Text("tail"))),),
)


def depth(body):
    return (body.get("reasoning") or body.get("output_config") or {}).get("effort")


def marked(value, marker):
    """The texts of the blocks that carry a marker."""
    if isinstance(value, dict):
        return [value["text"]] if marker in value else marked(list(value.values()), marker)
    return [text for item in value for text in marked(item, marker)] if isinstance(value, list) else []


@pytest.mark.parametrize(
    ("route", "effort", "at_openai", "at_anthropic"),
    [
        (Route.REACT, Effort.MIN, ("gpt-6-luna", "none"), ("claude-haiku-5-5", "low")),
        (Route.REACT, Effort.LOW, ("gpt-6-luna", "low"), ("claude-haiku-5-5", "low")),
        (Route.REACT, Effort.MEDIUM, ("gpt-6.2-sol", "low"), ("claude-sonnet-5-6", "low")),
        (Route.REVIEW_MESSAGE, Effort.HIGH, ("gpt-6.2-sol", "medium"), ("claude-sonnet-5-6", "medium")),
        (Route.REVIEW_TOOLS, Effort.MAX, ("gpt-6.3-astra", "high"), ("claude-opus-5-6", "high")),
        (Route.RANK, Effort.MEDIUM, ("gpt-6-luna", "none"), ("claude-haiku-5-5", "low")),
        (Route.COMPACTION, Effort.MAX, ("gpt-6-luna", "medium"), ("claude-haiku-5-5", "medium")),
    ],
)
async def test_route_and_effort_choose_the_model(wire, open_model, route, effort, at_openai, at_anthropic):
    wire.script("Hello.", "Hello.")
    for provider in ("openai", "anthropic"):
        await ask(await open_model(wire.config(provider)), evolve(QUESTION, route=route, effort=effort))
    assert [(r.body["model"], depth(r.body)) for r in wire.requests] == [at_openai, at_anthropic]


@pytest.mark.parametrize(
    ("model", "least", "most"),
    [
        ("openai:gpt-4.1-mini", None, None),
        ("openai:gpt-5", "low", "high"),
        ("openai:gpt-5.3-chat-latest", None, None),
        ("openai:gpt-5.4-mini", "none", "high"),
        ("openai:gpt-6-astra", "low", "high"),
        ("openai:o4-mini", "low", "high"),
        ("openai:our-deployment", None, None),
        ("anthropic:claude-haiku-4-5-20251001", None, None),
        ("anthropic:claude-sonnet-4-20250514", None, None),
        ("anthropic:claude-sonnet-4-6", "low", "high"),
        ("anthropic:claude-fable-5", "low", "high"),
        ("compatible:gpt-6-luna", None, None),
    ],
)
async def test_a_named_model_is_sent_only_what_it_accepts(wire, open_model, model, least, most):
    wire.answer = lambda _: "Hello."
    opened = await open_model(wire.config(model))
    for effort in Effort:
        await ask(opened, evolve(CACHEABLE, effort=effort))
    assert {request.body["model"] for request in wire.requests} == {model.partition(":")[2]}
    assert (depth(wire.requests[0].body), depth(wire.requests[-1].body)) == (least, most)


@pytest.mark.parametrize(
    ("model", "reasoning", "sent"),
    [
        ("openai", "xhigh", {"reasoning": {"effort": "xhigh"}}),
        ("compatible", "none", {"reasoning_effort": "none"}),
        ("anthropic", "max", {"thinking": {"type": "adaptive"}, "output_config": {"effort": "max"}}),
        ("anthropic", "none", {"thinking": {"type": "disabled"}}),
        ("anthropic:claude-haiku-4-5", "2000", {"thinking": {"type": "enabled", "budget_tokens": 2000}}),
    ],
)
async def test_reasoning_overrides_effort(wire, open_model, model, reasoning, sent):
    wire.script("Hello.")
    await ask(await open_model(wire.config(model, reasoning=reasoning)))
    assert wire.requests[0].body.items() >= sent.items()


async def test_openai_stores_nothing_and_caches_only_the_prefix(wire, open_model):
    wire.script("Hello.", "Hello.")
    model = await open_model(wire.config("openai"))
    await ask(model, CACHEABLE)
    await ask(model, QUESTION)
    body, other = (request.body for request in wire.requests)
    assert body["store"] is False
    assert marked(body, "prompt_cache_breakpoint") == [QUESTION.system, *(f"part {n}" for n in range(5))]
    assert body["prompt_cache_options"] == {"mode": "explicit"}
    assert body["prompt_cache_key"] == other["prompt_cache_key"]


@pytest.mark.parametrize(
    ("provider", "options"), [("anthropic", {}), ("compatible", {"cache_control": True})]
)
async def test_cache_control_is_on_the_system_and_the_last_three_ends(wire, open_model, provider, options):
    wire.script("Hello.")
    await ask(await open_model(wire.config(provider, options=options)), CACHEABLE)
    assert set(marked(wire.requests[0].body, "cache_control")) == {
        QUESTION.system,
        "part 2",
        "part 3",
        "part 4",
    }


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
async def test_warming_sends_what_the_turn_will_and_gets_no_answer(wire, open_model, provider):
    wire.script("Hello.")
    model = await open_model(wire.config(provider))
    warmed = await model.warm(WITH_TOOLS)
    await ask(model, WITH_TOOLS)
    warming, turn = wire.requests
    assert warming.warming and not turn.warming
    assert warmed.text == "" and warmed.usage.cache_write_tokens > 0
    assert len([name for name in turn.body if turn.body[name] != warming.body[name]]) == 1


@pytest.mark.parametrize("model", ["openai:gpt-5.4", "anthropic:another-makers"])
async def test_a_model_that_cannot_be_warmed_is_not_called(wire, open_model, model):
    assert await (await open_model(wire.config(model))).warm(QUESTION) is None
    assert wire.requests == []


async def test_separate_blocks_of_text_become_paragraphs(wire, open_model):
    starts = [
        {"type": "content_block_start", "index": n, "content_block": {"type": "text", "text": text}}
        for n, text in enumerate(["One.", "", "Two."])
    ]
    end = [{"type": "message_delta", "delta": {"stop_reason": "end_turn"}}, {"type": "message_stop"}]
    wire.script(Answer(raw=starts + end))
    assert (await ask(await open_model(wire.config("anthropic")), streamed=True)).text == "One.\n\nTwo."


def exhaust(value):
    """Pydantic checks an iterable's items only as they are read."""
    if isinstance(value, dict | list | Iterator):
        for item in value.values() if isinstance(value, dict) else value:
            exhaust(item)


async def test_requests_fit_the_sdks_own_types(wire, open_model, provider):
    from anthropic.types.message_create_params import MessageCreateParamsStreaming
    from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming
    from openai.types.responses.response_create_params import ResponseCreateParamsStreaming

    types = {
        "openai": ResponseCreateParamsStreaming,
        "anthropic": MessageCreateParamsStreaming,
        "compatible": CompletionCreateParamsStreaming,
    }
    wire.script(Answer("Let me look.", calls=[Call("find_parcel")]), {})
    model = await open_model(wire.config(provider, options={"max_output_tokens": 99}))
    request = after_tools(WITH_TOOLS, await ask(model, WITH_TOOLS), Text("More.", ends_prefix=True))
    await ask(model, evolve(request, answer_format=VERDICT), streamed=True)
    adapter = TypeAdapter(types[provider])
    exhaust(adapter.validate_python(wire.requests[-1].body, extra="forbid"))


def test_listing_the_providers_imports_no_sdk():
    code = (
        "import sys, saywell_plugins.providers as p; list(p.saywell_route_models());"
        "sys.exit(bool({'openai', 'anthropic', 'aiohttp', 'httpx2', 'numpy'} & sys.modules.keys()))"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
