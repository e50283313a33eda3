"""What `load_responses` may be told about a file."""

from typing import Literal

from attrs import Factory, frozen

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
