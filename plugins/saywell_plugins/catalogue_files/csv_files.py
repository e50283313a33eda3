"""Comma-separated files, and those with semicolons, tabs or bars."""

import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from saywell import InvalidInputError
from saywell_plugins.catalogue_files.cells import FORMULA_STARTS, read_cell, write_grid
from saywell_plugins.catalogue_files.columns import Headings
from saywell_plugins.catalogue_files.entries import Entry
from saywell_plugins.catalogue_files.files import MAX_COLUMNS, read_text, too_big
from saywell_plugins.catalogue_files.grids import HEADER_WITHIN, find_table, header_rank, no_header
from saywell_plugins.catalogue_files.options import Options
from saywell_plugins.catalogue_files.tables import Findings, Row, Table

# The first is for a file of one column, whose commas are part of its wording.
_SEPARATORS = "\x1f,;\t|"
_TOP = 200_000


def read(path: Path, options: Options, findings: Findings) -> list[Table]:
    text, headings = read_text(path, options.encoding), Headings(options)
    tops = {separator: _top(text, separator) for separator in _SEPARATORS}
    separator = max(tops, key=lambda s: max((header_rank(row, headings) for row in tops[s]), default=(0,)))
    widths: dict[int, int] = {}
    table = find_table(path.name, _rows(path.name, text, separator, widths), headings, findings)
    if table is None:
        raise no_header(path.name, [row for top in tops.values() for row in top])
    _check_widths(table, widths, separator, findings)
    return [table]


def write(entries: Sequence[Entry]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(
        (f"'{cell}" if cell.startswith(FORMULA_STARTS) else cell for cell in row)
        for row in write_grid(entries, csv.field_size_limit() - 1)
    )
    # Without the byte-order mark, Excel reads UTF-8 as a local code page.
    return text.getvalue().encode("utf-8-sig")


def _top(text: str, separator: str) -> list[Row]:
    """The first rows, as far as they can be read with this separator."""
    rows: list[Row] = []
    with suppress(InvalidInputError):
        rows.extend(
            islice((row for row in _rows("", text[:_TOP], separator, {}) if row.cells), HEADER_WITHIN)
        )
    return rows


def _rows(file: str, text: str, separator: str, widths: dict[int, int]) -> Iterator[Row]:
    number = 0
    try:
        records = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
        for number, record in enumerate(records, 1):
            if cells := {at: cell for at, raw in enumerate(record) if raw and (cell := read_cell(raw))}:
                if max(cells) >= MAX_COLUMNS:
                    raise too_big(f"{file}, row {number}", f"{MAX_COLUMNS} columns")
                widths[number] = len(record)
                yield Row(number, cells)
    except csv.Error as error:
        raise InvalidInputError(
            f"{file}, row {number + 1}: a cell's quotes do not pair up, or it is too long ({error}); "
            'put the whole cell in quotes, and write "" for each quote inside it.'
        ) from None


def _check_widths(table: Table, widths: dict[int, int], separator: str, findings: Findings) -> None:
    """A separator outside quotes cuts the wording short and moves the rest under other headings."""
    if not table.rows:
        return
    header = widths[max(number for number in widths if number < table.rows[0].number)]
    for row in table.rows:
        if widths[row.number] > header:
            findings.faults.append(
                f"{table.place(row)}: there are {widths[row.number]} cells under {header} headings; "
                f"put quotes around any cell that holds {separator!r}."
            )
