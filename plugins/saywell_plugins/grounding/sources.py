"""Everything that may vouch for a value."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from saywell.plugin import plain
from saywell.records import Brief, Example, Flagged, Message, MessageCase, ToolFinished, compact_json


class Source(NamedTuple):
    identity: tuple[date, *tuple[str, ...]]
    """The day that its "tomorrow" counts from, then its content as text."""
    content: Any
    tool: str | None = None

    @property
    def today(self) -> date:
        return self.identity[0]

    @property
    def size(self) -> int:
        return sum(map(len, self.identity[1:]))


def conversation(brief: Brief) -> Iterator[Source]:
    """Its messages and tool calls, newest first."""
    context = brief.context
    if not context.history:
        return
    zone = ZoneInfo(context.agent.timezone) if context.agent.timezone else None
    newest = context.history[-1].created_at.astimezone(zone)
    midnight = newest.replace(hour=0, minute=0, second=0, microsecond=0)
    key = (Source, context.today, midnight.timestamp())
    for event in reversed(context.history):
        if (source := event.memo.get(key)) is None and not isinstance(event, Flagged):
            then = context.today + timedelta((event.created_at - midnight).days)
            source = event.memo[key] = _source_of(event, then)
        if source:
            yield source


def background(case: MessageCase) -> Iterator[Source]:
    """All else that the writer had in view."""
    brief, context = case.brief, case.brief.context
    for text in filter(None, _texts(case)):
        yield Source((context.today, text), text)
    for data in filter(None, (*brief.retrieved, brief.fields, context.variables)):
        content = plain(data)
        yield Source((context.today, "data", compact_json(content)), content)


def _source_of(event: Message | ToolFinished, then: date) -> Source:
    if isinstance(event, Message):
        return Source((then, event.text), event.text)
    identity = (then, event.name, event.arguments_json, event.data_json)
    return Source(identity, {"arguments": event.arguments, "result": event.data}, event.name)


def _texts(case: MessageCase) -> Iterator[str | None]:
    brief, context = case.brief, case.brief.context
    yield from (context.summary, context.customer.name, context.agent.name, context.agent.instructions)
    yield context.today.isoformat()
    yield from brief.variable_notes.values()
    for rule in (*brief.rules, *brief.standing_rules):
        yield rule.content
    for term in (*brief.terms, *brief.standing_terms):
        yield from (term.name, term.description, *term.synonyms)
    inserted = [passage.inserted for passage in case.passages if passage.inserted]
    examples: list[Example] = [*brief.examples, *inserted, *(each.example for each in brief.disclosures)]
    for example in examples:
        yield from (example.text, example.note)
