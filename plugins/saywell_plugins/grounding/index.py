"""The values of one source, each with the places where it stands."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from itertools import count
from typing import Any, NamedTuple

from saywell_plugins.grounding.fields import field_words, is_money, readings
from saywell_plugins.grounding.reading import Key, Meaning, Reader

COMMON = 64
"""What stands in more places than this points to no row in particular."""
LENGTH = "#"
"""The field of a list's own length."""

_LONGEST_CELL = 120
"""Longer text is prose, such as a retrieved passage, which may speak of anything."""
_TEXTS_REMEMBERED = 512
_BETWEEN_WORDS = re.compile(r"[^\w ]|_")
_PLURAL = re.compile(r"s\b")
_SERIALS = count()

Table = str | int
"""A tool's name, or a list's serial number."""
Row = tuple[Table, int]
"""One of several things of a kind: an item of a list, or one of the calls to a tool."""
Rows = tuple[Row, ...]


class Place(NamedTuple):
    rows: Rows
    """The rows that hold it, outermost first."""
    field: str
    """Its key in some data. Empty in prose."""
    unit: str


class Index:
    def __init__(self, content: Any, reader: Reader, today: date, tool: str | None) -> None:
        self.tool = tool
        self.places: dict[Key, tuple[tuple[Rows, str, str], ...]] = {}
        """Bare tuples, which the garbage collector skips: objects for each cell would stall the process."""
        self.rows_with: dict[str, set[Row]] = defaultdict(set)
        """The rows that have a value under each key, at any depth."""
        self.names: dict[str, set[str]] = defaultdict(set)
        """The short texts in its rows, under their first words."""
        self.units: set[str] = set()
        """What the numbers in its prose count."""
        self.field_words: set[str] = set()
        """The words of the keys under which it has numbers."""
        self.columns: dict[tuple[Table | None, str], list[Decimal]] = defaultdict(list)
        """The amounts that the rows of each table have under one key."""
        walk = _Walk(self, reader, today)
        walk.visit(content, () if tool is None else ((tool, next(_SERIALS)),), "")
        self.last_meanings = walk.read(content)[-COMMON:] if isinstance(content, str) else []
        """The values that it ends with, if it is a text."""

    def find(self, key: Key) -> Iterator[Place]:
        """Where the key stands, up to one place more than `COMMON`."""
        return map(Place._make, self.places[key])


def words_of(text: str) -> list[str]:
    return _PLURAL.sub("", _BETWEEN_WORDS.sub(" ", text.casefold())).split()


class _Walk:
    def __init__(self, index: Index, reader: Reader, today: date) -> None:
        self._index, self._reader, self._today = index, reader, today
        self._read: dict[str, list[Meaning]] = {}
        self._names: dict[str, str] = {}

    def read(self, text: str) -> list[Meaning]:
        if text not in self._read:
            if len(self._read) == _TEXTS_REMEMBERED:
                self._read.clear()
            self._read[text] = [value.meaning for value in self._reader.read(text, self._today)]
        return self._read[text]

    def visit(self, content: Any, rows: Rows, field: str) -> None:
        if isinstance(content, str):
            self._text(content, rows, field)
        elif isinstance(content, Mapping):
            if _is_table(list(content.values())):
                self._table(list(content.items()), rows, field)
            else:
                self._record(content, rows)
        elif isinstance(content, list | tuple):
            if len(content) > 1 and all(isinstance(item, Mapping) for item in content):
                self._table([(item,) for item in content], rows, field)
            else:
                self._add([("count", len(content))], rows, LENGTH)
                for item in content:
                    self.visit(item, rows, field)
        elif isinstance(content, float):
            self._text(f"{content:.2f}", rows, field)
            self._add([("number", Decimal(f"{content:.15g}"))], rows, field)
        elif content is not None and not isinstance(content, bool):
            self._text(str(content), rows, field)

    def _table(self, items: Sequence[tuple[Any, ...]], rows: Rows, field: str) -> None:
        self._add([("count", len(items))], rows, LENGTH)
        table = next(_SERIALS)
        for number, parts in enumerate(items):
            inside = (*rows, (table, number))
            for part in parts:
                self.visit(part, inside, field)

    def _record(self, record: Mapping[Any, Any], rows: Rows) -> None:
        for key, item in record.items():
            field = str(key)
            if not field.replace("_", "").isalpha() or field.lower() in self._reader.weekdays:
                self._text(field, rows, "")
            for reading in readings(field, item, record):
                self.visit(reading, rows, field)

    def _text(self, text: str, rows: Rows, field: str) -> None:
        index, meanings = self._index, self.read(text)
        if len(text) > _LONGEST_CELL:
            rows, field = (), ""
        for meaning in meanings:
            self._add(meaning.offers, rows, field, meaning.unit)
            if meaning.unit:
                index.units.add(meaning.unit)
            elif meaning.number is not None and field:
                index.field_words.update(field_words(field))
                if meaning.kind == "amount" or is_money(field):
                    index.columns[rows[-1][0] if rows else None, field].append(meaning.number)
        is_name = rows and all(meaning.unit for meaning in meanings)
        if is_name and (name := self._name(text)):
            self._add([("name", name)], rows, field)

    def _name(self, text: str) -> str:
        if text not in self._names:
            words = words_of(text)
            self._names[text] = " ".join(words)
            if words:
                self._index.names[words[0]].add(self._names[text])
        return self._names[text]

    def _add(self, keys: Iterable[Key], rows: Rows, field: str, unit: str = "") -> None:
        self._index.rows_with[field].update(rows)
        places, place = self._index.places, (rows, field, unit)
        for key in keys:
            before = places.get(key)
            if not before:
                places[key] = (place,)
            elif len(before) <= COMMON and before[-1] != place:
                places[key] = (*before, place)


def _is_table(items: list[Any]) -> bool:
    """Whether a mapping with these values is rows by id, rather than one record."""
    return len(items) > 1 and all(
        isinstance(item, Mapping) and item.keys() == items[0].keys() for item in items
    )
