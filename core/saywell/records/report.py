"""The account of one turn. Without its prompts, it is the record that is stored with the reply."""

import json
from collections.abc import Iterable
from datetime import datetime
from typing import Any, Literal, get_args

from attrs import Factory, define, evolve, field, frozen

from saywell.records.catalogue import Catalogue
from saywell.records.context import TurnContext
from saywell.records.effort import Effort
from saywell.records.events import Outcome, now
from saywell.records.fates import Fate, Reader, Shortlist, fates_of
from saywell.records.models import ToolCall, Usage
from saywell.records.prompts import BuiltSection
from saywell.records.review import Violation

RuleReason = Literal[
    "matcher", "model", "entailed", "outranked", "dependency_unmet", "not_judged", "not_discovered"
]
_NO_CATALOGUE = Catalogue()


@define(kw_only=True)
class ModelCall:
    route: str
    provider: str
    model: str | None = None
    started: float
    """Seconds into the turn."""
    duration: float = 0.0
    status: Literal["completed", "failed", "discarded"] = "discarded"
    error: str | None = None
    usage: Usage = Usage()
    cost: float | None = None
    """None when the model's configuration has no price."""
    sections: tuple[BuiltSection, ...] = ()


def total_cost(calls: Iterable[ModelCall]) -> float | None:
    """None if no call has a price."""
    costs = [call.cost for call in calls if call.cost is not None]
    return sum(costs) if costs else None


@frozen(kw_only=True)
class ToolRun:
    name: str
    arguments: Any
    status: Literal["succeeded", "failed", "unknown", "repeated", "refused"]
    started: float
    duration: float = 0.0
    data: Any = None
    error: str | None = None


@frozen(kw_only=True)
class Draft:
    text: str
    tool_calls: tuple[ToolCall, ...] = ()
    reviewers: tuple[str, ...] = ()
    """Those that read it."""
    findings: tuple[Violation, ...] = ()
    violations: tuple[Violation, ...] = ()
    corrected_reasoning: str = ""

    @property
    def passed(self) -> bool:
        return not self.violations


@frozen(kw_only=True)
class RuleFate:
    id: str
    shown: bool = False
    matched: bool = False
    reason: RuleReason = "not_discovered"


@frozen
class FieldValue:
    name: str
    value: Any
    source: str


@frozen
class Insertion:
    """Approved text that code put in the reply."""

    text: str
    id: str | None = None
    version: str | None = None
    approved_by: str | None = None


@frozen
class PromptOverride:
    section: str
    builder: str
    template: str | None
    """None when the section was vetoed."""


@define(kw_only=True)
class TurnReport:
    turn_id: str
    session_id: str
    agent_id: str
    catalogue_version: str = ""
    started_at: datetime = Factory(now)
    duration: float = 0.0
    effort: Effort = Effort.MEDIUM
    question: str = ""
    text: str = ""
    outcome: Outcome | None = None
    error: str | None = None
    """Why the turn gave up or failed. For operators, never for customers."""
    retries: int = 0
    early_starts: list[bool] = Factory(list)
    """For each time that the writer started before the rule verdict, whether its work was kept."""
    rules: list[RuleFate] = Factory(list)
    """Those that were shown or judged; `rule_fates` has them all."""
    shortlists: list[Shortlist] = Factory(list)
    fields: list[FieldValue] = Factory(list)
    calls: list[ModelCall] = Factory(list)
    tools: list[ToolRun] = Factory(list)
    drafts: list[Draft] = Factory(list)
    inserted: list[Insertion] = Factory(list)
    overrides: list[PromptOverride] = Factory(list)
    warnings: list[str] = Factory(list)
    catalogue: Catalogue = field(default=_NO_CATALOGUE, init=False, repr=False, eq=False)

    @property
    def usage(self) -> Usage:
        return sum((call.usage for call in self.calls), Usage())

    @property
    def cost(self) -> float | None:
        return total_cost(self.calls)

    def shortlist(self, reader: Reader = "writer") -> Shortlist | None:
        """The last selection made for a reader, if it was given any."""
        return next((s for s in reversed(self.shortlists) if s.reader == reader), None)

    def fate(self, response_id: str, reader: Reader = "writer") -> Fate:
        """Why a response did or did not reach a reader."""
        return next(fates_of([response_id], reader, self.shortlist(reader), self.catalogue))

    def fates(self, reader: Reader = "writer") -> list[Fate]:
        return list(fates_of(self.catalogue.responses, reader, self.shortlist(reader), self.catalogue))

    def rule_fates(self) -> list[RuleFate]:
        known = {fate.id: fate for fate in self.rules}
        return [known.get(rule_id) or RuleFate(id=rule_id) for rule_id in self.catalogue.rules]

    def record(self) -> "TurnReport":
        return evolve(self, calls=[evolve(call, sections=()) for call in self.calls])

    def to_dict(self) -> dict[str, Any]:
        from saywell.conversion import plain  # which imports the records

        return {
            **plain(self),
            "rules": plain(self.rule_fates()),
            "fates": [fate.to_dict() for reader in get_args(Reader) for fate in self.fates(reader)],
            "usage": plain(self.usage),
            "cost": self.cost,
        }

    def to_json(self, indent: int | None = None) -> str:
        return json.dumps(self.to_dict(), ensure_ascii=False, indent=indent)


@frozen(kw_only=True)
class Reply:
    messages: tuple[str, ...]
    """What the agent said in the turn: any words before a tool call, then its answer."""
    outcome: Outcome
    report: TurnReport = field(repr=False)

    @property
    def text(self) -> str:
        return "\n\n".join(self.messages)

    @property
    def error(self) -> str | None:
        return self.report.error


@frozen(kw_only=True)
class GivingUp:
    """What `on_giving_up` is told, before the fallback is sent."""

    context: TurnContext
    outcome: Outcome
    reason: str
    report: TurnReport


@frozen
class HandOff:
    """What `on_giving_up` returns to pass the session to staff, with a text in place of the fallback."""

    text: str | None = None
