"""Template filters that write amounts, dates, times and numbers as the customer's locale does.

Each raises on a value that could be read in two ways, so that its placeholder counts as unfilled.
"""

import datetime as dt
import re
from contextlib import suppress
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache

from babel import Locale, UnknownLocaleError, dates, numbers

from saywell.records import locale_chain

_STYLES = ("short", "medium", "long", "full")
_MAX_DIGITS = 12


def money(value: object, /, currency: str, digits: int | None = None, *, locale: str | None) -> str:
    """`{{ fee | money("EUR") }}`, rounded half up to the currency's own decimals or to `digits`."""
    code = _currency(currency)
    places = numbers.get_currency_precision(code) if digits is None else digits
    where = _locale(locale)
    pattern = _with_places(where.currency_formats["standard"], places)
    return numbers.format_currency(_rounded(value, places), code, pattern, where, currency_digits=False)


def number(value: object, /, digits: int | None = None, *, locale: str | None) -> str:
    """`{{ points | number }}` keeps every decimal; `{{ rate | number(2) }}` shows exactly two."""
    where = _locale(locale)
    if digits is None:
        return numbers.format_decimal(_decimal(value), locale=where, decimal_quantization=False)
    pattern = _with_places(where.decimal_formats[None], digits)
    return numbers.format_decimal(_rounded(value, digits), pattern, where)


def date(value: object, /, style: str = "long", *, locale: str | None) -> str:
    """`{{ due | date }}` or `{{ due | date("short") }}`. A datetime keeps its own time zone."""
    if isinstance(value, str) and re.match(r"\d{4}-\d\d-\d\d", value):
        value = dt.datetime.fromisoformat(value)
    if not isinstance(value, dt.date):
        raise ValueError("The date filter needs a date, or text such as 2027-01-31.")
    return dates.format_date(value, _style(style), _locale(locale))


def time(value: object, /, style: str = "short", *, locale: str | None) -> str:
    """`{{ opens | time }}`. The styles "long" and "full" name the time zone, so the value needs one."""
    if isinstance(value, str) and re.match(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d", value):
        value = dt.datetime.fromisoformat(value)
    elif isinstance(value, str) and re.match(r"\d\d:\d\d", value):
        value = dt.time.fromisoformat(value)
    if not isinstance(value, dt.time | dt.datetime):
        raise ValueError("The time filter needs a time, or text such as 09:30 or 2027-01-31T09:30.")
    if style in ("long", "full") and value.tzinfo is None:
        raise ValueError(f'The style {style!r} names a time zone, and this time has none; use "short".')
    return dates.format_time(value, _style(style), locale=_locale(locale))


@lru_cache(maxsize=256)
def _locale(name: str | None) -> Locale:
    for candidate in locale_chain(name):
        with suppress(ValueError, UnknownLocaleError):
            return Locale.parse(candidate, sep="-")
    return Locale("en")


def _currency(code: object) -> str:
    if not isinstance(code, str) or not numbers.is_currency(code.upper()):
        raise ValueError('The money filter needs an ISO 4217 code, as in money("EUR").')
    return code.upper()


def _style(style: str) -> str:
    if style not in _STYLES:
        raise ValueError(f"A date or time style is one of {', '.join(_STYLES)}.")
    return style


def _decimal(value: object) -> Decimal:
    if isinstance(value, float):
        # A float holds 15 sure digits; the rest is noise, as in 0.1 + 0.2.
        value = Decimal(f"{value:.15g}")
    elif isinstance(value, str) and re.fullmatch(r"[-+]?[0-9]+(\.[0-9]+)?", value):
        value = Decimal(value)
    if isinstance(value, bool) or not isinstance(value, int | Decimal) or not Decimal(value).is_finite():
        raise ValueError("This filter needs a number, or plain text such as 1234.50.")
    return Decimal(value)


def _rounded(value: object, places: int) -> Decimal:
    # Adding zero drops the sign of a -0.00.
    return _decimal(value).quantize(Decimal(10) ** -places, ROUND_HALF_UP) + 0


def _with_places(standard: numbers.NumberPattern, places: int) -> str:
    """The locale's own pattern, with exactly this many decimals."""
    if type(places) is not int or not 0 <= places <= _MAX_DIGITS:
        raise ValueError(f"The number of decimals is a whole number from 0 to {_MAX_DIGITS}.")
    return re.sub(r"0(\.[0#]+)?", f"{0:.{places}f}", standard.pattern)
