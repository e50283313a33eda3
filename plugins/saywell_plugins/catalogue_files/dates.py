"""Dates as people write them. One that could be two days is refused."""

import re
from contextlib import suppress
from datetime import date
from functools import cache, lru_cache
from typing import Literal

from babel.dates import get_day_names, get_month_names

from saywell_plugins.catalogue_files.options import DateOrder

_LANGUAGES = ("en", "en_GB", "de", "es", "fr", "it", "nl", "pt")
_WIDTHS: tuple[Literal["wide", "abbreviated"], ...] = ("wide", "abbreviated")
_LAYOUTS: dict[DateOrder, str] = {"day-first": "dmy", "month-first": "mdy", "year-first": "ymd"}
_TIME = re.compile(
    r"(?<=\d)(T|,? +(at )?)\d\d?:\d\d(:\d\d([.,]\d+)?)?\s*([AP]M)?\s*(Z|UTC|GMT)?([+-][\d:]+)?$", re.I
)
_FILLERS = {"st", "nd", "rd", "th", "of", "the", "de", "er", "年", "月", "日"}


@lru_cache(maxsize=1024)
def read_date(text: str, order: DateOrder | None) -> date:
    if re.fullmatch(r"\d{5}(\.\d+)?", text):
        raise ValueError(
            f"{text} is a spreadsheet's count of days; format the column as dates, like 2030-12-31."
        )
    day = _TIME.sub("", text) if len(text) < 80 else ""
    compact = re.fullmatch(r"((?:19|20)\d\d)(\d\d)(\d\d)", day)
    parts = list(compact.groups()) if compact else re.findall(r"\d+|[^\W\d_]+", day.casefold())
    parts = [part for part in parts if part not in _FILLERS]
    if len(parts) == 4 and parts[0] in _weekdays():
        del parts[0]
    readings = {name: found for name, layout in _LAYOUTS.items() if (found := _reading(parts, layout))}
    if order and all(part.isdecimal() for part in parts) and parts and len(parts[0]) < 4:
        readings = {name: found for name, found in readings.items() if name == order}
    elif len(readings) > 1 and not re.fullmatch(r"\d\d-\d\d-\d\d", day):
        # With a two-digit year, only the shape of an ISO date suggests that the year comes first.
        readings.pop("year-first", None)
    match sorted(set(readings.values())):
        case [only]:
            return only
        case []:
            raise ValueError(
                f"{text!r} is not a {f'{order} ' if order else ''}date; write it like 2030-12-31."
            )
        case several:
            raise ValueError(
                f"{text!r} could be {' or '.join(f'{d.day} {d:%B %Y}' for d in several)}; write it like "
                f"{several[0]}, or set date_order to {' or '.join(map(repr, readings))}."
            )


def _reading(parts: list[str], layout: str) -> date | None:
    with suppress(ValueError):
        named = dict(zip(layout, parts, strict=True))
        year = {2: f"20{named['y']}", 4: named["y"]}.get(len(named["y"]), "")
        if len(parts[0]) < 4 or layout == "ymd" or not parts[0].isdecimal():
            return date(int(year), _months().get(named["m"]) or int(named["m"]), int(named["d"]))
    return None


@cache
def _months() -> dict[str, int]:
    return {
        name.casefold().rstrip("."): number
        for language in _LANGUAGES
        for width in _WIDTHS
        for number, name in get_month_names(width, locale=language).items()
    }


@cache
def _weekdays() -> set[str]:
    return {
        name.casefold().rstrip(".")
        for language in _LANGUAGES
        for width in _WIDTHS
        for name in get_day_names(width, locale=language).values()
    }
