"""The `compatible` provider's generation: Chat Completions, in the form that most servers accept."""

import json
from collections.abc import Iterator
from secrets import token_hex

from saywell.records import (
    AssistantMessage,
    Completion,
    ModelConfig,
    Request,
    Text,
    ToolCall,
    ToolOutput,
    Usage,
)
from saywell_plugins.providers.chat_stream import REASONING_FIELDS, ChatAssembler, text_of
from saywell_plugins.providers.choosing import Choice
from saywell_plugins.providers.endpoint import Json
from saywell_plugins.providers.generation import (
    CACHE_CONTROL,
    PARAGRAPH,
    Generator,
    arguments_of,
    count,
    prefix_ends,
    tool_call,
)
from saywell_plugins.providers.openai_sdk import compatible_endpoint
from saywell_plugins.providers.options import CompatibleOptions
from saywell_plugins.providers.pool import Pool
from saywell_plugins.providers.thoughts import ThoughtFilter

_BREAKPOINTS = 4


class ChatCompletionsModel(Generator):
    path = "/chat/completions"

    def __init__(self, config: ModelConfig, options: CompatibleOptions, pool: Pool) -> None:
        super().__init__(compatible_endpoint(config, options, pool))
        self._choice = Choice(str(config.name), config.reasoning)
        self._options = options
        # Some templates open the thinking tag themselves, and such thought looks like an answer until the
        # tag closes. So text is held back until one whole answer has shown that this model's does not.
        self._begins_with_answer = False

    def choose(self, request: Request) -> Choice:
        return self._choice

    def body(self, request: Request, choice: Choice, streamed: bool) -> Json:
        body: Json = {"model": choice.model, "messages": list(self._messages(request))}
        if request.tools:
            functions = (
                {"name": tool.name, "description": tool.description, "parameters": dict(tool.parameters)}
                for tool in request.tools
            )
            body["tools"] = [{"type": "function", "function": function} for function in functions]
        if form := request.answer_format:
            schema = {"name": form.name, "schema": dict(form.schema), "strict": True}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        if choice.reasoning:
            body["reasoning_effort"] = choice.reasoning
        if self._options.max_output_tokens:
            body["max_tokens"] = self._options.max_output_tokens  # not every server knows its newer name
        if streamed:
            body["stream_options"] = {"include_usage": True}
        return body

    def assembler(self) -> ChatAssembler:
        return ChatAssembler(live=self._begins_with_answer)

    def read(self, answer: Json, request: Request, model: str) -> Completion:
        choice = answer["choices"][0]
        message = choice["message"]
        if choice.get("error"):
            raise self.faults.reported(choice)
        if message.get("refusal"):
            raise self.faults.unfinished("refusal")
        if choice["finish_reason"] not in ("stop", "tool_calls", "eos"):
            raise self.faults.unfinished(choice["finish_reason"])
        given = message.get("tool_calls") or []
        calls = tuple(_calls(given, request))
        said = AssistantMessage(self._without_thoughts(text_of(message.get("content")), request), calls)

        # A server that wants its reasoning back wants it under the name that it gave it.
        replayed = _assistant(said) | {name: message[name] for name in REASONING_FIELDS if message.get(name)}
        for call, original in zip(replayed.get("tool_calls", ()), given, strict=True):
            if "extra_content" in original:
                call["extra_content"] = original["extra_content"]
        return Completion(
            text=said.text,
            model=model,
            tool_calls=calls,
            replay=self.replay(model, [replayed]),
            usage=_usage(answer.get("usage")),
        )

    def _without_thoughts(self, text: str, request: Request) -> str:
        if request.answer_format and text.lstrip().startswith(("{", "```")):
            return text  # any tag in it is a quotation
        thoughts = ThoughtFilter()
        thoughts.add(text)
        if text and not request.answer_format:
            self._begins_with_answer = not thoughts.began_inside
        return thoughts.finish()

    def _messages(self, request: Request) -> Iterator[Json]:
        """Many chat templates insist on one system message, then user and assistant strictly in turn."""
        caches = self._options.cache_control
        ends = prefix_ends(request, _BREAKPOINTS - 1) if caches else set()
        if request.system:
            yield {"role": "system", "content": self._content([(request.system, True)])}
        for m, message in enumerate(request.messages):
            if isinstance(message, AssistantMessage):
                yield from self.replayed(message, self._choice.model) or [_assistant(message)]
                continue
            outputs = [part for part in message.parts if isinstance(part, ToolOutput)]
            texts = [(t.text, (m, p) in ends) for p, t in enumerate(message.parts) if isinstance(t, Text)]
            # They also refuse a user's message after a tool's, so what follows goes with the last output.
            for output in outputs:
                content = self._content([(output.text, False), *(texts if output is outputs[-1] else ())])
                yield {"role": "tool", "tool_call_id": output.call_id, "content": content}
            if not outputs:
                yield {"role": "user", "content": self._content(texts)}

    def _content(self, texts: list[tuple[str, bool]]) -> str | list[Json]:
        if not self._options.cache_control:
            return PARAGRAPH.join(text for text, _ in texts)
        return [
            {"type": "text", "text": text, **({"cache_control": CACHE_CONTROL} if ends_prefix else {})}
            for text, ends_prefix in texts
            if text.strip()
        ]


def _assistant(message: AssistantMessage) -> Json:
    written: Json = {"role": "assistant", "content": message.text}
    if message.tool_calls:
        written["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {
                    "name": call.name,
                    "arguments": json.dumps(arguments_of(call), ensure_ascii=False),
                },
            }
            for call in message.tool_calls
        ]
    return written


def _calls(given: list[Json], request: Request) -> Iterator[ToolCall]:
    """Some servers give no ids, or the same ones every time."""
    taken = {c.id for m in request.messages if isinstance(m, AssistantMessage) for c in m.tool_calls}
    for call in given:
        call_id = call.get("id")
        if not call_id or call_id in taken:
            call_id = token_hex(5)[:9]  # Mistral's templates want nine letters and digits
        taken.add(call_id)
        yield tool_call(call_id, call["function"]["name"], call["function"].get("arguments"))


def _usage(usage: Json | None) -> Usage:
    return Usage(
        input_tokens=count(usage, "prompt_tokens"),
        cached_tokens=count(usage, "prompt_tokens_details", "cached_tokens"),
        cache_write_tokens=count(usage, "prompt_tokens_details", "cache_write_tokens"),
        output_tokens=count(usage, "completion_tokens"),
        reasoning_tokens=count(usage, "completion_tokens_details", "reasoning_tokens"),
    )
