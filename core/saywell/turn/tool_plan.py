"""Which of the writer's tool calls are to run: not the malformed ones, and none twice."""

import json
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from typing import Any

from attrs import frozen

from saywell.conversion import plain
from saywell.errors import InvalidInputError, suggest
from saywell.records import Event, Tool, ToolCall, ToolFeedback, ToolFinished, ToolStarted

MAX_CALLS_A_STEP = 25
MAX_ARGUMENTS = 100_000
_SAME_NUMBER: Mapping[type, Any] = {Decimal: lambda number: f"{number.normalize():f}"}
"""So that paying 10 and paying 10.00 are one call."""


@frozen
class Runnable:
    call: ToolCall
    tool: Tool
    arguments: Mapping[str, Any]
    plain_arguments: Mapping[str, Any]

    @cached_property
    def identity(self) -> str:
        return json.dumps([self.tool.name, self.plain_arguments], sort_keys=True)

    def repeats(self, earlier: ToolFinished) -> bool:
        return (self.tool.name, self.plain_arguments) == (earlier.name, earlier.arguments)


@frozen
class Plan:
    """For each call of a step: what to run, or the answer that it gets without running."""

    calls: Sequence[ToolCall]
    steps: Sequence[Runnable | ToolFeedback]
    to_run: Sequence[Runnable]

    @classmethod
    def of(cls, calls: Sequence[ToolCall], tools: Sequence[Tool], turn_events: Sequence[Event]) -> "Plan":
        by_name = {tool.name: tool for tool in tools}
        too_many = ToolFeedback(refusal=f"At most {MAX_CALLS_A_STEP} calls can be made at once.")
        steps = [
            _step(c, by_name, turn_events) if n < MAX_CALLS_A_STEP else too_many for n, c in enumerate(calls)
        ]
        distinct: dict[str, Runnable] = {}
        for step in steps:
            if isinstance(step, Runnable):
                distinct.setdefault(step.identity, step)
        return cls(calls, steps, list(distinct.values()))


def _step(call: ToolCall, tools: Mapping[str, Tool], turn_events: Sequence[Event]) -> Runnable | ToolFeedback:
    if call.name not in tools:
        return ToolFeedback(refusal=f"There is no such tool; {suggest(call.name, tools)}")
    try:
        arguments = tools[call.name].parse(_read_arguments(call.arguments))
    except InvalidInputError as error:
        return ToolFeedback(refusal=str(error))
    runnable = Runnable(call, tools[call.name], arguments, plain(arguments, _SAME_NUMBER))
    earlier = _earlier_result(runnable, turn_events)
    return ToolFeedback(result=earlier, repeated=True) if earlier else runnable


def _earlier_result(runnable: Runnable, turn_events: Sequence[Event]) -> ToolFinished | None:
    """A change is made once a turn; a look-up again if it failed or a later call may have outdated it."""
    for event in reversed(turn_events):
        if isinstance(event, ToolFinished) and runnable.repeats(event):
            return event if runnable.tool.consequential or event.status == "succeeded" else None
        if isinstance(event, ToolStarted) and not runnable.tool.consequential:
            return None
    return None


def _read_arguments(text: str) -> Mapping[str, Any]:
    try:
        arguments = json.loads(text.strip() or "{}") if len(text) <= MAX_ARGUMENTS else None
    except (ValueError, RecursionError):
        arguments = None
    if not isinstance(arguments, dict):
        raise InvalidInputError(
            f"The arguments must be one JSON object, of at most {MAX_ARGUMENTS:,} characters."
        )
    return arguments
