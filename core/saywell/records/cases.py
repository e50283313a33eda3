"""What each model is to be asked. The default prompts turn one of these into sections."""

from collections.abc import Mapping
from typing import Any, ClassVar

from attrs import field, frozen

from saywell.records.context import AgentProfile, Term, TurnContext
from saywell.records.effort import Effort
from saywell.records.events import History, ToolFinished
from saywell.records.models import Route, ToolCall
from saywell.records.prompts import Section
from saywell.records.responses import Example
from saywell.records.review import Disclosure, Passage, Verdict, Violation, joined
from saywell.records.rules import Rule
from saywell.records.tools import Tool


@frozen(kw_only=True)
class Brief:
    """All that the writer has in view. `standing_` things are the same for every session."""

    route: ClassVar[Route] = Route.REACT
    context: TurnContext
    effort: Effort = Effort.MEDIUM
    standing_rules: tuple[Rule, ...] = ()
    rules: tuple[Rule, ...] = ()
    standing_terms: tuple[Term, ...] = ()
    terms: tuple[Term, ...] = ()
    tools: tuple[Tool, ...] = ()
    examples: tuple[Example, ...] = ()
    disclosures: tuple[Disclosure, ...] = ()
    retrieved: tuple[Any, ...] = ()
    """The `data` of this turn's retrievers."""
    fields: Mapping[str, Any] = field(factory=dict)
    variable_notes: Mapping[str, str] = field(factory=dict)
    sent: str = ""
    """The part of the message being written that the customer already has."""


@frozen
class Update:
    """What has changed for the writer since it called tools."""

    route: ClassVar[Route] = Route.REACT
    before: Brief
    after: Brief


@frozen
class Correction:
    """Why the writer is to try its step again."""

    route: ClassVar[Route] = Route.REACT
    verdict: Verdict
    brief: Brief
    sent: str = ""


@frozen(kw_only=True)
class ToolFeedback:
    """The answer to one tool call: its result, or why it was not run."""

    route: ClassVar[Route] = Route.REACT
    result: ToolFinished | None = None
    repeated: bool = False
    """The call had already been made in this turn, and `result` is from then."""
    refusal: str | None = None


@frozen(kw_only=True)
class MatchCase:
    route: ClassVar[Route] = Route.RANK
    context: TurnContext
    standing: tuple[Rule, ...] = ()
    """Candidates that are judged on every turn of every session."""
    candidates: tuple[Rule, ...] = ()
    standing_terms: tuple[Term, ...] = ()
    terms: tuple[Term, ...] = ()


@frozen(kw_only=True)
class PruneCase:
    route: ClassVar[Route] = Route.RANK
    context: TurnContext
    rules: tuple[Rule, ...]
    keep: int


@frozen(kw_only=True)
class CompactCase:
    route: ClassVar[Route] = Route.COMPACTION
    agent: AgentProfile
    summary: str | None
    history: History


@frozen(kw_only=True)
class MessageCase:
    """A draft, or in a stream one sentence of it, up for review."""

    route: ClassVar[Route] = Route.REVIEW_MESSAGE
    brief: Brief
    passages: tuple[Passage, ...]
    sent: str = ""
    """What came before it in the same message. The customer has that already."""
    examples: tuple[Example, ...] = ()
    """The reviewer's own, ranked against the draft. Screens get none."""
    pending_calls: tuple[ToolCall, ...] = ()
    """Tools that will run once this message is out."""
    findings: tuple[Violation, ...] = ()
    """What the screens suspect."""
    findings_only: bool = False
    """No review was asked for, so only the findings are to be judged."""

    @property
    def draft(self) -> str:
        return joined(self.passages)


@frozen(kw_only=True)
class ToolCase:
    route: ClassVar[Route] = Route.REVIEW_TOOLS
    brief: Brief
    calls: tuple[ToolCall, ...]


@frozen
class OwnPrompt:
    """A plugin's own sections, to be sent on one of the routes."""

    route: Route
    sections: tuple[Section, ...]


Case = (
    Brief | Update | Correction | ToolFeedback | MatchCase | PruneCase | CompactCase | MessageCase | ToolCase
)


@frozen(kw_only=True)
class Outgoing:
    """Text at the exit, with what its checks need to know."""

    agent: AgentProfile
    passages: tuple[Passage, ...]
    sent: str = ""
    """All of this turn's reply that the customer already has."""
    is_last: bool = True
    """Nothing will follow in this turn."""
    offered: Mapping[str, Example] = field(factory=dict)
    """The exact responses that the writer may insert, by handle."""
    disclosures: tuple[Disclosure, ...] = ()
    internal_tags: frozenset[str] = frozenset()
    """The tags that the prompts are laid out with."""

    @property
    def text(self) -> str:
        return joined(self.passages)
