"""The `anthropic` provider, on the Messages API."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

import anthropic

from saywell.records import (
    AssistantMessage,
    Completion,
    ModelConfig,
    Request,
    Text,
    ToolOutput,
    Usage,
)
from saywell_plugins.providers.access import vendor_access
from saywell_plugins.providers.choosing import Choice, Lineup
from saywell_plugins.providers.endpoint import Endpoint, Json
from saywell_plugins.providers.generation import (
    CACHE_CONTROL,
    PARAGRAPH,
    Generator,
    arguments_of,
    count,
    prefix_ends,
    tool_call,
)
from saywell_plugins.providers.options import Options
from saywell_plugins.providers.pool import Pool

_BREAKPOINTS = 4
_DEFAULT_LIMIT = 16_000
"""The API wants a limit, and thinking counts towards it."""


def _depths(model: str) -> tuple[str, ...]:
    """Effort with adaptive thinking came with version 4.6."""
    match = re.search(r"claude-[a-z]+-(\d)(?:[-.](\d)(?!\d))?", model)
    return ("low", "medium", "high") if match and (int(match[1]), int(match[2] or 0)) >= (4, 6) else ()


LINEUP = Lineup(small="claude-haiku-5-5", medium="claude-sonnet-5-6", large="claude-opus-5-6", depths=_depths)


class MessagesModel(Generator):
    path = "/v1/messages"

    def __init__(self, config: ModelConfig, options: Options, pool: Pool) -> None:
        access = vendor_access(config, options, "ANTHROPIC", "https://api.anthropic.com")
        client = partial(anthropic.AsyncAnthropic, open_telemetry=False)  # Saywell's spans cover the call
        super().__init__(Endpoint(anthropic, client, access, options, pool))
        self._config = config
        self._limit = options.max_output_tokens or _DEFAULT_LIMIT

    def choose(self, request: Request) -> Choice:
        return LINEUP.choose(self._config, request)

    def body(self, request: Request, choice: Choice, streamed: bool) -> Json:
        body: Json = {
            "model": choice.model,
            "max_tokens": self._limit,
            "messages": list(self._messages(request, choice.model)),
            **_thinking(choice.reasoning),
        }
        if request.system.strip():  # tools come before it, so its marker covers them
            body["system"] = [_block(Text(request.system), ends_prefix=True)]
        if request.tools:
            body["tools"] = [
                {"name": tool.name, "description": tool.description, "input_schema": dict(tool.parameters)}
                for tool in request.tools
            ]
        if form := request.answer_format:
            schema = anthropic.transform_schema(dict(form.schema))  # moves unsupported bounds into words
            body.setdefault("output_config", {})["format"] = {"type": "json_schema", "schema": schema}
        return body

    def assembler(self) -> "_Assembler":
        return _Assembler()

    def read(self, answer: Json, request: Request, model: str) -> Completion:
        if answer["stop_reason"] not in ("end_turn", "tool_use", "stop_sequence"):
            raise self.faults.unfinished(answer["stop_reason"])
        content = answer["content"]
        return Completion(
            text=PARAGRAPH.join(
                block["text"] for block in content if block["type"] == "text" and block["text"]
            ),
            model=model,
            tool_calls=tuple(
                tool_call(block["id"], block["name"], block["input"])
                for block in content
                if block["type"] == "tool_use"
            ),
            replay=self.replay(model, filter(_is_sendable, content)),
            usage=_usage(answer),
        )

    async def warm(self, request: Request) -> Completion | None:
        choice = self.choose(request)
        # A limit of 0 is Anthropic's own, and cannot go with a format or a thinking budget.
        if "claude" not in choice.model or request.answer_format or (choice.reasoning or "").isdecimal():
            return None
        body = self.body(request, choice, streamed=False) | {"max_tokens": 0}
        return Completion(
            text="", model=choice.model, usage=_usage(await self.endpoint.post(self.path, body))
        )

    def _messages(self, request: Request, model: str) -> Iterator[Json]:
        ends = prefix_ends(request, _BREAKPOINTS - 1)
        for m, message in enumerate(request.messages):
            if isinstance(message, AssistantMessage):
                role, blocks = "assistant", list(self.replayed(message, model) or _assistant(message))
            else:
                role, blocks = "user", [_block(part, (m, p) in ends) for p, part in enumerate(message.parts)]
            if content := list(filter(_is_sendable, blocks)):
                yield {"role": role, "content": content}


def _thinking(reasoning: str | None) -> Json:
    if reasoning is None:
        return {}
    if reasoning == "none":
        return {"thinking": {"type": "disabled"}}
    if reasoning.isdecimal():
        return {"thinking": {"type": "enabled", "budget_tokens": int(reasoning)}}
    return {"thinking": {"type": "adaptive"}, "output_config": {"effort": reasoning}}


def _block(part: Text | ToolOutput, ends_prefix: bool) -> Json:
    if isinstance(part, ToolOutput):
        call_id = _call_id(part.call_id)
        return {"type": "tool_result", "tool_use_id": call_id, "content": part.text, "is_error": part.failed}
    block: Json = {"type": "text", "text": part.text}
    return block | {"cache_control": CACHE_CONTROL} if ends_prefix else block


def _assistant(message: AssistantMessage) -> Iterator[Json]:
    yield {"type": "text", "text": message.text}
    for call in message.tool_calls:
        yield {"type": "tool_use", "id": _call_id(call.id), "name": call.name, "input": arguments_of(call)}


def _call_id(given: str) -> str:
    """As a fallback, this model is shown calls whose ids other servers made."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", given)


def _is_sendable(block: Json) -> bool:
    return block["type"] != "text" or bool(block["text"].strip())


def _usage(answer: Json) -> Usage:
    usage = answer.get("usage")
    read, written = count(usage, "cache_read_input_tokens"), count(usage, "cache_creation_input_tokens")
    return Usage(
        input_tokens=count(usage, "input_tokens") + read + written,
        cached_tokens=read,
        cache_write_tokens=written,
        output_tokens=count(usage, "output_tokens"),
        reasoning_tokens=count(usage, "output_tokens_details", "thinking_tokens"),
    )


class _Assembler:
    def __init__(self) -> None:
        self._message: Json = {"usage": {}, "stop_reason": None}
        self._blocks: dict[int, Json] = {}
        self._pieces: defaultdict[tuple[int, str], list[str]] = defaultdict(list)
        self._ended = False

    def add(self, event: Json) -> tuple[object, str] | None:
        match event["type"]:
            case "content_block_delta":
                index, delta = event["index"], event["delta"]
                for name in ("text", "thinking", "signature", "partial_json"):
                    if name in delta:
                        self._pieces[index, name].append(delta[name])
                return index, delta.get("text", "")
            case "content_block_start":
                self._blocks[event["index"]] = event["content_block"]
                return event["index"], event["content_block"].get("text", "")
            case "message_start":
                self._count(event["message"])
            case "message_delta":
                self._message["stop_reason"] = event["delta"]["stop_reason"]
                self._count(event)
            case "message_stop":
                self._finish()
        return None

    def answer(self) -> Json | None:
        return self._message if self._ended else None

    def _count(self, holder: Json) -> None:
        """Counts are running totals, and null where they have not changed."""
        self._message["usage"] |= {k: v for k, v in (holder.get("usage") or {}).items() if v is not None}

    def _finish(self) -> None:
        for (index, name), pieces in self._pieces.items():
            block, text = self._blocks[index], "".join(pieces)
            if name != "partial_json":
                block[name] = block.get(name, "") + text
            elif self._message["stop_reason"] in ("tool_use", "end_turn"):  # otherwise it may stop midway
                block["input"] = json.loads(text or "{}")
        self._message["content"] = list(self._blocks.values())
        self._ended = True
