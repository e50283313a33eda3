import datetime as dt
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest

from saywell_plugins.fields.filters import date, money, number, time


def spaced(text):
    """Locales use several kinds of no-break space."""
    return " ".join(text.split())


@pytest.mark.parametrize(
    ("locale", "expected"),
    [
        (None, "€1,234.50"),
        ("de", "1.234,50 €"),
        ("fr-CA", "1 234,50 €"),
        ("fr_CA", "1 234,50 €"),
        ("FR-ca", "1 234,50 €"),
        ("de-XX", "1.234,50 €"),
        ("de-DE-u-co-phonebk", "1.234,50 €"),
        ("qq", "€1,234.50"),
        ("", "€1,234.50"),
        ("not a locale", "€1,234.50"),
    ],
)
def test_money_follows_the_locale(locale, expected):
    assert spaced(money(1234.5, "EUR", locale=locale)) == expected


@pytest.mark.parametrize(
    ("value", "arguments", "expected"),
    [
        ("1234.5", ["usd"], "$1,234.50"),
        (Decimal("2.665"), ["USD"], "$2.67"),
        (2.675, ["USD"], "$2.68"),
        (-5, ["USD"], "-$5.00"),
        (-0.001, ["USD"], "$0.00"),
        (1200, ["JPY"], "¥1,200"),
        (0.259, ["GBP", 3], "£0.259"),
        (20, ["GBP", 0], "£20"),
    ],
)
def test_money_rounds_half_up_to_the_decimals_asked_for(value, arguments, expected):
    assert money(value, *arguments, locale="en") == expected


def test_number_keeps_its_decimals_unless_told_how_many():
    assert number("1234.56789", locale="de") == "1.234,56789"
    assert number(0.1 + 0.2, locale=None) == "0.3"
    assert number(1234567, locale="en-IN") == "12,34,567"
    assert number(4.5, 2, locale="fr") == "4,50"


@pytest.mark.parametrize(
    "value", [dt.date(2027, 1, 31), dt.datetime(2027, 1, 31, 9), "2027-01-31", "2027-01-31T23:30:00-08:00"]
)
def test_date_takes_dates_and_iso_text(value):
    assert date(value, locale=None) == "January 31, 2027"
    assert date(value, locale="fr-CA") == "31 janvier 2027"
    assert date(value, "short", locale="en_gb") == "31/01/2027"


@pytest.mark.parametrize(
    "value", [dt.time(15, 30), dt.datetime(2027, 1, 31, 15, 30), "15:30", "2027-01-31T15:30:00+09:00"]
)
def test_time_is_never_moved_to_another_zone(value):
    assert spaced(time(value, locale=None)) == "3:30 PM"
    assert time(value, locale="de") == "15:30"


def test_a_long_time_names_its_zone():
    moment = dt.datetime(2027, 1, 31, 15, 30, tzinfo=ZoneInfo("America/New_York"))
    assert spaced(time(moment, "long", locale="en")) == "3:30:00 PM EST"


@pytest.mark.parametrize(
    ("apply", "value", "arguments"),
    [
        *[(money, bad, ["USD"]) for bad in ("1,234", "$5", "", "1e3", None, True, float("nan"), [5])],
        *[(money, 5, [bad]) for bad in ("$", "EURO", "ABC", None)],
        *[(number, 5, [bad]) for bad in (-1, 99)],
        (number, Decimal("Infinity"), []),
        *[(date, bad, []) for bad in ("01/02/2027", "2027-02-30", "Friday", 1800000000, None, dt.time(9))],
        (date, "2027-01-31", ["shrot"]),
        *[(time, bad, []) for bad in ("2027-01-31", "9", "25:00", "09:30 pm", None, dt.date(2027, 1, 31))],
        (time, "09:30", ["long"]),
    ],
)
def test_what_is_wrong_or_ambiguous_is_refused(apply, value, arguments):
    with pytest.raises(ValueError):
        apply(value, *arguments, locale="en")
