"""Anthropic's Messages API."""

import json
import re
from secrets import token_hex

from attrs import evolve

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

_PARAMETERS = """model max_tokens messages system tools tool_choice thinking output_config stream metadata
stop_sequences service_tier cache_control"""
_THINKS_ADAPTIVELY = re.compile(r"claude-[a-z]+-(4-[6-8]\b|5)")


def read(body):
    only(body, _PARAMETERS)
    model, config = body["model"], body.get("output_config", {})
    only(config, "effort format")
    thinking = body.get("thinking", {}).get("type")
    if thinking == "adaptive" or "effort" in config:
        require(_THINKS_ADAPTIVELY.match(model), f"{model} supports neither effort nor adaptive thinking.")
        require(config.get("effort", "low") in ("low", "medium", "high", "xhigh", "max"), "Unknown effort.")
    if thinking == "enabled":
        require(1024 <= body["thinking"]["budget_tokens"] < body["max_tokens"], "Invalid budget_tokens.")
    if form := config.get("format"):
        only(form, "type schema")
        require_strict(form["schema"])
        require(not re.search(r'"(minimum|maximum|maxLength)":', json.dumps(form)), "Bounds are unsupported.")
    require(body["max_tokens"] or not (form or body.get("stream")), "max_tokens of 0 cannot be used here.")
    require(json.dumps(body).count('"cache_control":') <= 4, "At most 4 blocks may have cache_control.")
    for tool in body.get("tools", ()):
        only(tool, "name description input_schema strict cache_control")
    turns, reasoning = _read_messages(body)
    return {
        "system": "\n\n".join(map(_read_text, _blocks(body.get("system", [])))),
        "turns": turns,
        "tools": [require_tool(tool["name"], tool["input_schema"]) for tool in body.get("tools", ())],
        "schema": form and form["schema"],
        "reasoning": reasoning,
        "warming": body["max_tokens"] == 0,
    }


def _blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _read_text(block):
    only(block, "type text cache_control citations")
    require(block["text"].strip(), "Text blocks must contain non-whitespace text.")
    return block["text"]


def _read_messages(body):
    messages, turns, reasoning, asked = body["messages"], [], [], []
    require(messages and messages[-1]["role"] == "user", "The conversation must end with a user message.")
    for n, message in enumerate(messages):
        only(message, "role content")
        role, blocks = message["role"], _blocks(message["content"])
        require(role in ("user", "assistant") and blocks, "A message needs a known role and content.")
        answered = [block.get("tool_use_id") for block in blocks[: len(asked)]]
        require(set(answered) == set(asked), "Each tool_use needs a tool_result immediately after it.")
        expected, asked = asked, []
        for block in blocks:
            match role, block["type"]:
                case _, "text":
                    turns.append((role, _read_text(block)))
                case "user", "tool_result":
                    only(block, "type tool_use_id content is_error cache_control")
                    require(block["tool_use_id"] in expected, "Unexpected tool_use_id.")
                    turns.append(("tool", block["content"]))
                case "assistant", "tool_use":
                    only(block, "type id name input caller cache_control")
                    require(re.fullmatch(r"[\w-]+", block["id"], re.ASCII), "Invalid tool_use id.")
                    require(isinstance(block["input"], dict), "A tool's input must be an object.")
                    asked.append(block["id"])
                case "assistant", "thinking":
                    only(block, "type thinking signature")
                    signature = _seal(block["thinking"], body, messages[:n])
                    require(block["signature"] == signature, "The thinking block or its prefix has changed.")
                    require(blocks[0]["type"] == "thinking", "Thinking must come first.")
                    reasoning.append(block["thinking"])
                case _:
                    require(False, f"A {block['type']} block cannot be in a message of the {role}.")
    return turns, reasoning


def _seal(thought, body, before):
    return seal(thought, body["model"], body.get("system"), body.get("tools"), before)


def whole(answer, body):
    if answer.fault == "error":
        return error(529, answer.message)
    content = []
    if answer.reasoning:
        signature = _seal(answer.reasoning, body, body["messages"])
        content.append({"type": "thinking", "thinking": answer.reasoning, "signature": signature})
    if answer.text:
        content.append({"type": "text", "text": answer.text})
    for call in answer.calls:
        content.append(
            {"type": "tool_use", "id": call.id, "name": call.name, "input": json.loads(call.arguments)}
        )
    finished = "max_tokens" if not body["max_tokens"] else "tool_use" if answer.calls else "end_turn"
    read, thought = tokens(body), tokens(answer.reasoning)
    return {
        "id": f"msg_{token_hex(8)}",
        "type": "message",
        "role": "assistant",
        "model": body["model"],
        "content": content,
        "stop_reason": {"truncation": "max_tokens", "refusal": "refusal"}.get(answer.fault, finished),
        "stop_sequence": None,
        "usage": {
            "input_tokens": read - read // 2 - read // 4,
            "cache_read_input_tokens": read // 2,
            "cache_creation_input_tokens": read // 4,
            "output_tokens": tokens(answer.text) + thought,
            "output_tokens_details": {"thinking_tokens": thought},
        },
    }


def events(answer, body):
    """The events before the end, and those that end the stream."""
    message = whole(evolve(answer, fault=None) if answer.fault == "error" else answer, body)
    opening = {"content": [], "stop_reason": None, "usage": message["usage"] | {"output_tokens": 1}}
    start = [{"type": "message_start", "message": message | opening}, {"type": "ping"}]
    for index, block in enumerate(message["content"]):
        empty, deltas = _in_pieces(block)
        start.append({"type": "content_block_start", "index": index, "content_block": block | empty})
        start += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        start.append({"type": "content_block_stop", "index": index})
    if answer.fault == "error":
        return start, [error(529, answer.message)]
    usage = {"input_tokens": None, "output_tokens": message["usage"]["output_tokens"]}
    start.append({"type": "message_delta", "delta": {"stop_reason": message["stop_reason"]}, "usage": usage})
    return start, [{"type": "message_stop"}]


def _in_pieces(block):
    if block["type"] == "text":
        return {"text": ""}, [{"type": "text_delta", "text": piece} for piece in words(block["text"])]
    if block["type"] == "tool_use":
        pieces = halves(json.dumps(block["input"])) if block["input"] else [""]
        return {"input": {}}, [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
    deltas = [{"type": "thinking_delta", "thinking": piece} for piece in words(block["thinking"])]
    deltas.append({"type": "signature_delta", "signature": block["signature"]})
    return {"thinking": "", "signature": ""}, deltas


def error(status, message):
    kind = {429: "rate_limit_error", 529: "overloaded_error"}.get(status, "invalid_request_error")
    return {"type": "error", "error": {"type": kind, "message": message}}
