"""OpenAI's Responses API."""

import json
import re
from secrets import token_hex

from tests.support.wire.script import (
    halves,
    only,
    require,
    require_strict,
    require_tool,
    seal,
    tokens,
    words,
)

_PARAMETERS = """model input instructions tools tool_choice parallel_tool_calls text reasoning include store
stream stream_options max_output_tokens temperature top_p truncation metadata service_tier safety_identifier
prompt_cache_key prompt_cache_options"""
_CACHES_EXPLICITLY = re.compile(r"gpt-(5\.6|6)")
_DEPTHS = {
    r"gpt-5\.[1-6](?!-chat)|gpt-6-(luna|sol)": "none low medium high xhigh max",
    r"gpt-6": "low medium high xhigh max",
    r"gpt-5(-mini|-nano)?$": "minimal low medium high",
    r"o[34]": "low medium high",
}


def read(body):
    only(body, _PARAMETERS)
    model = body["model"]
    if effort := (body.get("reasoning") or {}).get("effort"):
        accepted = next((depths for name, depths in _DEPTHS.items() if re.match(name, model)), "")
        require(effort in accepted.split(), f"{model} does not support the reasoning effort {effort!r}.")
    marked = "prompt_cache_options" in body or '"prompt_cache_breakpoint":' in json.dumps(body["input"])
    require(not marked or _CACHES_EXPLICITLY.match(model), f"{model} does not support cache breakpoints.")
    require(body.get("max_output_tokens", 16) >= 16, "max_output_tokens must be at least 16.")
    form = (body.get("text") or {}).get("format") or {}
    if form.get("strict"):
        require(re.fullmatch(r"[\w-]{1,64}", form["name"]), "Invalid format name.")
        require_strict(form["schema"])
    for tool in body.get("tools", ()):
        only(tool, "type name description parameters strict")
        if tool["strict"]:
            require_strict(tool["parameters"])
    turns, reasoning = _read_input(body)
    system = [body.get("instructions"), *(text for role, text in turns if role in ("system", "developer"))]
    return {
        "system": "\n\n".join(filter(None, system)),
        "turns": [turn for turn in turns if turn[0] not in ("system", "developer")],
        "tools": [require_tool(tool["name"], tool["parameters"]) for tool in body.get("tools", ())],
        "schema": form.get("schema"),
        "reasoning": reasoning,
        "warming": body.get("prompt_cache_options", {}).get("prewarm", False),
    }


def _items(body):
    return [{"role": "user", "content": body["input"]}] if isinstance(body["input"], str) else body["input"]


def _read_input(body):
    items, turns, reasoning, unanswered = _items(body), [], [], set()
    require(items, "input must not be empty.")
    for n, item in enumerate(items):
        match item.get("type", "message"):
            case "message":
                only(item, "type id role content status phase")
                turns.append((item["role"], _read_content(item)))
            case "reasoning":
                thought, _, signature = (item.get("encrypted_content") or "").rpartition("|")
                require(signature == _seal(thought, body, items[:n]), "The reasoning's prefix has changed.")
                follower = items[n + 1] if n + 1 < len(items) else {}
                require("id" in follower, "Reasoning was provided without its required following item.")
                reasoning.append(thought)
            case "function_call":
                only(item, "type id call_id name arguments status")
                unanswered.add(item["call_id"])
            case "function_call_output":
                only(item, "type call_id output")
                require(item["call_id"] in unanswered, "No tool call found for a function call output.")
                unanswered.remove(item["call_id"])
                turns.append(("tool", item["output"]))
            case other:
                require(False, f"Unknown item type {other!r}.")
    require(not unanswered, "No tool output found for a function call.")
    return turns, reasoning


def _read_content(item):
    require(item["role"] in ("system", "developer", "user", "assistant"), "Unknown role.")
    if isinstance(item["content"], str):
        return item["content"]
    for part in item["content"]:
        expected = "output_text" if item["role"] == "assistant" else "input_text"
        require(part["type"] == expected, f"Content must be {expected}.")
        only(part, "type text annotations logprobs prompt_cache_breakpoint")
    return "\n\n".join(part["text"] for part in item["content"])


def _seal(thought, body, before):
    return seal(thought, body["model"], body.get("instructions"), body.get("tools"), before)


def whole(answer, body):
    output = []
    if answer.reasoning:
        sealed = f"{answer.reasoning}|{_seal(answer.reasoning, body, _items(body))}"
        output.append({"type": "reasoning", "id": _id("rs"), "summary": [], "encrypted_content": sealed})
    if answer.fault == "refusal":
        output.append(_message({"type": "refusal", "refusal": "I can't help with that."}, "final_answer"))
    elif answer.text:
        part = {"type": "output_text", "text": answer.text, "annotations": [], "logprobs": []}
        output.append(_message(part, "commentary" if answer.calls else "final_answer"))
    for call in answer.calls:
        named = {"call_id": call.id, "name": call.name, "arguments": call.arguments}
        output.append({"type": "function_call", "id": _id("fc"), "status": "completed", **named})
    return {
        "id": _id("resp"),
        "object": "response",
        "created_at": 0,
        "model": body["model"],
        "status": {"truncation": "incomplete", "error": "failed"}.get(answer.fault, "completed"),
        "error": {"code": "server_error", "message": answer.message} if answer.fault == "error" else None,
        "incomplete_details": {"reason": "max_output_tokens"} if answer.fault == "truncation" else None,
        "output": output,
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": _usage(tokens(body), tokens(answer.text), tokens(answer.reasoning)),
    }


def _usage(read, written, thought):
    return {
        "input_tokens": read,
        "input_tokens_details": {"cached_tokens": read // 2, "cache_write_tokens": read // 4},
        "output_tokens": written + thought,
        "output_tokens_details": {"reasoning_tokens": thought},
        "total_tokens": read + written + thought,
    }


def _id(kind):
    return f"{kind}_{token_hex(8)}"


def _message(part, phase):
    state = {"status": "completed", "phase": phase}
    return {"type": "message", "id": _id("msg"), "role": "assistant", "content": [part], **state}


def events(answer, body):
    """The events before the end, and those that end the stream."""
    response = whole(answer, body)
    start = [{"type": "response.created", "response": response | {"status": "in_progress", "output": []}}]
    for n, item in enumerate(response["output"]):
        place = {"output_index": n, "item_id": item["id"]}
        unfinished = {"message": {"content": []}, "reasoning": {"encrypted_content": "partial"}}
        added = item | unfinished.get(item["type"], {"arguments": ""})
        start.append({"type": "response.output_item.added", "output_index": n, "item": added})
        for part in item.get("content", ()):
            kind = f"response.{part['type']}.delta"
            pieces = words(part.get("text") or part["refusal"])
            start += [{"type": kind, "content_index": 0, "delta": piece, **place} for piece in pieces]
        if item["type"] == "function_call":
            kind = "response.function_call_arguments.delta"
            start += [{"type": kind, "delta": half, **place} for half in halves(item["arguments"])]
        start.append({"type": "response.output_item.done", "output_index": n, "item": item})
    return start, [{"type": f"response.{response['status']}", "response": response}]


def error(status, message):
    kind = "server_error" if status >= 500 else "invalid_request_error"
    return {"error": {"message": message, "type": kind, "param": None, "code": None}}
