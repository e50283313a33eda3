from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from attrs import frozen

from saywell.records.context import TurnContext
from saywell.records.effort import Effort, Weight
from saywell.records.tools import RetrieverResult, Tool

Matcher = Callable[[TurnContext], Awaitable[bool]]
FieldProvider = Callable[[TurnContext], Awaitable[Mapping[str, Any] | None]]
Retriever = Callable[[TurnContext], Awaitable[RetrieverResult | None]]


async def MATCH_ALWAYS(context: TurnContext) -> bool:
    """The matcher of a rule that applies on every turn."""
    return True


@frozen(kw_only=True)
class Rule:
    """A policy, or an observation: a rule that names a situation and instructs nothing."""

    id: str
    content: str
    is_observation: bool = False
    signals: tuple[str, ...] = ()
    weight: Weight = Weight.MEDIUM
    matcher: Matcher | None = None
    tools: tuple[Tool, ...] = ()
    canned_responses: tuple[str, ...] = ()
    disclosures: tuple[str, ...] = ()
    field_provider: FieldProvider | None = None
    retrievers: tuple[Retriever, ...] = ()
    trigger_effort: Effort | None = None
    trigger_message_review: bool = False
    trigger_tool_review: bool = False
    outranks: tuple[str, ...] = ()
    depends_on: tuple[str, ...] = ()
    entails: tuple[str, ...] = ()

    @property
    def has_trigger(self) -> bool:
        return self.trigger_effort is not None or self.trigger_message_review or self.trigger_tool_review

    @property
    def is_always_judged(self) -> bool:
        return self.weight is Weight.HIGH or self.has_trigger or bool(self.disclosures)

    @property
    def runs_code_when_matched(self) -> bool:
        return bool(self.field_provider or self.retrievers)
