"""Times of day."""

import re
from datetime import date

from saywell_plugins.grounding.reading.values import Meaning, form

FIRST_WORDS = frozenset({"noon", "midday", "midnight", "half", "quarter"})

_HALF = r"[ap](?:\.\s?m\b\.?|m\b)"
_PART = r"morning|afternoon|evening|night"
_AFTER = (
    rf"\s?(?P<half>{_HALF})|(?:\s?o\W?\s?clock)?\s(?:(?:in\sthe|at|this)\s|to(?=night))(?P<part>{_PART})\b"
)
_PART_BEFORE = re.compile(rf"({_PART})(?: at)? $", re.IGNORECASE)
_END_OF_RANGE = re.compile(rf"\s?(?:[-–]|to|and|or|until)\s?\d\d?(?::\d\d)?\s?{_HALF}", re.IGNORECASE)


@form(r"(?:12\s)?(?:noon|midday|(?P<midnight>midnight))\b")
def named(match: re.Match[str], today: date) -> Meaning:
    return _time([0 if match["midnight"] else 12], 0)


@form(rf"(?P<minutes>half|quarter|\d\d?)\s(?P<way>past|(?<=quarter\s)to)\s(?P<hour>\d\d?)(?!\d)(?:{_AFTER})?")
def spoken(match: re.Match[str], today: date) -> Meaning | None:
    written = match["minutes"].lower()
    minutes = {"half": 30, "quarter": 15}.get(written) or int(written)
    hours = _hours(match)
    if match["way"].lower() == "to":
        hours, minutes = [hour - 1 for hour in hours], 60 - minutes
    return _time(hours, minutes)


@form(
    r"(?P<hour>[01]?\d|2[0-4])"
    r"(?:(?:(?P<mark>[:h時点]|\sh\s)|\.(?=\d\d\s?(?:[ap]\.?m|uhr|uur)\b))(?P<minute>[0-5]\d)"
    r"(?::\d\d(?:\.\d+)?(?:[+-]\d\d:?\d\d)?)?Z?)?(?![\d%]|[.,]\d)"
    rf"(?:{_AFTER}|\s?(?P<clock>o\W?\s?clock|uhr|uur)\b)?"
)
def clock(match: re.Match[str], today: date) -> Meaning | None:
    said_to_be_one = any(match.group("minute", "half", "part", "clock"))
    if said_to_be_one or _END_OF_RANGE.match(match.string, match.end()) or _part_before(match):
        return _time(_hours(match), int(match["minute"] or 0))
    return None


def _part_before(match: re.Match[str]) -> str | None:
    found = _PART_BEFORE.search(match.string, max(0, match.start() - 14), match.start())
    return found[1] if found else None


def _hours(match: re.Match[str]) -> list[int]:
    """The hours that it may mean on a 24-hour clock."""
    hour = int(match["hour"])
    if hour > 12:
        return [hour]
    if half := (match["half"] or match["part"] or _part_before(match) or "").lower():
        is_morning = half == "morning" or (half[0] == "a" and half != "afternoon")
        return [hour % 12] if is_morning else [hour % 12 + 12]
    # "07:30", and a time that is all of a field in some data, are on the 24-hour clock.
    return (
        [hour]
        if match["hour"][0] == "0" or match[0] == match.string
        else [hour, hour + 12 - 24 * (hour == 12)]
    )


def _time(hours: list[int], minute: int) -> Meaning:
    keys = tuple(("time", hour % 24, minute) for hour in hours)
    return Meaning("time", keys, keys)
