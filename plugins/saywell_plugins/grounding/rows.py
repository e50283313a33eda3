"""Ties a value to the row that its sentence is about, so that one order's total cannot pass for another's."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence

from saywell_plugins.grounding.index import COMMON, Index, Place, Row, Table, words_of
from saywell_plugins.grounding.reading import Key, Meaning

_MOVES_ON = re.compile(
    r"\b(?:another|others?|also|else|instead|alternatives?|alternatively|options?|new"
    r"|than|cheaper|cheapest|earliest|latest|lowest|highest)\b",
    re.IGNORECASE,
)
"""Words that turn to a row other than the one named before."""

_Cell = tuple[str, Hashable]
"""A field of a row, and what in the text matched it."""


class Mentions:
    """Which cells of which rows a stretch of text mentions."""

    def __init__(
        self, text: str, meanings: Iterable[Meaning], indexes: Sequence[Index], *, is_draft: bool
    ) -> None:
        self._indexes, self._is_draft = indexes, is_draft
        self.moves_on = bool(_MOVES_ON.search(text))
        self._tables: dict[Table, dict[Row, set[_Cell]]] = defaultdict(lambda: defaultdict(set))
        words = words_of(text)
        line, distinct = f" {' '.join(words)} ", set(words)
        values: dict[Key, Hashable] = {
            key: each.seeks for each in meanings if _can_point(each) for key in each.seeks
        }
        for index in indexes:
            names = (name for word in index.names.keys() & distinct for name in index.names[word])
            said = {key: values[key] for key in index.places.keys() & values.keys()}
            said |= {("name", name): name for name in names if f" {name} " in line}
            for key, what in said.items():
                self._note(index, key, what)

    def favours(self, row: Row, field: str, value: Meaning) -> bool | None:
        """Whether no other row fits better, leaving the value itself aside. None if the text does not say."""
        rows = self._tables.get(row[0], {})
        if len(rows) > COMMON:
            return True
        fits = {
            other: {what for name, what in cells if name != field and what != value.seeks}
            for other, cells in rows.items()
        }
        own = fits.get(row, set())
        rivals = (other for other in rows if own < fits[other] and self._has(other, field))
        # A draft that gives the other row's value too is speaking of both.
        if any(not (self._is_draft and field in dict(rows[other])) for other in rivals):
            return False
        return True if own else None

    def counts(self) -> set[int]:
        """How many rows share each thing mentioned, as in "2 pending orders"."""
        tallies = (
            Counter(cell for cells in rows.values() for cell in cells) for rows in self._tables.values()
        )
        return {count for tally in tallies for count in tally.values()}

    def _has(self, row: Row, field: str) -> bool:
        return any(row in index.rows_with.get(field, ()) for index in self._indexes)

    def _note(self, index: Index, key: Key, what: Hashable) -> None:
        if len(index.places[key]) <= COMMON:
            for place in index.find(key):
                for row in place.rows:
                    self._tables[row[0]][row].add((place.field, what))


def belongs(value: Meaning, place: Place, nearest_first: Iterable[Mentions]) -> bool:
    """Whether `place` is in the rows under discussion. For each table, the nearest text that says decides."""
    undecided = place.rows
    for mentions in nearest_first:
        verdicts = [mentions.favours(row, place.field, value) for row in undecided]
        if False in verdicts:
            return False
        undecided = tuple(row for row, verdict in zip(undecided, verdicts, strict=True) if verdict is None)
        if mentions.moves_on or not undecided:
            break
    return True


def _can_point(meaning: Meaning) -> bool:
    """Small whole numbers are everywhere by chance."""
    is_plain = meaning.kind in ("number", "address number")
    return not (is_plain and meaning.number is not None and meaning.number <= 20 and meaning.number % 1 == 0)
