"""Events as clients see them. The envelope, and the kinds `message`, `status` and `tool`, are Parlant's."""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any, Literal

from attrs import Factory, frozen

from saywell.records import (
    Event,
    Flagged,
    Fragment,
    Message,
    Mode,
    ModeChanged,
    Outcome,
    Status,
    ToolFinished,
    ToolStarted,
)

Kind = Literal["message", "status", "fragment", "tool", "tool_started", "flagged", "handoff"]
Source = Literal["customer", "ai_agent", "human_agent", "system"]
SessionMode = Literal["auto", "manual"]

FOR_CUSTOMERS: frozenset[Kind] = frozenset({"message", "status", "fragment"})
MODES: Mapping[Mode, SessionMode] = {"agent": "auto", "staff": "manual"}
_SOURCES: Mapping[str, Source] = {"customer": "customer", "agent": "ai_agent", "staff": "human_agent"}


@frozen
class Participant:
    display_name: str
    id: str | None = None


@frozen
class MessageData:
    message: str
    participant: Participant


@frozen
class TurnEnd:
    outcome: Outcome
    stage: Literal["completed"] = "completed"


@frozen
class StatusData:
    status: Literal["ready"]
    data: TurnEnd


@frozen
class FragmentData:
    text: str


@frozen
class ToolOutcome:
    status: Literal["succeeded", "failed", "unknown"]
    data: Any
    canned_response_fields: Mapping[str, Any]


@frozen
class ToolCallView:
    tool_id: str
    arguments: Mapping[str, Any]
    idempotency_key: str
    result: Annotated[ToolOutcome | None, "Null in `tool_started`."] = None


@frozen
class ToolData:
    tool_calls: list[ToolCallView]


@frozen
class FlaggedData:
    message_offset: int
    categories: tuple[str, ...]


@frozen
class HandoffData:
    mode: SessionMode


Data = MessageData | StatusData | FragmentData | ToolData | FlaggedData | HandoffData


@frozen(kw_only=True)
class EventView:
    id: str
    offset: Annotated[int, "Rises within a session. Events that the caller is not shown leave gaps."]
    kind: Kind
    source: Source
    creation_utc: datetime
    data: Data
    turn_id: Annotated[str | None, "Of the turn that wrote the event."]
    trace_id: Annotated[str, "`turn_id`, or else `id`."]
    correlation_id: Annotated[str, "The same as `trace_id`."]
    metadata: Annotated[Mapping[str, Any], "Always empty."] = Factory(dict)
    deleted: Annotated[bool, "Always false."] = False


def event_view(event: Event, session_id: str, agent_name: str) -> EventView:
    kind, source, data = _content(event, agent_name)
    event_id = f"{session_id}-{event.offset}"
    return EventView(
        id=event_id,
        offset=event.offset,
        kind=kind,
        source=source,
        creation_utc=event.created_at,
        data=data,
        turn_id=event.turn_id,
        trace_id=event.turn_id or event_id,
        correlation_id=event.turn_id or event_id,
    )


def _content(event: Event, agent_name: str) -> tuple[Kind, Source, Data]:
    match event:
        case Message():
            name = agent_name if event.source == "agent" else event.author or event.source.title()
            return "message", _SOURCES[event.source], MessageData(event.text, Participant(name))
        case Status():
            return "status", "ai_agent", StatusData(event.status, TurnEnd(event.outcome))
        case Fragment():
            return "fragment", "ai_agent", FragmentData(event.text)
        case ToolStarted():
            call = ToolCallView(event.name, event.arguments, event.idempotency_key)
            return "tool_started", "system", ToolData([call])
        case ToolFinished():
            outcome = ToolOutcome(event.status, event.data, event.fields)
            call = ToolCallView(event.name, event.arguments, event.idempotency_key, outcome)
            return "tool", "system", ToolData([call])
        case Flagged():
            return "flagged", "system", FlaggedData(event.message_offset, event.categories)
        case ModeChanged():
            return "handoff", "system", HandoffData(MODES[event.mode])
