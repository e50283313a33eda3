"""What every format is read into: rows of cells under headings."""

from collections.abc import Mapping, Sequence
from datetime import date

from attrs import Factory, define, frozen

from saywell import InvalidInputError

_FAULTS_SHOWN = 200


@frozen
class Unreadable:
    """A cell that is a fault only if it is needed."""

    why: str


Cell = str | date | tuple[str, ...] | Unreadable


@frozen
class Row:
    number: int
    cells: Mapping[int, Cell]
    """Those that are not blank, by their heading's position."""


@frozen
class Table:
    source: str
    """The file, and the sheet if there is one."""
    headings: Sequence[str]
    rows: Sequence[Row]
    keyed: bool = False
    """True of YAML, where each row names its own columns."""

    @property
    def row_noun(self) -> str:
        return "line" if self.keyed else "row"

    @property
    def column_noun(self) -> str:
        return "key" if self.keyed else "column"

    def place(self, row: Row, position: int | None = None) -> str:
        column = "" if position is None else f", {self.column_noun} {self.headings[position]!r}"
        return f"{self.source}, {self.row_noun} {row.number}{column}"

    def places(self, rows: Sequence[Row]) -> str:
        numbers = ", ".join(str(row.number) for row in rows[:10])
        more = f" and {len(rows) - 10:,} more" if len(rows) > 10 else ""
        return f"{self.source}, {self.row_noun}{'s' if len(rows) > 1 else ''} {numbers}{more}"


@define
class Findings:
    """Gathered through a whole load, so that one error can name every fault."""

    faults: list[str] = Factory(list)
    notices: list[str] = Factory(list)

    def raise_faults(self) -> None:
        if self.faults:
            hidden = len(self.faults) - _FAULTS_SHOWN
            more = [f"There are {hidden:,} more faults."] if hidden > 0 else []
            raise InvalidInputError("\n".join([*self.faults[:_FAULTS_SHOWN], *more]))
