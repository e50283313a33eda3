from collections.abc import Mapping
from datetime import datetime
from typing import Any

from attrs import field, frozen

from saywell.records.events import Event, Mode, now


@frozen(kw_only=True)
class Customer:
    id: str | None = None
    """None for a guest."""
    name: str | None = None
    locale: str | None = None
    metadata: Mapping[str, Any] = field(factory=dict)
    """For your own code. No model is shown it."""


@frozen(kw_only=True)
class SessionInfo:
    id: str
    agent_id: str
    customer_id: str | None = None
    created_at: datetime = field(factory=now)
    title: str | None = None
    locale: str | None = None
    """Takes the place of the customer's."""
    metadata: Mapping[str, Any] = field(factory=dict)
    mode: Mode = "agent"


@frozen
class Summary:
    """Stands in, for models, for every event before `up_to`."""

    text: str
    up_to: int


@frozen(kw_only=True)
class SessionState:
    """Everything that a turn needs from the store, read at one moment."""

    info: SessionInfo
    customer: Customer
    variables: Mapping[str, Any] = field(factory=dict)
    """This customer's stored values for the session's agent."""
    working_set: tuple[str, ...] = ()
    """Ids of the rules that discovery has found, most recently found last."""
    said: tuple[str, ...] = ()
    """Families of the once-per-session responses and opening disclosures that have gone out."""
    summary: Summary | None = None
    awaiting_reply: bool = False
    events: tuple[Event, ...] = ()
    next_offset: int = 0
