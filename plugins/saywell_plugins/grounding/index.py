"""The values of one source, each with the places where it stands."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from attrs import Factory, frozen

from saywell_plugins.grounding.fields import field_words, is_money, readings
from saywell_plugins.grounding.reading import Key, Meaning, Reader

_LONGEST_CELL = 120
"""Longer text is prose, such as a retrieved passage, which may speak of anything."""
_BETWEEN_WORDS = re.compile(r"[^\w ]|_")
_PLURAL = re.compile(r"s\b")


@frozen(eq=False)
class Row:
    """One of several things of a kind: an item of a list, or one of the calls to a tool."""

    table: Hashable
    fields: set[str] = Factory(set)
    """The keys under which it has values, at any depth."""


class Place(NamedTuple):
    rows: tuple[Row, ...] = ()
    """The rows that hold it, outermost first."""
    field: str = ""
    """Its key in some data. Empty in prose."""
    unit: str = ""


LENGTH = "#"
"""The field of a list's own length."""


class Index:
    def __init__(self, content: Any, reader: Reader, today: date, tool: str | None) -> None:
        self.tool = tool
        self.places: dict[Key, list[Place]] = {}
        self.names: dict[str, set[str]] = {}
        """The short texts in its rows, under their first words."""
        self.units: set[str] = set()
        """What the numbers in its prose count."""
        self.field_words: set[str] = set()
        """The words of the keys under which it has numbers."""
        self.columns: dict[tuple[Hashable, str], list[Decimal]] = {}
        """The amounts that the rows of each table have under one key."""
        self.meanings: list[Meaning] = []
        """Its values in order, if it is a text."""
        walk = _Walk(self, reader, today)
        walk.visit(content, Place(() if tool is None else (Row(tool),)))
        if isinstance(content, str):
            self.meanings = walk.read(content)


def words_of(text: str) -> list[str]:
    return _PLURAL.sub("", _BETWEEN_WORDS.sub(" ", text.casefold())).split()


class _Walk:
    def __init__(self, index: Index, reader: Reader, today: date) -> None:
        self._index, self._reader, self._today = index, reader, today
        self._read: dict[str, list[Meaning]] = {}
        self._names: dict[str, str] = {}

    def read(self, text: str) -> list[Meaning]:
        if text not in self._read:
            self._read[text] = [value.meaning for value in self._reader.read(text, self._today)]
        return self._read[text]

    def visit(self, content: Any, place: Place) -> None:
        if isinstance(content, str):
            self._text(content, place)
        elif isinstance(content, Mapping):
            if _is_table(list(content.values())):
                self._table([[key, item] for key, item in content.items()], place)
            else:
                self._record(content, place)
        elif isinstance(content, list | tuple):
            if len(content) > 1 and all(isinstance(item, Mapping) for item in content):
                self._table(content, place)
            else:
                self._add([("count", len(content))], Place(place.rows, LENGTH))
                for item in content:
                    self.visit(item, place)
        elif isinstance(content, float):
            self._text(f"{content:.2f}", place)
            self._add([("number", Decimal(f"{content:.15g}"))], place)
        elif content is not None and not isinstance(content, bool):
            self._text(str(content), place)

    def _table(self, rows: Sequence[Any], place: Place) -> None:
        self._add([("count", len(rows))], Place(place.rows, LENGTH))
        table = object()
        for row in rows:
            inside = Place((*place.rows, Row(table)), place.field)
            for part in row if isinstance(row, list) else [row]:
                self.visit(part, inside)

    def _record(self, record: Mapping[Any, Any], place: Place) -> None:
        for key, item in record.items():
            here = Place(place.rows, str(key))
            if not here.field.replace("_", "").isalpha():
                self._text(here.field, Place(place.rows))
            for reading in readings(here.field, item, record):
                self.visit(reading, here)

    def _text(self, text: str, place: Place) -> None:
        index, meanings = self._index, self.read(text)
        if len(text) > _LONGEST_CELL:
            place = Place()
        for meaning in meanings:
            self._add(meaning.offers, Place(place.rows, place.field, meaning.unit) if meaning.unit else place)
            if meaning.unit:
                index.units.add(meaning.unit)
            elif meaning.number is not None and place.field:
                index.field_words.update(field_words(place.field))
                if meaning.kind == "amount" or is_money(place.field):
                    table = place.rows[-1].table if place.rows else None
                    index.columns.setdefault((table, place.field), []).append(meaning.number)
        is_name = place.rows and all(meaning.unit for meaning in meanings)
        if is_name and (name := self._name(text)):
            self._add([("name", name)], place)

    def _name(self, text: str) -> str:
        if text not in self._names:
            words = words_of(text)
            self._names[text] = " ".join(words)
            if words:
                self._index.names.setdefault(words[0], set()).add(self._names[text])
        return self._names[text]

    def _add(self, keys: Iterable[Key], place: Place) -> None:
        for row in place.rows:
            row.fields.add(place.field)
        for key in keys:
            places = self._index.places.setdefault(key, [])
            if not places or places[-1] != place:
                places.append(place)


def _is_table(items: list[Any]) -> bool:
    """Whether a mapping with these values is rows by id, rather than one record."""
    return len(items) > 1 and all(
        isinstance(item, Mapping) and item.keys() == items[0].keys() for item in items
    )
