"""Saywell's requests as Gemini's."""

import json
import re
from collections.abc import Iterator
from typing import Any

from google.genai import types

from saywell.records import AssistantMessage, Request, ToolCall, ToolOutput, UserMessage
from saywell_gemini.options import Options

# Gemini refuses a function call with no thought signature. Google gives this value for calls that it did
# not make; on the wire, where bytes are URL-safe base64, it must read "skip_thought_signature_validator".
_UNSIGNED = types.Part.model_validate_json('{"thoughtSignature": "skip_thought_signature_validator"}')


def settings(request: Request, reasoning: str | None, options: Options) -> types.GenerateContentConfig:
    functions = [
        types.FunctionDeclaration(
            name=t.name, description=t.description, parameters_json_schema=dict(t.parameters)
        )
        for t in request.tools
    ]
    form = request.answer_format
    return types.GenerateContentConfig(
        system_instruction=request.system or None,
        tools=[types.Tool(function_declarations=functions)] if functions else None,
        response_mime_type="application/json" if form else None,
        response_json_schema=dict(form.schema) if form else None,
        thinking_config=_thinking(reasoning),
        max_output_tokens=options.max_output_tokens,
        automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
        automatic_continuation=False,
    )


def contents(request: Request, replay_tag: str) -> Iterator[types.Content]:
    calls: dict[str, types.FunctionCall] = {}
    for message in request.messages:
        if isinstance(message, UserMessage):
            role = "user"
            parts = [
                _response(part, calls[part.call_id])
                if isinstance(part, ToolOutput)
                else types.Part(text=part.text)
                for part in message.parts
                if part.text or isinstance(part, ToolOutput)
            ]
        else:
            role, replay = "model", message.replay
            parts = list(replay.items if replay and replay.model == replay_tag else _unsigned(message))
            made = [part.function_call for part in parts if part.function_call]
            calls = dict(zip((call.id for call in message.tool_calls), made, strict=True))
        if parts:
            yield types.Content(role=role, parts=parts)


def _thinking(reasoning: str | None) -> types.ThinkingConfig | None:
    if reasoning is None:
        return None
    if re.fullmatch(r"-?\d+", reasoning):
        return types.ThinkingConfig(thinking_budget=int(reasoning))
    return types.ThinkingConfig(thinking_level=types.ThinkingLevel(reasoning.upper()))


def _unsigned(message: AssistantMessage) -> Iterator[types.Part]:
    if message.text:
        yield types.Part(text=message.text)
    for call in message.tool_calls:
        made = types.FunctionCall(name=call.name, args=_arguments(call))
        yield types.Part(function_call=made, thought_signature=_UNSIGNED.thought_signature)


def _arguments(call: ToolCall) -> dict[str, Any]:
    """Another provider's may be broken, as the tool's output then says."""
    try:
        return {**json.loads(call.arguments)}
    except (ValueError, TypeError):
        return {}


def _response(output: ToolOutput, call: types.FunctionCall) -> types.Part:
    result = {"error" if output.failed else "output": output.text}
    return types.Part(function_response=types.FunctionResponse(id=call.id, name=call.name, response=result))
