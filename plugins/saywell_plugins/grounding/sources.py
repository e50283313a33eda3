"""Everything that may vouch for a value, each piece indexed once and then remembered."""

import asyncio
from collections.abc import Hashable, Iterator
from datetime import date, timedelta
from itertools import islice
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from cachetools import LRUCache

from saywell.plugin import plain
from saywell.records import Brief, Example, Flagged, Message, MessageCase, ToolFinished, compact_json
from saywell_plugins.grounding.index import Index, Row
from saywell_plugins.grounding.reading import Meaning, Reader

_REMEMBERED = 64 * 2**20
"""Roughly how many bytes of indexes are kept."""
QUICK = 2_000
"""Characters that can be read without holding up the event loop."""
_RECENT_MESSAGES = 6


class Source(NamedTuple):
    identity: tuple[str, ...]
    """Equal for equal content."""
    content: Any
    today: date
    """The day that its "tomorrow" counts from."""
    tool: str | None = None
    is_message: bool = False

    @property
    def size(self) -> int:
        return sum(map(len, self.identity))


class Evidence(NamedTuple):
    indexes: list[Index]
    """The conversation's first, newest first."""
    messages: list[tuple[str, list[Meaning]]]
    """The latest messages with their values, newest first."""


class Library:
    def __init__(self) -> None:
        self._indexes: LRUCache[Hashable, tuple[Index, int]] = LRUCache(_REMEMBERED, lambda kept: kept[1])

    async def evidence(self, case: MessageCase, reader: Reader) -> Evidence:
        sources = {(source.identity, source.today, reader): source for source in _sources(case)}
        found = {key: kept[0] for key in sources if (kept := self._indexes.get(key))}
        if missing := {key: source for key, source in sources.items() if key not in found}:

            def build() -> list[Index]:
                return [_index(source, reader) for source in missing.values()]

            is_quick = sum(source.size for source in missing.values()) <= QUICK
            built = build() if is_quick else await asyncio.to_thread(build)
            for (key, source), index in zip(missing.items(), built, strict=True):
                found[key] = index
                self._indexes[key] = (index, min(_bytes_held(source, index), _REMEMBERED))
        messages = (
            (source.content, found[key].meanings) for key, source in sources.items() if source.is_message
        )
        return Evidence([found[key] for key in sources], list(islice(messages, _RECENT_MESSAGES)))


def _bytes_held(source: Source, index: Index) -> int:
    return 1_500 + 2 * source.size + sum(500 + 100 * len(places) for places in index.places.values())


def _index(source: Source, reader: Reader) -> Index:
    row = None if source.tool is None else Row(source.tool)
    return Index(source.content, reader, source.today, row)


def _sources(case: MessageCase) -> Iterator[Source]:
    brief, context = case.brief, case.brief.context
    yield from _conversation(brief)
    for text in _texts(case):
        if text:
            yield Source((text,), text, context.today)
    for data in (*brief.retrieved, brief.fields, context.variables):
        if data:
            content = plain(data)
            yield Source(("data", compact_json(content)), content, context.today)


def _conversation(brief: Brief) -> Iterator[Source]:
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


def _source_of(event: Message | ToolFinished, then: date) -> Source:
    if isinstance(event, Message):
        return Source((event.text,), event.text, then, is_message=True)
    identity = (event.name, event.arguments_json, event.data_json)
    return Source(identity, {"arguments": event.arguments, "result": event.data}, then, event.name)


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
