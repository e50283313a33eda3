"""Decides, for each value that a draft claims, whether something vouches for it."""

from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from itertools import combinations, islice
from typing import Literal

from saywell_plugins.grounding import totals
from saywell_plugins.grounding.draft import NEARBY, Draft, Span, is_loose
from saywell_plugins.grounding.fields import field_words, is_never_money
from saywell_plugins.grounding.index import LENGTH, Index, Place
from saywell_plugins.grounding.reading import PERIODS, Meaning, Value
from saywell_plugins.grounding.rows import COMMON, Mentions, belongs
from saywell_plugins.grounding.sources import Evidence

Fault = Literal["unsourced", "misplaced"]

_NEIGHBOURS = 24
"""How many of the values around one may be what it was worked out from."""


class Audit:
    def __init__(self, draft: Draft, evidence: Evidence) -> None:
        self._draft, self._evidence, self._indexes = draft, evidence, evidence.indexes
        self._tabular = [index for index in self._indexes if index.has_rows]
        self._mentions: dict[Span | int, Mentions] = {}
        self._sightings: dict[Meaning, list[tuple[Index, Place]]] = {}
        self._worked_out: set[Meaning] = set()

    def faults(self) -> list[tuple[Value, Fault]]:
        faults = [(value, fault) for value in self._draft.claims if (fault := self._fault(value))]
        if not faults:
            return []
        # Lines are worked out before their total, so a second round may rest on the first.
        unsourced = [value for value in self._draft.values if not self._seen(value.meaning)]
        self._worked_out = {value.meaning for value in unsourced if self._follows(value)}
        faults = [(value, fault) for value, fault in faults if not self._follows(value)]
        # When an id and a value do not go together, it is the value that is likely to be wrong.
        but_ids = [
            (value, fault) for value, fault in faults if (value.meaning.kind, fault) != ("id", "misplaced")
        ]
        return but_ids if any(fault == "misplaced" for _, fault in but_ids) else faults

    def _fault(self, value: Value) -> Fault | None:
        meaning = value.meaning
        sightings = self._seen(meaning)
        if len(sightings) > COMMON:
            return None
        places = [
            place for index, place in sightings if not self._counts_something_else(meaning, index, place)
        ]
        if not places:
            return None if is_loose(value) and not self._is_counted(meaning.unit) else "unsourced"
        if any(not place.rows for place in places) or is_loose(value):
            return None
        is_in_its_row = any(belongs(meaning, place, self._surroundings(value)) for place in places)
        return None if is_in_its_row else "misplaced"

    def _seen(self, meaning: Meaning) -> list[tuple[Index, Place]]:
        if meaning not in self._sightings:
            keys = set(meaning.seeks)
            everywhere = (
                (index, place)
                for index in self._indexes
                for key in index.places.keys() & keys
                for place in index.places[key]
            )
            self._sightings[meaning] = list(islice(everywhere, COMMON + 1))
        return self._sightings[meaning]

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
        return any(unit in index.units or unit in index.field_words for index in self._indexes)

    def _surroundings(self, value: Value) -> Iterator[Mentions]:
        yield self._mentioned_in(self._draft.sentence(value))
        yield self._mentioned_in(self._draft.stretch(value))
        for age, (text, meanings) in enumerate(self._evidence.messages):
            if age not in self._mentions:
                self._mentions[age] = Mentions(
                    text[-NEARBY:], meanings[-COMMON:], self._tabular, is_draft=False
                )
            yield self._mentions[age]

    def _mentioned_in(self, span: Span) -> Mentions:
        if span not in self._mentions:
            meanings = [value.meaning for value in self._draft.within(span)]
            self._mentions[span] = Mentions(
                self._draft.text[slice(*span)], meanings, self._tabular, is_draft=True
            )
        return self._mentions[span]

    def _follows(self, value: Value) -> bool:
        """Whether it can be worked out from values that have a source."""
        meaning, draft = value.meaning, self._draft
        if meaning.number is None:
            return False
        if meaning.kind == "amount":
            is_total = meaning.number in self._column_totals
            return is_total or totals.from_stated(meaning.number, self._stated(value), self._indexes)
        if meaning.unit in ("day", "night"):
            days = [each.day for each in self._stated(value) if each.day]
            return any(abs(a - b).days == meaning.number for a, b in combinations(days[:2], 2))
        if meaning.kind == "number" and meaning.unit not in PERIODS and meaning.number > 1:
            counts = self._mentioned_in(draft.sentence(value)).counts()
            return meaning.number in counts | draft.list_lengths(draft.stretch(value))
        return False

    def _stated(self, value: Value) -> list[Meaning]:
        """The values with a source that were said around this one, nearest first."""
        around = self._draft.within((value.start - NEARBY, value.start + NEARBY))
        nearest = sorted(around, key=lambda other: abs(other.start - value.start))[:_NEIGHBOURS]
        meanings = [other.meaning for other in nearest]
        stated = [each for each in meanings if each in self._worked_out or self._seen(each)]
        for _, earlier in self._evidence.messages[:2]:
            stated += earlier[-_NEIGHBOURS:]
        return stated

    @cached_property
    def _column_totals(self) -> set[Decimal]:
        return totals.of_columns(self._indexes)
