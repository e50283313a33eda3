"""The text of a spreadsheet's cell, in both directions. What is written always reads back the same."""

import ast
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date

from saywell import InvalidInputError
from saywell_plugins.catalogue_files.columns import COLUMNS
from saywell_plugins.catalogue_files.entries import Entry
from saywell_plugins.catalogue_files.files import with_line_feeds
from saywell_plugins.catalogue_files.tables import Cell
from saywell_plugins.catalogue_files.values import Value, Verbatim, read_value

FORMULA_STARTS = tuple("=+-@＝＋－＠")
_ESCAPE = "json:"
# Characters that a workbook cannot hold, and underscores that it would take for its own escapes.
_FRAGILE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9a-fA-F]{4})|(?<=x005F)_")


def read_cell(text: str) -> Cell:
    text = with_line_feeds(text).strip()
    if text.startswith("'") and text[1:].startswith(FORMULA_STARTS):
        return text[1:]
    if text.startswith(f'{_ESCAPE}"'):
        with suppress(ValueError):
            return Verbatim(json.loads(text.removeprefix(_ESCAPE)))
    if text.startswith(('["', "['", "[]")):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                if isinstance(items := parse(text), list) and all(isinstance(item, str) for item in items):
                    return tuple(items)
    return text


def write_grid(entries: Sequence[Entry], longest: int) -> list[list[str]]:
    """The header and the rows, for a format whose cells hold up to `longest` characters."""
    columns = list(dict.fromkeys([*COLUMNS, *(column for entry in entries for column in entry.values)]))
    grid = [[_write_cell("template", column) for column in columns]]
    for entry in entries:
        grid.append([_write_cell(c, entry.values[c]) if c in entry.values else "" for c in columns])
        if any(len(cell.encode("utf-16-le")) // 2 > longest for cell in grid[-1]):
            raise InvalidInputError(
                f"{entry.origin}: this format's cells hold only {longest:,} characters; export to YAML."
            )
    return grid


def _write_cell(column: str, value: Value) -> str:
    """Plain text where that reads back as the same value, and otherwise JSON."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, date):
        return value.isoformat()
    text = value if isinstance(value, str) else "\n".join(value)
    if not _FRAGILE.search(text) and _read_back(column, text) == value:
        return text
    quoted = _FRAGILE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))
    return _ESCAPE + quoted if isinstance(value, str) else quoted


def _read_back(column: str, text: str) -> object:
    cell = read_cell(text)
    # The team's own columns, and what is wrong in a draft, are kept as they were typed.
    with suppress(ValueError):
        return read_value(column, cell) if column in COLUMNS else cell
    return cell
