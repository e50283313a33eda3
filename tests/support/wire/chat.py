"""Chat Completions, as strict as the strictest chat templates."""

import json
from secrets import token_hex

from tests.support.wire.responses import error
from tests.support.wire.script import halves, only, require, require_strict, require_tool, tokens, words

_PARAMETERS = """model messages tools tool_choice parallel_tool_calls response_format reasoning_effort stream
stream_options max_tokens max_completion_tokens temperature top_p seed stop"""
_MAY_FOLLOW = {
    None: ("system", "user"),
    "system": ("user",),
    "user": ("assistant",),
    "assistant": ("user", "tool"),
    "tool": ("tool", "assistant"),
}


def read(body):
    only(body, _PARAMETERS)
    require(body.get("stream") or "stream_options" not in body, "stream_options needs stream.")
    require(body.get("tools") != [], "tools must not be empty.")
    form = body.get("response_format", {}).get("json_schema", {})
    if form.get("strict"):
        require_strict(form["schema"])
    turns = _read_messages(body["messages"])
    functions = [tool["function"] for tool in body.get("tools", ())]
    return {
        "system": turns[0][1] if turns[0][0] == "system" else "",
        "turns": [turn for turn in turns if turn[0] != "system"],
        "tools": [require_tool(function["name"], function["parameters"]) for function in functions],
        "schema": form.get("schema"),
        "reasoning": [m["reasoning_content"] for m in body["messages"] if "reasoning_content" in m],
    }


def _read_messages(messages):
    turns, previous, unanswered = [], None, set()
    for message in messages:
        only(message, "role content tool_calls tool_call_id reasoning reasoning_content reasoning_details")
        role, content = message["role"], message.get("content") or ""
        require(role in _MAY_FOLLOW[previous], f"Unexpected role {role!r} after {previous!r}.")
        if role == "tool":
            require(message["tool_call_id"] in unanswered, "A tool message must answer a tool call.")
            unanswered.remove(message["tool_call_id"])
        else:
            require(not unanswered, "Each tool call needs a tool message.")
        for call in message.get("tool_calls") or ():
            require(call["id"] and call["id"] not in unanswered, "Each tool call needs an id of its own.")
            require(
                isinstance(json.loads(call["function"]["arguments"]), dict), "Arguments must be an object."
            )
            unanswered.add(call["id"])
        turns.append((role, content if isinstance(content, str) else "\n\n".join(p["text"] for p in content)))
        previous = role
    require(previous in ("user", "tool") and not unanswered, "The last message must be a user's or tool's.")
    return turns


def whole(answer, body):
    if answer.fault == "error":
        return error(500, answer.message)
    message = {"role": "assistant", "content": answer.text or None, "refusal": None}
    if answer.fault == "refusal":
        message |= {"content": None, "refusal": "I can't help with that."}
    if answer.reasoning:
        message["reasoning_content"] = answer.reasoning
    if answer.calls:
        message["tool_calls"] = [_call(call, call.arguments) for call in answer.calls]
    choice = {"index": 0, "message": message, "finish_reason": _finish_reason(answer)}
    return _envelope("chat.completion", body) | {"choices": [choice], "usage": _usage(answer, body)}


def events(answer, body):
    """The events before the end, and those that end the stream."""
    deltas = [{"role": "assistant", "content": ""}]
    deltas += [{"reasoning_content": piece} for piece in words(answer.reasoning)]
    deltas += [{"refusal" if answer.fault == "refusal" else "content": piece} for piece in answer.pieces]
    for index, call in enumerate(answer.calls):
        deltas.append({"tool_calls": [{"index": index, **_call(call, "")}]})
        deltas += [
            {"tool_calls": [{"index": index, "function": {"arguments": h}}]} for h in halves(call.arguments)
        ]
    if answer.fault == "refusal":
        deltas.append({"refusal": "I can't help with that."})
    envelope = _envelope("chat.completion.chunk", body)
    start = [envelope | {"choices": [{"index": 0, "delta": d, "finish_reason": None}]} for d in deltas]
    if answer.fault == "error":
        return start, [error(500, answer.message)]
    end = [envelope | {"choices": [{"index": 0, "delta": {}, "finish_reason": _finish_reason(answer)}]}]
    if body.get("stream_options", {}).get("include_usage"):
        end.append(envelope | {"choices": [], "usage": _usage(answer, body)})
    return start, [*end, "[DONE]"]


def _envelope(kind, body):
    return {"id": f"chatcmpl-{token_hex(8)}", "object": kind, "created": 0, "model": body["model"]}


def _call(call, arguments):
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments}}


def _finish_reason(answer):
    return "length" if answer.fault == "truncation" else "tool_calls" if answer.calls else "stop"


def _usage(answer, body):
    read, thought = tokens(body), tokens(answer.reasoning)
    return {
        "prompt_tokens": read,
        "prompt_tokens_details": {"cached_tokens": read // 2, "cache_write_tokens": read // 4},
        "completion_tokens": tokens(answer.text) + thought,
        "completion_tokens_details": {"reasoning_tokens": thought},
        "total_tokens": read + tokens(answer.text) + thought,
    }
