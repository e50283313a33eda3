"""From a cell to the value of its column. A cell that will not do raises `ValueError`, saying why."""

import re
from datetime import date

from saywell_plugins.catalogue_files.dates import read_date
from saywell_plugins.catalogue_files.options import DateOrder
from saywell_plugins.catalogue_files.tables import Cell, Unreadable

Value = str | bool | date | tuple[str, ...]

YES = {"yes", "y", "true", "t", "1", "1.0", "x", "on", "✓", "✔", "☑", "✅", "ja", "oui", "sí", "si", "sim"}
YES |= {"wahr", "vrai", "verdadero", "vero", "waar", "verdadeiro"}
NO = {"no", "n", "false", "f", "0", "0.0", "off", "☐", "nein", "non", "nee", "não"}
NO |= {"falsch", "faux", "falso", "onwaar"}
WITHHELD = {"draft", "pending", "inreview", "rejected", "retired", "archived", "expired", "inactive"}
WITHHELD |= {"notapproved", "unapproved", "withdrawn"}
NOTHING = {"-", "–", "—", "n/a", "#n/a", "null", "none", "nan", "\\n"}
_BULLET = re.compile(r"^[-*•]\s+")


def read_value(column: str, cell: Cell, order: DateOrder | None = None) -> Value | None:
    if isinstance(cell, Unreadable):
        raise ValueError(cell.why)
    if column in ("signals", "field_dependencies") and isinstance(cell, tuple):
        return cell
    if isinstance(cell, date):
        if column in ("valid_from", "valid_until"):
            return cell
        raise ValueError(f"this has been turned into the date {cell}; format it as text and type it again.")
    if isinstance(cell, tuple):
        raise ValueError("this is a list, where one value is expected; if it is text, put it in quotes.")
    return cell if column in ("id", "template", "status") else _from_text(column, cell, order)


def _from_text(column: str, text: str, order: DateOrder | None) -> Value | None:
    if text.casefold() in NOTHING and not isinstance(text, Verbatim):
        return None
    match column:
        case "exact" | "once_per_session" | "only_with_policy":
            if (word := text.strip().casefold()) not in YES and word not in NO:
                raise ValueError(f"{text!r} is neither yes nor no.")
            return word in YES
        case "valid_from" | "valid_until":
            return read_date(text.strip(), order)
        case "signals":
            return _items(text, next((mark for mark in "\n|;" if mark in text), "\n"))
        case "field_dependencies":
            return _items(re.sub(r"[|;,]", "\n", text), "\n")
    return str(text)


def _items(text: str, separator: str) -> tuple[str, ...]:
    return tuple(found for item in text.split(separator) if (found := _BULLET.sub("", item.strip())))


class Verbatim(str):
    """Text that was quoted, so is meant as it stands."""

    __slots__ = ()
