"""Amounts, percentages and other numbers, with either mark for decimals."""

import re
from datetime import date, timedelta
from decimal import Decimal
from itertools import product

from saywell_plugins.grounding.reading.dates import exactly
from saywell_plugins.grounding.reading.values import Key, Kind, Meaning, form, one_of, stem

_CURRENCIES = {
    "$": "$ us$ usd cad aud nzd sgd hkd mxn dollar dollars buck bucks dólares peso pesos",
    "€": "€ eur euro euros",
    "£": "£ gbp quid",
    "¥": "¥ jpy cny yen yuan",
    "₹": "₹ inr rs rupee rupees",
    "brl": "r$ brl reais",
    "chf": "chf franc francs franken",
    "kr": "kr sek nok dkk kronor kroner",
    "zł": "zł pln",
}
CURRENCIES = {name: family for family, names in _CURRENCIES.items() for name in names.split()}
"""Currencies that share a symbol count as one."""

_CURRENCY = one_of(CURRENCIES)
_SCALES = {"k": 10**3, "m": 10**6, "thousand": 10**3, "lakh": 10**5, "million": 10**6, "billion": 10**9}
_GAPS = "'’ \xa0\u202f"
_NO_GAPS = str.maketrans("", "", _GAPS)
_MARK = re.compile("[.,]")
_GROUPED = (
    r"(?:,\d\d){0,4}(?:,\d{3}){1,4}(?:\.\d++)?"  # 1,234.50 and 1,23,456
    r"|(?:\.\d{3}){1,4}(?:,\d++)?"  # 1.234,50
    rf"|(?:[{_GAPS}]\d{{3}}){{1,4}}(?:[.,]\d++)?(?!-\d{{3}})"  # 1 234,50 and 1'234.50
)
_NUMBER = (
    rf"(?P<figures>[1-9]\d{{0,2}}(?:{_GROUPED})(?!\d)"
    r"|\d{1,15}+(?!\d)(?:\.\d++|,\d\d?(?!\d|,\d)|(?<=\b0),\d++)?)"
    r"(?:(?P<scale>k|(?-i:M)|\s(?:thousand|lakh|million|billion))\b)?"
)
_NEXT_WORDS = re.compile(r"(?P<gap>[ \xa0-]?)(?P<first>[^\W\d_]++)(?: (?P<plural>[a-z]+s\b|day\b))?")
_STREETS = "street|st|avenue|ave|road|rd|boulevard|blvd|lane|drive|dr|way|court|place|highway"
_STREET = re.compile(rf",? (?:\w++\.? ){{1,4}}(?:{_STREETS})\b", re.IGNORECASE)
_SMALL_WORDS = (
    "a am an and are as at be because but by for from has i if in instead is it of on or per please plus so "
    "thanks that the then this to until was which will with would you"
)
_NOT_UNITS = frozenset(_SMALL_WORDS.split())
_AT = tuple(f" {word} " for word in ("at", "around", "by", "until", "till", "before", "after", "um", "las"))
_MINUTES_IN = {"minute": 1, "min": 1, "hour": 60, "hr": 60, "day": 24 * 60, "week": 7 * 24 * 60}
_MONTHS_IN = {"month": 1, "year": 12}
PERIODS = _MINUTES_IN.keys() | _MONTHS_IN.keys()


@form(rf"(?P<currency>{_CURRENCY})\.?\s?-?{_NUMBER}")
def amount_after_currency(match: re.Match[str], today: date) -> Meaning:
    return _amount(_readings(match), match["currency"])


@form(
    rf"{_NUMBER}\s?(?P<currency>{_CURRENCY})(?!\w|(?<=[$€£¥₹])\s?\d)"
    r"(?:\s(?:and\s)?(?P<cents>\d\d?)\scents?\b)?"
)
def amount_before_currency(match: re.Match[str], today: date) -> Meaning:
    cents = Decimal(match["cents"] or 0) / 100
    return _amount([number + cents for number in _readings(match)], match["currency"])


@form(r"(?P<cents>\d{1,3})(?:\s?(?:cents?|pence)\b|¢)")
def small_change(match: re.Match[str], today: date) -> Meaning:
    number = Decimal(match["cents"]) / 100
    keys = (("amount", number), ("number", number))
    return Meaning("amount", (*keys, ("number", number * 100)), keys, number)


@form(rf"{_NUMBER}\s?(?:%|per\s?cent\b|prozent\b|pour\scent\b|por\sciento\b)")
def percentage(match: re.Match[str], today: date) -> Meaning:
    readings = _readings(match)
    offers = tuple(("percent", number) for number in readings)
    bare = [("number", number / scale) for number in readings for scale in (1, 100)]
    return Meaning("percentage", (*offers, *bare), offers, readings[-1])


@form(
    r"(?:PT(?=\d)|(?=\d\d?\s?h[a-z]*,?\s(?:and\s)?\d\d?\s?m))"
    r"(?:(?P<hours>\d\d?)\s?h(?:ou)?r?s?,?\s?(?:and\s)?)?(?:(?P<minutes>\d{1,4})\s?m(?:in(?:ute)?s?)?)?\b"
)
def hours_and_minutes(match: re.Match[str], today: date) -> Meaning | None:
    """Such as "2 hours 35 minutes", "2h 35m" and "PT2H35M"."""
    minutes = int(match["hours"] or 0) * 60 + int(match["minutes"] or 0)
    keys = (("minutes", minutes), ("number", minutes))
    return Meaning("number", keys, keys[:1]) if minutes else None


@form(_NUMBER)
def plain_number(match: re.Match[str], today: date) -> Meaning:
    readings, after = _readings(match), _NEXT_WORDS.match(match.string, match.end())
    word = _counted(after)
    unit = stem(word)
    # "30 days" is no source for "$30", nor the other way round; a bare 30 is a source for both.
    is_count = word.endswith("s") and word.islower() and word != "pounds"
    is_count &= readings[0] < 100 or unit in PERIODS  # "order 4471 ships" has a verb
    sought = ("number", "count") if is_count else ("number", "count", "amount", "percent")
    others = _other_meanings(match, readings[0], unit)
    if after and not after["gap"]:  # "12a" may be a seat
        others.append(("id", match[0] + after["first"].casefold()))
    seeks = [*product(sought, readings), *others]
    offers = [*product(["count" if is_count else "number"], readings), *others]
    if unit in ("day", "week") and _before(match).endswith(" in ") and readings[0] < 1000:
        then = exactly(today + timedelta(minutes=int(readings[0] * _MINUTES_IN[unit])))
        seeks, offers = [*seeks, *then.seeks], [*offers, *then.offers]
    is_address = word[:1].isupper() and _STREET.match(match.string, match.end())
    kind: Kind = "address number" if is_address else "number"
    return Meaning(kind, tuple(seeks), tuple(offers), readings[0], unit)


def _counted(after: re.Match[str] | None) -> str:
    """The word that a number counts: "days" in "3 business days"."""
    if after is None or after["first"].lower() in _NOT_UNITS:
        return ""
    first, plural = after.group("first", "plural")
    is_modifier = first == "business" or (first.islower() and not first.endswith("s"))
    return str(plural if plural and is_modifier and plural not in _NOT_UNITS else first)


def _other_meanings(match: re.Match[str], number: Decimal, unit: str) -> list[Key]:
    """What else a number may be where it stands: a length of time, a short id, or an hour as in "at 7"."""
    if unit in _MINUTES_IN:
        return [("minutes", number * _MINUTES_IN[unit])]
    if unit in _MONTHS_IN:
        return [("months", number * _MONTHS_IN[unit])]
    if not match[0].isdecimal():
        return []
    if number < 24 and (unit in ("h", "heure") or (not unit and _before(match).endswith(_AT))):
        return [("time", int(number), 0), ("time", int(number + 12) % 24, 0)]
    return [("id", match[0])] if number >= 100 else []


def _before(match: re.Match[str]) -> str:
    return " " + match.string[max(0, match.start() - 8) : match.start()].lower()


def _amount(readings: list[Decimal], currency: str) -> Meaning:
    family = CURRENCIES[currency.lower()]
    seeks: tuple[Key, ...] = ()
    offers: tuple[Key, ...] = ()
    for number in readings:
        exact = ("amount", number, family)
        seeks += (exact, ("number", number))
        offers += (exact, ("amount", number))
    return Meaning("amount", seeks, offers, readings[0])


def _readings(match: re.Match[str]) -> list[Decimal]:
    """The likelier reading first. Only a lone mark before three digits, as in "1.234", has two."""
    figures, word = match.group("figures", "scale")
    scale = _SCALES[word.strip().lower()] if word else 1
    if figures.isdecimal():
        return [Decimal(figures) * scale]
    *groups, last = _MARK.split(figures.translate(_NO_GAPS))
    whole, marks = "".join(groups), _MARK.findall(figures)
    grouped, decimal = Decimal(whole + last) * scale, Decimal(f"{whole}.{last}") * scale
    if len(marks) == 1 and len(last) == 3 and len(whole) <= 3 and whole != "0":
        is_round = last.endswith("0") and (marks == [","] or "currency" in match.re.groupindex)
        return [grouped] if is_round else [grouped, decimal]
    return [decimal] if marks and marks.count(marks[-1]) == 1 else [grouped]
