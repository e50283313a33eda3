"""Decides, for each value that a draft claims, whether something vouches for it."""

from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from itertools import combinations
from typing import Literal

from saywell_plugins.grounding import totals
from saywell_plugins.grounding.draft import NEARBY, Draft, Span, is_loose
from saywell_plugins.grounding.evidence import Evidence
from saywell_plugins.grounding.fields import field_words, is_never_money
from saywell_plugins.grounding.index import COMMON, LENGTH, Index, Place
from saywell_plugins.grounding.reading import PERIODS, Meaning, Value
from saywell_plugins.grounding.rows import Mentions, belongs

Fault = Literal["unsourced", "misplaced"]
Indexes = tuple[Index, ...]

_NEIGHBOURS = 24
"""How many of the values around one may be what it was worked out from."""


class Audit:
    def __init__(self, draft: Draft, evidence: Evidence) -> None:
        self._draft, self._evidence = draft, evidence
        self._mentions: dict[tuple[Span | int, Indexes], Mentions] = {}
        self._seen: dict[Meaning, bool] = {}
        self._worked_out: set[Meaning] = set()

    def faults(self) -> list[tuple[Value, Fault]]:
        faults = [(value, fault) for value in self._draft.claims if (fault := self._fault(value))]
        if not faults:
            return []
        # Lines are worked out before their total, so a second round may rest on the first.
        unsourced = [value for value in self._draft.values if not self._is_seen(value.meaning)]
        self._worked_out = {value.meaning for value in unsourced if self._follows(value)}
        faults = [(value, fault) for value, fault in faults if not self._follows(value)]
        # When an id and a value do not go together, it is the value that is likely to be wrong.
        but_ids = [
            (value, fault) for value, fault in faults if (value.meaning.kind, fault) != ("id", "misplaced")
        ]
        return but_ids if any(fault == "misplaced" for _, fault in but_ids) else faults

    def _fault(self, value: Value) -> Fault | None:
        """Reads no further than the first place that vouches for the value."""
        meaning, is_elsewhere = value.meaning, False
        for passed_over, (index, place) in enumerate(self._sightings(meaning)):
            if passed_over == COMMON:
                return None
            if not self._counts_something_else(meaning, index, place):
                if is_loose(value) or self._is_in_its_row(value, index, place):
                    return None
                is_elsewhere = True
        if is_elsewhere:
            return "misplaced"
        return None if is_loose(value) and not self._is_counted(meaning.unit) else "unsourced"

    def _sightings(self, meaning: Meaning) -> Iterator[tuple[Index, Place]]:
        keys = set(meaning.seeks)
        for index in self._evidence:
            for key in index.places.keys() & keys:
                yield from ((index, place) for place in index.find(key))

    def _is_seen(self, meaning: Meaning) -> bool:
        if meaning not in self._seen:
            self._seen[meaning] = any(self._sightings(meaning))
        return self._seen[meaning]

    def _counts_something_else(self, meaning: Meaning, index: Index, place: Place) -> bool:
        """Whether the 3 found for "3 rooms" counts nights, while the rooms have a number of their own."""
        unit = meaning.unit
        if meaning.kind == "amount":
            return is_never_money(place.field)
        if meaning.number is None or meaning.number >= 1000:  # too large to be there by chance
            return False
        if not unit or unit == place.unit or unit in field_words(place.field):
            return False
        if place.unit:
            return not (unit in PERIODS and place.unit in PERIODS) and self._is_counted(unit)
        if place.field == LENGTH:
            return False
        return bool(place.field) and (unit in index.field_words or unit in index.units)

    def _is_counted(self, unit: str) -> bool:
        return any(unit in index.units or unit in index.field_words for index in self._evidence)

    def _is_in_its_row(self, value: Value, index: Index, place: Place) -> bool:
        if not place.rows:
            return True
        indexes = self._evidence.beside(index)
        if index.tool is not None and len(indexes) == len(place.rows) == 1:
            return True  # a tool's only call has no other to be mistaken for
        return belongs(value.meaning, place, self._surroundings(value, indexes))

    def _surroundings(self, value: Value, indexes: Indexes) -> Iterator[Mentions]:
        yield self._mentioned_in(self._draft.sentence(value), indexes)
        yield self._mentioned_in(self._draft.stretch(value), indexes)
        for age, (text, meanings) in enumerate(self._evidence.messages()):
            if (key := (age, indexes)) not in self._mentions:
                self._mentions[key] = Mentions(text[-NEARBY:], meanings, indexes, is_draft=False)
            yield self._mentions[key]

    def _mentioned_in(self, span: Span, indexes: Indexes) -> Mentions:
        if (key := (span, indexes)) not in self._mentions:
            meanings = [value.meaning for value in self._draft.within(span)]
            self._mentions[key] = Mentions(self._draft.text[slice(*span)], meanings, indexes, is_draft=True)
        return self._mentions[key]

    def _follows(self, value: Value) -> bool:
        """Whether it can be worked out from values that have a source."""
        meaning, draft = value.meaning, self._draft
        if meaning.number is None:
            return False
        if meaning.kind == "amount":
            is_total = meaning.number in self._column_totals
            return is_total or totals.from_stated(meaning.number, self._stated(value), self._evidence)
        if meaning.unit in ("day", "night"):
            days = [each.day for each in self._stated(value) if each.day]
            return any(abs(a - b).days == meaning.number for a, b in combinations(days[:2], 2))
        if meaning.kind == "number" and meaning.unit not in PERIODS and meaning.number > 1:
            counts = self._mentioned_in(draft.sentence(value), tuple(self._evidence)).counts()
            return meaning.number in counts | draft.list_lengths(draft.stretch(value))
        return False

    def _stated(self, value: Value) -> list[Meaning]:
        """The values with a source that were said around this one, nearest first."""
        around = self._draft.within((value.start - NEARBY, value.start + NEARBY))
        nearest = sorted(around, key=lambda other: abs(other.start - value.start))[:_NEIGHBOURS]
        meanings = [other.meaning for other in nearest]
        stated = [each for each in meanings if each in self._worked_out or self._is_seen(each)]
        for _, earlier in self._evidence.messages(2):
            stated += earlier[-_NEIGHBOURS:]
        return stated

    @cached_property
    def _column_totals(self) -> set[Decimal]:
        return totals.of_columns(self._evidence)
