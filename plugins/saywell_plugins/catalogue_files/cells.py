"""The text of a spreadsheet's cell, in both directions. What is written always reads back the same."""

import ast
import json
import re
from contextlib import suppress
from datetime import date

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


def write_cell(column: str, value: Value) -> str:
    """Plain text where that reads back as the same value, and otherwise JSON."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, date):
        return value.isoformat()
    text = value if isinstance(value, str) else "\n".join(value)
    with suppress(ValueError):
        if not _FRAGILE.search(text) and read_value(column, read_cell(text)) == value:
            return text
    quoted = _FRAGILE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))
    return _ESCAPE + quoted if isinstance(value, str) else quoted
