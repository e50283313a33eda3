"""What happened in a session. Events are only ever appended; the store gives each its offset."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, ClassVar, Literal, TypeGuard

from attrs import field, frozen

Outcome = Literal["delivered", "gave_up", "failed", "handed_off"]
Mode = Literal["agent", "staff"]
EXCERPT = 20_000
_ENCODER = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":"))


def now() -> datetime:
    return datetime.now(UTC)


@frozen(kw_only=True)
class BaseEvent:
    kind: ClassVar[str]
    offset: int = -1
    created_at: datetime = field(factory=now)
    turn_id: str | None = None

    @cached_property
    def memo(self) -> dict[object, Any]:
        """For small things that a plugin works out from an event and needs again on every later turn."""
        return {}


@frozen(kw_only=True)
class Message(BaseEvent):
    kind = "message"
    source: Literal["customer", "agent", "staff"]
    text: str
    author: str | None = None
    """The name of the member of staff who wrote it."""
    idempotency_key: str | None = None


@frozen(kw_only=True)
class Fragment(BaseEvent):
    """A released part of a streamed reply. The agent's next `Message` starts with these, joined."""

    kind = "fragment"
    text: str


@frozen(kw_only=True)
class ToolStarted(BaseEvent):
    """Stored before the tool runs, so that a crash cannot hide that it may have."""

    kind = "tool_started"
    name: str
    arguments: Mapping[str, Any]
    idempotency_key: str


@frozen(kw_only=True)
class ToolFinished(BaseEvent):
    kind = "tool_finished"
    name: str
    arguments: Mapping[str, Any] = field(factory=dict)
    idempotency_key: str = ""
    status: Literal["succeeded", "failed", "unknown"] = "succeeded"
    """`unknown` when it was cut short, and so may or may not have taken effect."""
    data: Any = None
    fields: Mapping[str, Any] = field(factory=dict)
    canned_responses: tuple[str, ...] = ()
    """Ids of responses, or texts."""
    disclosures: tuple[str, ...] = ()
    hand_off: bool = False

    @cached_property
    def arguments_json(self) -> str:
        return compact_json(self.arguments)

    @cached_property
    def data_json(self) -> str:
        return compact_json(self.data)

    @property
    def data_excerpt(self) -> str:
        """What later turns are shown, so that one huge result cannot fill every prompt after it."""
        text = self.data_json
        return (
            text
            if len(text) <= EXCERPT
            else f"{text[:EXCERPT]}... (the rest is left out; call again if needed)"
        )


@frozen(kw_only=True)
class Flagged(BaseEvent):
    """Moderation stopped a customer's message. No model is shown its text."""

    kind = "flagged"
    message_offset: int
    categories: tuple[str, ...]


@frozen(kw_only=True)
class ModeChanged(BaseEvent):
    kind = "handoff"
    mode: Mode
    """Who has the session from here on."""


@frozen(kw_only=True)
class Status(BaseEvent):
    """The last event of every turn."""

    kind = "status"
    status: Literal["ready"] = "ready"
    outcome: Outcome


Event = Message | Fragment | ToolStarted | ToolFinished | Flagged | ModeChanged | Status

History = tuple[Message | ToolFinished | Flagged, ...]
"""The events that a model may be shown, oldest first. A `Flagged` stands in for the message it stopped."""


def is_customers(event: Event) -> TypeGuard[Message | Flagged]:
    """A customer's message, or what stands in for one in a history."""
    return isinstance(event, Flagged) or (isinstance(event, Message) and event.source == "customer")


def compact_json(value: object) -> str:
    return _ENCODER.encode(value)
