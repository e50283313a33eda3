"""What `load_responses` may be told about a file."""

from collections.abc import Mapping
from typing import Any, Literal

from attrs import Factory, frozen

from saywell.plugin import structure

DateOrder = Literal["day-first", "month-first", "year-first"]


@frozen(kw_only=True)
class Options:
    columns: dict[str, str | None] = Factory(dict)
    """The file's headings, each with the column that it stands for, or None to ignore it."""
    approved: tuple[str, ...] = ()
    """Statuses that mean approved, besides the usual ones."""
    date_order: DateOrder | None = None
    encoding: str = "utf-8"
    sheets: tuple[str, ...] = ()


def read_options(given: Mapping[str, Any], file: str) -> Options:
    """Also as people write them in YAML: one name for a list, a name that is a number, and `None`."""
    meant = dict(given)
    for name in given.keys() & {"approved", "sheets"}:
        items = given[name] if isinstance(given[name], list | tuple | set) else [given[name]]
        meant[name] = [str(item) if isinstance(item, int | float) else item for item in items]
    if isinstance(columns := given.get("columns"), Mapping):
        meant["columns"] = {heading: None if to == "None" else to for heading, to in columns.items()}
    return structure(meant, Options, f"The options for {file}")
