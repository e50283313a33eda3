"""Rows to responses: the logic that every format shares."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from attrs import frozen

from saywell.plugin import response_fault
from saywell.records import CannedResponse
from saywell_plugins.catalogue_files.columns import COLUMNS, Headings, plain
from saywell_plugins.catalogue_files.options import Options
from saywell_plugins.catalogue_files.tables import Findings, Row, Table, Unreadable
from saywell_plugins.catalogue_files.values import NO, WITHHELD, YES, Value, read_value

APPROVED = "approved"
# As a status, x might be a cross and 1 a code for anything.
_APPROVING = {APPROVED, *YES} - {"x", "1", "1.0"}


@frozen
class Entry:
    values: Mapping[str, Any]
    """By column, the team's own included. Those of a row that is not approved may be as they were typed."""
    origin: str | None = None
    faults: tuple[str, ...] = ()
    """They stop a load only if the row is approved."""

    @classmethod
    def of(cls, response: CannedResponse) -> "Entry":
        values = {column: APPROVED if column == "status" else getattr(response, column) for column in COLUMNS}
        return cls({column: value for column, value in values.items() if value}, response.origin)

    @property
    def approved(self) -> bool:
        return self.values.get("status") == APPROVED

    def response(self) -> CannedResponse:
        values = {name: value for name, value in self.values.items() if name in COLUMNS and name != "status"}
        return CannedResponse(**values, origin=self.origin)


def read_entries(file: str, tables: Sequence[Table], options: Options, findings: Findings) -> list[Entry]:
    headings = Headings(options)
    headings.check_all_found(tables, file, findings)
    readers = [_TableReader(table, headings, options, findings) for table in tables]
    entries = [entry for reader in readers for entry in reader.entries()]
    findings.faults.extend(fault for entry in entries if entry.approved for fault in entry.faults)
    doubtful = [notice for reader in readers for notice in reader.doubts]
    # With nothing approved, a status that is not understood is a misreading and not a draft.
    (findings.notices if any(entry.approved for entry in entries) else findings.faults).extend(doubtful)
    findings.faults.extend(clashes(entries))
    # The agent makes these checks on a file that gets that far, and they are half the time of a load.
    if findings.faults:
        findings.faults.extend(fault for reader in readers for fault in reader.faults_for_the_agent())
    return entries


class _TableReader:
    def __init__(self, table: Table, headings: Headings, options: Options, findings: Findings) -> None:
        self._table, self._findings, self._order = table, findings, options.date_order
        self._approving = _APPROVING | {status.strip().casefold() for status in options.approved}
        self._columns = headings.assign(table, findings)
        self._foreign = {
            at: heading
            for at, heading in enumerate(table.headings)
            if headings.is_foreign(heading) and table.headings.count(heading) == 1
        }
        self._approved_cells: list[tuple[Row, int, Value]] = []
        self._with_commas: list[Row] = []
        self.doubts: list[str] = []

    def entries(self) -> Iterator[Entry]:
        asides: list[Row] = []
        withheld: defaultdict[str, list[Row]] = defaultdict(list)
        for row in self._table.rows:
            if self._is_aside(row):
                asides.append(row)
                continue
            status = self._status(row)
            if status != APPROVED:
                withheld[status.casefold()].append(row)
            yield self._entry(row, status)
        if asides:
            self._findings.notices.append(f"{self._table.places(asides)}: skipped, as there is no wording.")
        if self._with_commas:
            self._findings.notices.append(
                f"{self._table.places(self._with_commas)}: commas do not separate `signals`; "
                "if there are several, put | between them."
            )
        for status, rows in withheld.items():
            self._report_withheld(status, rows)

    def faults_for_the_agent(self) -> Iterator[str]:
        """Each cell is tried on its own, so that a fault has its column."""
        starts = {}
        for row, at, value in sorted(
            self._approved_cells, key=lambda c: self._columns[c[1]] == "valid_until"
        ):
            alone: dict[str, Any] = {"template": "Text", self._columns[at]: value}
            if "valid_from" in alone:
                starts[row.number] = value
            if "valid_until" in alone:
                alone["valid_from"] = starts.get(row.number)
            if fault := response_fault(CannedResponse(**alone)):
                yield f"{self._table.place(row, at)}: {fault}"

    def _is_aside(self, row: Row) -> bool:
        """A section's title, a total or a remark, and not a response that has lost its wording."""
        columns = [self._columns[at] for at in row.cells if at in self._columns]
        return not self._table.keyed and len(columns) < 2 and "template" not in columns

    def _status(self, row: Row) -> str:
        """Where several columns record approval, all must give it. Where none does, the row has it."""
        cells = [row.cells.get(at, "") for at, column in self._columns.items() if column == "status"]
        if self._table.keyed and any(cells):
            cells = [cell for cell in cells if cell]
        statuses = (cell.strip() if isinstance(cell, str) else "unreadable" for cell in cells)
        return next((status for status in statuses if status.casefold() not in self._approving), APPROVED)

    def _entry(self, row: Row, status: str) -> Entry:
        values: dict[str, Any] = {"status": status}
        faults = []
        for at, cell in row.cells.items():
            if (column := self._columns.get(at)) is None or column == "status":
                continue
            try:
                value = read_value(column, cell, self._order)
            except ValueError as error:
                faults.append(f"{self._table.place(row, at)}: {error}")
                value = None if isinstance(cell, Unreadable) else str(cell)
            else:
                if value and status == APPROVED:
                    self._approved_cells.append((row, at, value))
            if column == "signals" and value == (cell,) and "," in str(cell):
                self._with_commas.append(row)
            if isinstance(value, tuple) and isinstance(values.get(column), tuple):
                value = values[column] + value
            values[column] = str(value) if isinstance(value, str) else value
        if "template" not in values:
            faults.append(
                f"{self._table.place(row)}: the `template` is empty; fill it in or delete the response."
            )
        own = {
            self._foreign[at]: str(cell)
            for at, cell in row.cells.items()
            if at in self._foreign and not isinstance(cell, Unreadable)
        }
        ours = {column: values[column] for column in COLUMNS if values.get(column)}
        return Entry(ours | own, self._table.place(row), tuple(faults))

    def _report_withheld(self, status: str, rows: Sequence[Row]) -> None:
        start = f"{self._table.places(rows)}: {len(rows):,} not in use, as the status is"
        if plain(status) in WITHHELD | NO:
            self._findings.notices.append(f"{start} {status!r}.")
        elif status:
            self.doubts.append(
                f"{start} {status!r}; if that means approved, say so with approved=[{status!r}]."
            )
        else:
            self.doubts.append(f"{start} blank; set it to 'approved' on wording that may be used.")


def clashes(entries: Sequence[Entry]) -> Iterator[str]:
    withheld = {entry.values.get("id") for entry in entries if not entry.approved} - {None}
    approved = [entry for entry in entries if entry.approved]
    firsts = {entry.values["id"]: entry for entry in reversed(approved) if "id" in entry.values}
    for entry in approved:
        if (first := firsts.get(entry.values.get("id"), entry)).values != entry.values:
            yield f"{entry.origin}: the `id` {first.values['id']!r} is taken by {first.origin}; change one."
        if (original := entry.values.get("variant_of")) in withheld and original not in firsts:
            yield f"{entry.origin}: its `variant_of`, {original!r}, is not approved; approve both or neither."
