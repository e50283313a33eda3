"""The agent and the conversation, as code that runs during a turn sees them."""

import re
from collections.abc import Mapping
from datetime import date
from typing import Any

from attrs import field, frozen

from saywell.records.effort import Effort
from saywell.records.events import History, Message, ToolFinished
from saywell.records.sessions import Customer


@frozen(kw_only=True, eq=False)
class AgentProfile:
    id: str
    name: str
    instructions: str
    effort: Effort = Effort.MEDIUM
    message_review: bool = False
    tool_review: bool = False
    approved_only: bool = False
    fallback: str = "I'm sorry, I can't help with that right now. Please try again or contact our team."
    no_match: str = "I'm sorry, I don't have an answer to that. Could you put it another way?"
    forbidden: tuple[str | re.Pattern[str], ...] = ()
    fallback_locale: str | None = None
    timezone: str | None = None


@frozen(kw_only=True)
class Term:
    name: str
    description: str
    synonyms: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        return self.name


@frozen(kw_only=True)
class TurnContext:
    """What a matcher, retriever or field provider is given."""

    agent: AgentProfile
    today: date
    session_id: str | None = None
    customer: Customer = field(factory=Customer)
    locale: str | None = None
    variables: Mapping[str, Any] = field(factory=dict)
    glossary: Mapping[str, str] = field(factory=dict)
    summary: str | None = None
    history: History = ()
    """The conversation since the summary, up to this moment."""
    text: str = ""
    """What the customer has just written: every message that this turn answers."""
    flagged: bool = False
    """Moderation stopped one of those messages, so it is not in `text` and no tool is offered."""
    tool_results: tuple[ToolFinished, ...] = ()
    """Those of this turn."""

    def earlier_messages(self, limit: int) -> tuple[Message, ...]:
        """Up to `limit` messages from before what the customer has just written, oldest first."""
        found: list[Message] = []
        unseen = len(self.text)
        for event in reversed(self.history):
            if not isinstance(event, Message):
                continue
            if unseen > 0:
                unseen -= len(event.text) + 1 if event.source == "customer" else 0
            elif len(found) < limit:
                found.append(event)
            else:
                break
        return tuple(reversed(found))
