"""Requests as core makes them."""

from attrs import evolve

from saywell.records import (
    AnswerFormat,
    AssistantMessage,
    Effort,
    Request,
    Route,
    Text,
    Tool,
    ToolOutput,
    UserMessage,
)

FIND_PARCEL = Tool(
    name="find_parcel",
    description="Where a parcel is.",
    parameters={"type": "object", "properties": {"id": {"type": "string"}}},
    parse=dict,
    run=None,
)
VERDICT = AnswerFormat(
    "verdict",
    {
        "type": "object",
        "properties": {"passed": {"type": "boolean"}, "score": {"type": "integer", "minimum": 0}},
        "required": ["passed", "score"],
        "additionalProperties": False,
    },
)
QUESTION = Request(
    route=Route.REACT,
    effort=Effort.MEDIUM,
    system="Help with deliveries.",
    messages=(UserMessage((Text("Where is parcel 7?"),)),),
)
WITH_TOOLS = evolve(QUESTION, tools=(FIND_PARCEL,))


def after_tools(request, completion, *texts):
    """The next step of a turn, once the completion's calls have run."""
    said = AssistantMessage(completion.text, completion.tool_calls, completion.replay)
    outputs = [ToolOutput(call.id, f"result {n}") for n, call in enumerate(completion.tool_calls)]
    return evolve(request, messages=(*request.messages, said, UserMessage((*outputs, *texts))))


async def ask(model, request=QUESTION, streamed=False):
    pieces = []
    completion = await model.generate(request, pieces.append if streamed else None)
    assert "".join(pieces) == (completion.text if streamed else "")
    return completion
