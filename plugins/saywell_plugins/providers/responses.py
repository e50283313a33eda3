"""The `openai` provider's generation, on the Responses API."""

import re
from collections.abc import Iterator
from functools import cache
from zlib import crc32

from saywell.records import (
    AssistantMessage,
    Completion,
    ModelConfig,
    Request,
    ToolOutput,
    Usage,
)
from saywell_plugins.providers.choosing import Choice, Lineup
from saywell_plugins.providers.endpoint import Json
from saywell_plugins.providers.faults import Faults
from saywell_plugins.providers.generation import PARAGRAPH, Generator, count, prefix_ends, tool_call
from saywell_plugins.providers.openai_sdk import openai_endpoint
from saywell_plugins.providers.options import Options
from saywell_plugins.providers.pool import Pool

_BREAKPOINTS_MATCHED = 80


@cache
def _version(model: str) -> tuple[int, int]:
    match = re.match(r"(?:ft:)?gpt-(\d)(?:\.(\d+))?(?!\d)", model)
    return (int(match[1]), int(match[2] or 0)) if match else (0, 0)


@cache
def _depths(model: str) -> tuple[str, ...]:
    version = _version(model)
    if re.search(r"-(chat|pro|search|deep)|^o1-", model) or not (
        version >= (5, 0) or re.match(r"o\d", model)
    ):
        return ()
    may_skip_reasoning = (5, 1) <= version <= (6, 0) and not re.search("astra|codex", model)
    return ("none", "low", "medium", "high") if may_skip_reasoning else ("low", "medium", "high")


def _takes_breakpoints(model: str) -> bool:
    return _version(model) >= (5, 6)


LINEUP = Lineup(small="gpt-6-luna", medium="gpt-6.2-sol", large="gpt-6.3-astra", depths=_depths)


class ResponsesModel(Generator):
    path = "/responses"

    def __init__(self, config: ModelConfig, options: Options, pool: Pool) -> None:
        super().__init__(openai_endpoint(config, options, pool))
        self._config = config
        self._limit = options.max_output_tokens

    def choose(self, request: Request) -> Choice:
        return LINEUP.choose(self._config, request)

    def body(self, request: Request, choice: Choice, streamed: bool) -> Json:
        body: Json = {
            "model": choice.model,
            "store": False,
            "input": list(self._input(request, choice.model)),
        }
        if request.tools:
            # Strict mode would make every argument required, and core checks them anyway.
            body["tools"] = [
                {
                    "type": "function",
                    "name": tool.name,
                    "description": tool.description,
                    "parameters": dict(tool.parameters),
                    "strict": False,
                }
                for tool in request.tools
            ]
        if form := request.answer_format:
            schema = {"type": "json_schema", "name": form.name, "schema": dict(form.schema), "strict": True}
            body["text"] = {"format": schema}
        if choice.reasoning:
            body["reasoning"] = {"effort": choice.reasoning}
        if self._limit:
            body["max_output_tokens"] = self._limit
        if _version(choice.model) >= (4, 0):
            body["prompt_cache_key"] = f"saywell-{crc32(request.system.encode(errors='replace')):08x}"
        if _takes_breakpoints(choice.model):
            # The implicit breakpoint would pay to cache the tail, which no later turn repeats.
            body["prompt_cache_options"] = {"mode": "explicit"}
        return body

    def assembler(self) -> "_Assembler":
        return _Assembler(self.faults)

    def read(self, answer: Json, request: Request, model: str) -> Completion:
        if answer.get("error"):
            raise self.faults.reported(answer)
        if answer["status"] != "completed":
            raise self.faults.unfinished((answer.get("incomplete_details") or {}).get("reason"))
        usage = _usage(answer)
        if self._limit and usage.output_tokens >= self._limit:  # llama.cpp calls even this "completed"
            raise self.faults.unfinished("max_output_tokens")
        output = answer["output"]
        parts = [part for item in output if item["type"] == "message" for part in item["content"]]
        if any(part["type"] == "refusal" for part in parts):
            raise self.faults.unfinished("refusal")
        texts = [part["text"] for part in parts if part["type"] == "output_text" and part["text"]]
        return Completion(
            text=PARAGRAPH.join(texts[-1:] if request.answer_format else texts),  # commentary may come first
            model=model,
            tool_calls=tuple(
                tool_call(item["call_id"], item["name"], item["arguments"])
                for item in output
                if item["type"] == "function_call"
            ),
            replay=self.replay(model, output),
            usage=usage,
        )

    async def warm(self, request: Request) -> Completion | None:
        choice = self.choose(request)
        if not _takes_breakpoints(choice.model):
            return None
        body = self.body(request, choice, streamed=False)
        body["prompt_cache_options"]["prewarm"] = True
        return Completion(
            text="", model=choice.model, usage=_usage(await self.endpoint.post(self.path, body))
        )

    def _input(self, request: Request, model: str) -> Iterator[Json]:
        caches = _takes_breakpoints(model)
        ends = prefix_ends(request, _BREAKPOINTS_MATCHED - 1) if caches else set()
        if request.system:  # as a message, since `instructions` cannot carry a breakpoint
            yield {"role": "system", "content": [_text(request.system, caches)]}
        for m, message in enumerate(request.messages):
            if isinstance(message, AssistantMessage):
                yield from self.replayed(message, model) or _assistant(message)
                continue
            texts = []
            for p, part in enumerate(message.parts):
                if isinstance(part, ToolOutput):
                    yield {"type": "function_call_output", "call_id": part.call_id, "output": part.text}
                else:
                    texts.append(_text(part.text, (m, p) in ends))
            if texts:
                yield {"role": "user", "content": texts}


def _text(text: str, ends_prefix: bool) -> Json:
    block: Json = {"type": "input_text", "text": text}
    return block | {"prompt_cache_breakpoint": {"mode": "explicit"}} if ends_prefix else block


def _assistant(message: AssistantMessage) -> Iterator[Json]:
    if message.text:
        yield {"type": "message", "role": "assistant", "content": message.text}
    for call in message.tool_calls:
        yield {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}


def _usage(answer: Json) -> Usage:
    usage = answer.get("usage")
    return Usage(
        input_tokens=count(usage, "input_tokens"),
        cached_tokens=count(usage, "input_tokens_details", "cached_tokens"),
        cache_write_tokens=count(usage, "input_tokens_details", "cache_write_tokens"),
        output_tokens=count(usage, "output_tokens"),
        reasoning_tokens=count(usage, "output_tokens_details", "reasoning_tokens"),
    )


class _Assembler:
    def __init__(self, faults: Faults) -> None:
        self._faults = faults
        self._items: list[Json] = []
        self._answer: Json | None = None

    def add(self, event: Json) -> tuple[object, str] | None:
        match event["type"]:
            case "response.output_text.delta":
                return (event.get("item_id"), event.get("content_index")), event["delta"]
            case "response.output_item.done":  # only here is an item's encrypted reasoning sure to be whole
                self._items.append(event["item"])
            case "response.completed" | "response.incomplete" | "response.failed":
                self._answer = event["response"] | ({"output": self._items} if self._items else {})
            case "error":
                raise self._faults.reported(event)
        return None

    def answer(self) -> Json | None:
        return self._answer
