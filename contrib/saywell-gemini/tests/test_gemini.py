import json
from math import hypot

import pytest
from attrs import evolve

import saywell as p
from saywell.records import (
    AnswerFormat,
    AssistantMessage,
    Replay,
    Request,
    Route,
    Text,
    ToolCall,
    ToolOutput,
    Usage,
    UserMessage,
)
from saywell_gemini import Options, saywell_route_models

(PROVIDER,) = saywell_route_models()
SCHEMA = {"type": "object", "properties": {"parcel_id": {"type": "string"}}}
QUESTION = Request(
    route=Route.REACT,
    effort=p.Effort.MEDIUM,
    system="Help with deliveries.",
    messages=(UserMessage((Text("Where is parcel 7?"),)),),
    tools=(p.Tool(name="find_parcel", description="Find it.", parameters=SCHEMA, parse=dict, run=None),),
)

both_ways = pytest.mark.parametrize("streamed", [False, True], ids=["whole", "streamed"])


def find(parcel_id, **more):
    return {"functionCall": {"name": "find_parcel", "args": {"parcel_id": parcel_id}, **more}}


async def ask(config, request=QUESTION, streamed=False):
    pieces = []
    async with PROVIDER.generation(config, Options()) as model:
        completion = await model.generate(request, pieces.append if streamed else None)
    assert "".join(pieces) == (completion.text if streamed else "")
    return completion


def after(said):
    outputs = [ToolOutput(call.id, "result", failed=bool(n)) for n, call in enumerate(said.tool_calls)]
    return evolve(QUESTION, messages=(*QUESTION.messages, said, UserMessage((*outputs, Text("More.")))))


@both_ways
async def test_an_answer_has_its_usage_and_no_thoughts(gemini, streamed):
    gemini.say({"text": "A secret.", "thought": True}, "It's due ", "on Friday.")
    completion = await ask(gemini.config(), streamed=streamed)
    assert completion.text == "It's due on Friday."
    assert completion.usage == Usage(input_tokens=100, cached_tokens=60, output_tokens=10, reasoning_tokens=3)
    assert gemini.requests[0]["systemInstruction"]["parts"] == [{"text": "Help with deliveries."}]


@both_ways
async def test_thought_signatures_go_back_with_the_calls(gemini, streamed):
    gemini.say("Let me look.", find("7", id="a"), find("8"), "")
    gemini.say("Friday.")
    first = await ask(gemini.config(), streamed=streamed)
    assert [json.loads(call.arguments) for call in first.tool_calls] == [{"parcel_id": n} for n in "78"]
    await ask(gemini.config(), after(AssistantMessage(first.text, first.tool_calls, first.replay)))
    _, said, results = gemini.requests[-1]["contents"]
    assert said["parts"][1]["thoughtSignature"] in gemini.signed
    assert [part["functionResponse"]["response"] for part in results["parts"][:2]] == [
        {"output": "result"},
        {"error": "result"},
    ]


async def test_another_models_calls_are_accepted(gemini):
    gemini.say("Friday.")
    said = AssistantMessage("", (ToolCall("x", "find_parcel", "{broken"),), Replay("other", ({"x": 1},)))
    assert (await ask(gemini.config(), after(said))).text == "Friday."


async def test_a_structured_answer_is_asked_for_by_schema(gemini):
    gemini.say('{"parcel_id": "7"}')
    await ask(gemini.config(), evolve(QUESTION, tools=(), answer_format=AnswerFormat("parcel", SCHEMA)))
    assert gemini.requests[0]["generationConfig"]["responseJsonSchema"] == SCHEMA


@pytest.mark.parametrize(
    ("name", "reasoning", "route", "effort", "model", "thinking"),
    [
        ("gemini", None, Route.REACT, p.Effort.LOW, "gemini-3.5-flash-lite", ["LOW"]),
        ("gemini", None, Route.REACT, p.Effort.HIGH, "gemini-3.8-flash", ["HIGH"]),
        ("gemini", None, Route.RANK, p.Effort.MAX, "gemini-3.5-flash-lite", ["LOW"]),
        ("gemini", "medium", Route.REACT, p.Effort.MEDIUM, "gemini-3.8-flash", ["MEDIUM"]),
        ("gemini:gemini-2.5-flash", None, Route.REACT, p.Effort.MAX, "gemini-2.5-flash", []),
        ("gemini:gemini-2.5-flash", "0", Route.REACT, p.Effort.MAX, "gemini-2.5-flash", [0]),
    ],
)
async def test_the_model_and_its_thinking_are_chosen(gemini, name, reasoning, route, effort, model, thinking):
    gemini.say("Hello.")
    await ask(gemini.config(name, reasoning=reasoning), evolve(QUESTION, route=route, effort=effort))
    (request,) = gemini.requests
    assert request["model"] == model
    assert list(request["generationConfig"].get("thinkingConfig", {}).values()) == thinking


@both_ways
@pytest.mark.parametrize("finish", ["MAX_TOKENS", "SAFETY", "MALFORMED_FUNCTION_CALL", None])
async def test_an_unfinished_answer_is_an_error(gemini, streamed, finish):
    gemini.say("Your refund of", finish=finish)
    with pytest.raises(p.ModelError) as caught:
        await ask(gemini.config(), streamed=streamed)
    assert caught.value.transient is (finish is None)
    assert isinstance(caught.value, p.UnusableAnswerError) is (finish is not None)


@both_ways
@pytest.mark.parametrize(
    ("fault", "transient", "says"),
    [
        (429, True, "429"),
        (500, True, "add a fallback"),
        (404, False, "'gemini-3.8-flash' exists"),
        (b"<html>Welcome</html>", True, "could not be read"),
        ([{"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}], False, "PROHIBITED_CONTENT"),
    ],
)
async def test_a_fault_is_one_attempt_and_shows_no_key(gemini, streamed, fault, transient, says):
    gemini.script.append(fault)
    with pytest.raises(p.ModelError, match=says) as caught:
        await ask(gemini.config(), streamed=streamed)
    assert (caught.value.transient, len(gemini.requests)) == (transient, 1)
    assert caught.value.retry_after == (7 if fault in (429, 500) else None)
    assert gemini.config().api_key not in str(caught.value)


async def test_bad_set_up_names_the_fix(gemini, monkeypatch):
    monkeypatch.delenv("GEMINI_API_KEY", raising=False)
    with pytest.raises(p.ConfigurationError, match="set GEMINI_API_KEY"):
        await ask(gemini.config(api_key=None))
    with pytest.raises(p.ConfigurationError, match="reasoning must be"):
        await ask(gemini.config(reasoning="deep"))
    with pytest.raises(p.ModelError, match="refused the key"):
        await ask(gemini.config(api_key="wrong"))


async def test_each_text_gets_its_own_vector_of_length_one(gemini):
    texts = ["", *(f"parcel {n}" for n in range(150))]
    async with PROVIDER.embedding(gemini.config(), Options(dimensions=32)) as embedder:
        vectors = await embedder.embed(texts)
        assert await embedder.embed(texts[-1:]) == vectors[-1:] != vectors[:1]
        gemini.script.append(b'{"embeddings": [{"values": [1]}]}')
        with pytest.raises(p.ModelError):
            await embedder.embed(["one", "two"])
    assert [(len(vector), round(hypot(*vector), 6)) for vector in vectors] == [(32, 1)] * 151
    assert embedder.identity != PROVIDER.embedding(gemini.config(), Options()).identity


async def test_a_reviewed_turn_with_a_tool_runs_through_the_entry_point(gemini):
    @p.tool
    async def find_parcel(parcel_id: str) -> str:
        """Where a parcel is."""
        return f"{parcel_id} is due on Friday"

    gemini.say(find("7"))
    gemini.say("It's due on Friday.")
    gemini.say('{"violations": [], "corrected_reasoning": ""}')
    config = gemini.config()
    async with p.Server(models={"*": config, "embedding.*": config}, store="memory") as server:
        agent = await server.create_agent("Ada", "Help with deliveries.", message_review=True)
        await agent.create_policy("Look a parcel up first", tools=[find_parcel], matcher=p.MATCH_ALWAYS)
        reply = await (await agent.create_session()).send("Where is parcel 7?")
    assert (reply.outcome, reply.text, gemini.script) == ("delivered", "It's due on Friday.", [])
