"""One attempt at an answer, streamed or whole, on any of the three APIs."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import aclosing
from secrets import token_hex
from typing import Any, Protocol

from saywell import UnusableAnswerError
from saywell.records import (
    AssistantMessage,
    Completion,
    Replay,
    Request,
    Text,
    ToolCall,
    UserMessage,
)
from saywell_plugins.providers.choosing import Choice
from saywell_plugins.providers.endpoint import Endpoint, Json, Remote
from saywell_plugins.providers.faults import MALFORMED

PARAGRAPH = "\n\n"
CACHE_CONTROL = {"type": "ephemeral"}


class Assembler(Protocol):
    """Builds, from a stream's events, the answer that an unstreamed call would have given."""

    def add(self, event: Json) -> tuple[object, str] | None:
        """Any text for the customer in the event, after the identity of the block that it belongs to."""

    def answer(self) -> Json | None:
        """None until the terminal event has come."""


class Generator(Remote, ABC):
    path: str

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        # Reasoning is sealed for one account on one server, so a model's name alone cannot vouch for it.
        self._seal = token_hex(4)

    @abstractmethod
    def choose(self, request: Request) -> Choice: ...

    @abstractmethod
    def body(self, request: Request, choice: Choice, streamed: bool) -> Json: ...

    @abstractmethod
    def assembler(self) -> Assembler: ...

    @abstractmethod
    def read(self, answer: Json, request: Request, model: str) -> Completion:
        """The completion in a whole answer, or `ModelError` if the model did not finish."""

    async def generate(self, request: Request, on_text: Callable[[str], None] | None = None) -> Completion:
        choice = self.choose(request)
        body = self.body(request, choice, streamed=on_text is not None)
        if on_text is None:
            return self._completion(await self.endpoint.post(self.path, body), request, choice.model)
        answer, sent = await self._stream(body, on_text)
        completion = self._completion(answer, request, choice.model)
        if not completion.text.startswith(sent):
            raise UnusableAnswerError("The finished answer differs from what was streamed: check the server.")
        if rest := completion.text[len(sent) :]:
            on_text(rest)
        return completion

    def replay(self, model: str, items: Iterable[Any]) -> Replay:
        return Replay(f"{model}#{self._seal}", tuple(items))

    def replayed(self, message: AssistantMessage, model: str) -> tuple[Any, ...]:
        """The message as this very model gave it, or nothing."""
        replay = message.replay
        return replay.items if replay and replay.model == f"{model}#{self._seal}" else ()

    async def _stream(self, body: Json, on_text: Callable[[str], None]) -> tuple[Json, str]:
        assembler = self.assembler()
        sent: list[str] = []
        current: object = None
        async with aclosing(self.endpoint.stream(self.path, body)) as events:
            async for event in events:
                try:
                    block, piece = assembler.add(event) or (current, "")
                    gap = PARAGRAPH if piece and sent and block != current else ""
                    piece = gap + piece
                except MALFORMED:
                    raise self.faults.unreadable() from None
                if piece:
                    current = block
                    sent.append(piece)
                    on_text(piece)
        if (answer := assembler.answer()) is None:
            raise self.faults.cut_short()
        return answer, "".join(sent)

    def _completion(self, answer: Json, request: Request, model: str) -> Completion:
        try:
            return self.read(answer, request, model)
        except MALFORMED:
            raise self.faults.unreadable() from None


def tool_call(id: object, name: object, arguments: object) -> ToolCall:
    if not (id and name and isinstance(id, str) and isinstance(name, str)):
        raise ValueError("A tool call needs an id and a name.")
    if not isinstance(arguments, str):
        arguments = json.dumps(arguments or {}, ensure_ascii=False)
    return ToolCall(id, name, arguments or "{}")


def arguments_of(call: ToolCall) -> Json:
    """Servers refuse a history with broken arguments. The tool's output says what was wrong with them."""
    try:
        arguments = json.loads(call.arguments)
    except (ValueError, RecursionError):
        return {}
    return arguments if isinstance(arguments, dict) else {}


def count(usage: Json | None, *path: str) -> int:
    """A token count, of which servers may leave out any part."""
    found: Any = usage
    for name in path:
        found = (found or {}).get(name)
    return int(found or 0)


def prefix_ends(request: Request, limit: int) -> set[tuple[int, int]]:
    """The last `limit` places, as message and part, at which the request may be cached."""
    places = [
        (m, p)
        for m, message in enumerate(request.messages)
        if isinstance(message, UserMessage)
        for p, part in enumerate(message.parts)
        if isinstance(part, Text) and part.ends_prefix and part.text.strip()
    ]
    return set(places[-limit:])
