"""Excel workbooks."""

import io
import re
import warnings
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import date, datetime
from functools import cached_property
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter, range_boundaries
from openpyxl.utils.escape import unescape

from saywell import InvalidInputError
from saywell.plugin import suggest
from saywell_plugins.catalogue_files.cells import read_cell, write_grid
from saywell_plugins.catalogue_files.columns import Headings
from saywell_plugins.catalogue_files.entries import Entry
from saywell_plugins.catalogue_files.files import MAX_COLUMNS, MAX_ROWS, read_bytes, too_big
from saywell_plugins.catalogue_files.grids import HEADER_WITHIN, find_table, no_header
from saywell_plugins.catalogue_files.options import Options
from saywell_plugins.catalogue_files.tables import Cell, Findings, Row, Table, Unreadable

MAX_UNPACKED = 200_000_000
_LONGEST_CELL = 32_767
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")
_MERGE = re.compile(rb"""mergeCell ref=["']([A-Z]+\d+:[A-Z]+\d+)""")
_UNCALCULATED = Unreadable(
    "this formula has no result, or gives 0; open the workbook and save it again, or paste its value."
)

# These say that drop-down lists and the like would be lost on saving, and nothing read here is saved.
warnings.filterwarnings("ignore", ".* extension is not supported|.* no default style", module="openpyxl")


def read(path: Path, options: Options, findings: Findings) -> list[Table]:
    data = read_bytes(path)
    try:
        with closing(_Workbook(path.name, data)) as workbook:
            grids = workbook.grids(options.sheets, findings)
    except InvalidInputError:
        raise
    except Exception as error:  # a damaged file fails in openpyxl with errors of every kind
        raise InvalidInputError(
            f"{path.name} is not a readable workbook ({type(error).__name__}); "
            "save it again as .xlsx, with no password."
        ) from error
    return _tables(path.name, grids, options, findings)


def write(entries: Sequence[Entry]) -> bytes:
    header, *rows = write_grid(entries, _LONGEST_CELL)
    workbook, data = openpyxl.Workbook(write_only=True), io.BytesIO()
    sheet = workbook.create_sheet("Responses")
    sheet.freeze_panes = "A2"
    for number, column in enumerate(header, 1):
        dimension = sheet.column_dimensions[get_column_letter(number)]
        dimension.width = {"template": 70, "note": 35, "signals": 40}.get(column, 19)
        dimension.number_format = "@"
    bold, wrapped = Font(bold=True), Alignment(wrap_text=True, vertical="top")
    sheet.append([_text_cell(sheet, text, font=bold) for text in header])
    for row in rows:
        sheet.append([_text_cell(sheet, text, alignment=wrapped) if text else None for text in row])
    workbook.save(data)
    return data.getvalue()


def _text_cell(sheet: Any, text: str, **style: object) -> Any:
    """A cell that is text now, and stays text when it is edited."""
    cell = WriteOnlyCell(sheet, text)
    for name, value in {"data_type": "s", "number_format": "@", "quotePrefix": True, **style}.items():
        setattr(cell, name, value)
    return cell


def _tables(file: str, grids: dict[str, list[Row]], options: Options, findings: Findings) -> list[Table]:
    headings = Headings(options)
    sources = {name: f"{file}, sheet {name!r}" if len(grids) > 1 else file for name in grids}
    found = {n: table for n in grids if (table := find_table(sources[n], grids[n], headings, findings))}
    columns = {name: set(map(headings.column, table.headings)) - {None} for name, table in found.items()}
    if not found:
        raise no_header(file, [row for grid in grids.values() for row in grid[:HEADER_WITHIN]])
    if not options.sheets:
        # A sheet of instructions may well have a cell that says "Template".
        found = {name: table for name, table in found.items() if len(columns[name]) > 1} or found
        if len(found) > 1 and not all("status" in columns[name] for name in found):
            raise InvalidInputError(
                f"{file} has responses on several sheets, and no status says which are approved; give each "
                f"sheet a `status` column, or name those to use, as in sheets={list(found)}."
            )
    for name in (name for name in grids if name not in found and (grids[name] or options.sheets)):
        report = findings.faults if options.sheets else findings.notices
        report.append(f"{sources[name]}: not read, as it has no header with a `template` column.")
    return list(found.values())


class _Workbook:
    def __init__(self, file: str, data: bytes) -> None:
        with ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED:
                raise too_big(f"{file}, unpacked,", f"{MAX_UNPACKED // 1_000_000} MB")
        self._file, self._data = file, data
        self._reader = self._open(data_only=True)
        self._values = self._reader.wb
        self._parts = {sheet.name: part.target for sheet, part in self._reader.parser.find_sheets()}
        self._rows = self._cells = 0

    def close(self) -> None:
        self._values.close()

    def grids(self, chosen: Sequence[str], findings: Findings) -> dict[str, list[Row]]:
        states = {sheet.title: sheet.sheet_state for sheet in self._values.worksheets}
        for name in (name for name in chosen if name not in states):
            raise InvalidInputError(f"{self._file} has no sheet {name!r}; {suggest(name, states)}")
        visible = [name for name, state in states.items() if state == "visible"]
        for name in (name for name in states if name not in visible and not chosen):
            findings.notices.append(f"{self._file}, sheet {name!r}: not read, as it is hidden.")
        return {name: self._grid(name) for name in chosen or visible}

    def _open(self, *, data_only: bool) -> Any:
        """What `load_workbook` does, but keeping the reader, which knows where each sheet's XML is."""
        reader = ExcelReader(io.BytesIO(self._data), read_only=True, data_only=data_only, keep_links=False)
        reader.read()
        return reader

    @cached_property
    def _formulas(self) -> Any:
        return self._open(data_only=False).wb

    def _grid(self, name: str) -> list[Row]:
        # Streaming gives neither merged ranges nor a sign of formulas, and not streaming is unbounded.
        xml = self._reader.archive.read(self._parts[name])
        formulas = set()
        if _FORMULA.search(xml):
            every = (cell for _, cells in self._stream(self._formulas[name]) for cell in cells)
            formulas = {(cell.row, cell.column) for cell in every if cell.data_type == "f"}
        rows: dict[int, dict[int, Cell]] = {}
        for number, cells in self._stream(self._values[name]):
            read = ((cell.column - 1, _read(cell, (number, cell.column) in formulas)) for cell in cells)
            if filled := {at: cell for at, cell in read if cell}:
                rows[number] = filled
                self._rows += 1
            if self._rows > MAX_ROWS + HEADER_WITHIN:
                raise too_big(self._file, f"{MAX_ROWS:,} rows")
        _fill_merged(rows, [merge.decode() for merge in _MERGE.findall(xml)])
        return [Row(number, cells) for number, cells in rows.items()]

    def _stream(self, sheet: Any) -> Iterator[tuple[int, list[Any]]]:
        sheet.reset_dimensions()  # many programs record the wrong size
        for number, row in enumerate(sheet.iter_rows(), 1):
            self._cells += len(row) or 10  # so that a row numbered in billions is not walked to
            if self._cells > MAX_ROWS * MAX_COLUMNS:
                raise too_big(self._file, f"{MAX_ROWS * MAX_COLUMNS:,} cells")
            if row:
                yield number, [cell for cell in row if hasattr(cell, "column")]


def _read(cell: Any, is_formula: bool) -> Cell:
    value = cell.value
    # Libraries that write formulas store nothing or 0 as the result.
    if is_formula and cell.data_type == "n" and not value:
        return _UNCALCULATED
    if cell.data_type == "e":
        return Unreadable(f"this cell holds the error {value}; correct it.")
    match value:
        case str():
            return read_cell(unescape(value) if "_x" in value else value)
        case None:
            return ""
        case bool():
            return str(value).upper()
        case date():
            return value.date() if isinstance(value, datetime) else value
        case int() | float() if cell.number_format in ("General", "@"):
            return f"{value:.15g}"
        case int() | float() if shape := re.fullmatch(r"0+(?:\.(0+))?", cell.number_format):
            return f"{value:0{len(shape[0])}.{len(shape[1] or '')}f}"
    return Unreadable(f"this is stored as {value}, not as it is shown; format it as text and type it again.")


def _fill_merged(rows: dict[int, dict[int, Cell]], ranges: Sequence[str]) -> None:
    """A cell merged down several rows, such as one end date for a group, speaks for each of them."""
    numbers = list(rows)
    for left, top, _, bottom in (map(int, range_boundaries(merged)) for merged in ranges):  # type: ignore[arg-type]
        if cell := rows.get(top, {}).get(left - 1):
            for index in range(bisect_left(numbers, top + 1), bisect_left(numbers, bottom + 1)):
                if left - 1 in rows[numbers[index]]:
                    break
                rows[numbers[index]][left - 1] = cell
