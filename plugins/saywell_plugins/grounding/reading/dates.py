"""Dates: in figures, with a month's name, or counted from today."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, timedelta

from saywell_plugins.grounding.reading.language import SHORT_WEEKDAYS, Vocabulary
from saywell_plugins.grounding.reading.values import Form, Key, Meaning, form, one_of

_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_ORDINAL = r"(?:st|nd|rd|th|er|º)"
_NOT_A_TIME = r"(?![\w%]|[:.,]\d|\s?[ap]\.?m\b)"
_YEAR = r"(?:(?:,?\s(?:de\s)?|-)(?P<year>(?:19|20)\d\d)\b)?"
_THROUGH = r"\s?(?:[-–]|to|through|thru|bis|au?)\s?"
_SHORT_WEEKDAY = one_of(SHORT_WEEKDAYS)
_BEFORE_A_DAY = re.compile(r"(?:^|[,:;/&(\n] ?|\b(?:on|and|or|by|until|every|open|closed) )$", re.IGNORECASE)


@form(
    r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)(?:T(?=\d)|(?![\d-]))",
)
def year_first(match: re.Match[str], today: date) -> Meaning | None:
    return _any_of(_dates((int(match["year"]), int(match["month"]), int(match["day"]))))


@form(r"(?P<a>\d\d?)(?P<mark>[-/.])(?P<b>\d\d?)(?P=mark)(?P<year>(?:19|20)\d\d|(?<!-)\d\d)(?![\w-]|\.\d)")
def year_last(match: re.Match[str], today: date) -> Meaning | None:
    """Day and month may be either way round."""
    a, b, year = int(match["a"]), int(match["b"]), int(match["year"])
    year += 2000 if year < 100 else 0
    return _any_of(_dates((year, a, b), (year, b, a)))


@form(r"(?:(?P<year>\d{4})[年년]\s?)?(?P<month>\d\d?)[月월]\s?(?P<day>\d\d?)[日일]")
def east_asian(match: re.Match[str], today: date) -> Meaning:
    return _day(int(match["year"] or 0), int(match["month"]), int(match["day"]), today)


@form(r"(?P<a>\d\d?)/(?:20(?=\d\d))?(?P<b>\d\d?)(?![\w/]|[.,]\d)")
def two_figures(match: re.Match[str], today: date) -> Meaning:
    """A day and month, a card's expiry, or no date at all, as in "24/7"."""
    a, b = int(match["a"]), int(match["b"])
    keys = (("slashed", a, b), ("day", a, b), ("day", b, a), ("month", 2000 + b, a))
    return Meaning("date", (*keys, ("number", 2000 + b)), (*keys, ("any year", a, b), ("any year", b, a)))


@form(rf"(?P<day>{_DAY}){_ORDINAL}\b(?P<month>\sof\s(?:this|the|next)\smonth\b)?")
def day_of_month(match: re.Match[str], today: date) -> Meaning:
    day = int(match["day"])
    seeks = (("ordinal", day), ("day of month", day), ("number", day))
    names_something = re.match(r"\s(?:1\b|(?-i:[A-Z])\w)", match.string[match.end() : match.end() + 3])
    if names_something and not match["month"]:
        return Meaning("ordinal", seeks, (("ordinal", day),))
    return Meaning("date" if match["month"] else "ordinal", seeks, (("ordinal", day), ("any month", day)))


@form(
    rf"(?P<first>{_SHORT_WEEKDAY})\b"
    rf"(?:\.?{_THROUGH}(?P<last>{_SHORT_WEEKDAY})\b|(?! (?!(?:and|or|at|from)\b)[a-z]))"
)
def short_weekday(match: re.Match[str], today: date) -> Meaning | None:
    """As "sat" and "Sun" are words too, one alone is never doubted, and a source only where a day fits."""
    meaning = _weekdays(match, SHORT_WEEKDAYS, today)
    if match["last"]:
        return meaning
    is_a_day = _BEFORE_A_DAY.search(match.string, max(0, match.start() - 8), match.start())
    return meaning._replace(seeks=()) if is_a_day else None


def named_forms(words: Vocabulary) -> list[Form]:
    """The forms that use a language's names for months and days."""
    month = rf"(?P<month>{one_of(words.months)})\b"
    weekday = one_of(words.weekdays)

    def with_month(match: re.Match[str], today: date) -> Meaning | None:
        if match["month"] == "may" and match[0].endswith("may") and not match["ordinal"]:
            return None  # "2 may be enough"
        number, year = words.months[match["month"].lower()], match["year"]
        days = [int(day) for day in match.group("day", "last") if day]
        ends = [_day(int(year or 0), number, day, today) for day in days]
        return ends[0]._replace(until=ends[1]) if len(ends) > 1 else ends[0]

    @form(rf"{month}\.?,?\s(?:de\s)?(?P<year>(?:19|20)\d\d)\b")
    def month_and_year(match: re.Match[str], today: date) -> Meaning:
        key = ("month", int(match["year"]), words.months[match["month"].lower()])
        return Meaning("date", (key,), (key, ("id", match["year"])))

    @form(rf"(?P<first>{weekday})s?\b(?:{_THROUGH}(?P<last>{weekday})\b)?")
    def day_of_week(match: re.Match[str], today: date) -> Meaning:
        return _weekdays(match, words.weekdays, today)

    # "Morgen" and "mañana" also mean the morning.
    @form(rf"(?<!guten )(?<!\bam )(?<!\bla )(?<!esta )(?:{one_of(words.relative_days)})\b")
    def relative_day(match: re.Match[str], today: date) -> Meaning:
        distance = words.relative_days[match[0].lower()]
        day = today + timedelta(distance)
        return Meaning("date", _seeks(day) if distance else (), _offers(day), day=day)

    day = rf"(?P<day>{_DAY})(?P<ordinal>{_ORDINAL}|\.(?!\d))?"
    until = rf"(?:\s?(?:[-–]|to)\s?(?P<last>{_DAY}){_ORDINAL}?)?"
    day_first = rf"{day}{until}[\s-]?(?:(?:of|de)\s)?{month}(?!\s{_DAY}{_ORDINAL}?{_NOT_A_TIME}){_YEAR}"
    month_first = rf"{month}\.?\s(?:the\s)?(?P<day>{_DAY})(?P<ordinal>{_ORDINAL})?{until}{_NOT_A_TIME}{_YEAR}"
    return [
        form(day_first)(with_month),
        form(month_first)(with_month),
        month_and_year,
        day_of_week,
        relative_day,
    ]


def _weekdays(match: re.Match[str], numbers: Mapping[str, int], today: date) -> Meaning:
    """One day of the week, or a range of them."""
    first, last = (numbers[name.lower()] for name in (match["first"], match["last"] or match["first"]))
    span = [(first + step) % 7 for step in range((last - first) % 7 + 1)]
    before = match.string[max(0, match.start() - 7) : match.start()].lower()
    near = _weekday_dates(first, before, today)
    offers = [("weekday", day) for day in span] + [key for day in near for key in _offers(day)]
    if before.endswith(("next ", "this ", "last ", "coming ")):
        return Meaning("date", tuple(key for day in near for key in _seeks(day)), tuple(offers))
    until = Meaning("date", (("weekday", last),), ()) if match["last"] else None
    return Meaning("date", (("weekday", first),), tuple(offers), until=until)


def _weekday_dates(weekday: int, before: str, today: date) -> list[date]:
    """People disagree on "next Friday": it is the first to come, or the one in next week. So too "last"."""
    offset = weekday - today.weekday()
    if before.endswith("next "):
        distances = [offset % 7 or 7, offset + 7]
    elif before.endswith("last "):
        distances = [offset % 7 - 7, offset - 7]
    else:
        distances = [offset % 7]
    return [today + timedelta(distance) for distance in dict.fromkeys(distances)]


def exactly(day: date) -> Meaning:
    return Meaning("date", _seeks(day), _offers(day), day=day)


def _day(year: int, month: int, day: int, today: date) -> Meaning:
    if year and (found := _dates((year, month, day))):
        return exactly(found[0])
    candidates = _dates(*((today.year + step, month, day) for step in (-1, 0, 1)))
    nearest = min(candidates, key=lambda candidate: abs(candidate - today), default=None)
    offers: tuple[Key, ...] = (("day", month, day), ("any year", month, day), ("day of month", day))
    if nearest:
        offers += (("weekday", nearest.weekday()),)
    return Meaning("date", (("day", month, day), ("any month", day)), offers, day=nearest)


def _any_of(days: list[date]) -> Meaning | None:
    if not days:
        return None
    seeks, offers = (tuple(key for day in days for key in keys(day)) for keys in (_seeks, _offers))
    return Meaning("date", seeks, offers, day=days[0])


def _seeks(day: date) -> tuple[Key, ...]:
    return (("date", day), ("any year", day.month, day.day), ("any month", day.day))


def _offers(day: date) -> tuple[Key, ...]:
    return (
        ("date", day),
        ("day", day.month, day.day),
        ("day of month", day.day),
        ("weekday", day.weekday()),
        ("month", day.year, day.month),
        ("id", str(day.year)),
    )


def _dates(*candidates: tuple[int, int, int]) -> list[date]:
    """Those that the calendar has."""
    found = []
    for candidate in candidates:
        with suppress(ValueError):
            found.append(date(*candidate))
    return found
