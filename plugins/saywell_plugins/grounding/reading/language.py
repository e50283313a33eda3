"""The words for months and days, as the Unicode locale data has them."""

import re
from collections.abc import Mapping

from attrs import frozen

# These are written out because Babel takes 10 MB to say the same, and most agents need no others.
_MONTHS = {
    "en": "january february march april may june july august september october november december",
    "de": "januar februar märz april mai juni juli august september oktober november dezember",
    "es": "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "fr": "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "it": "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "nl": "januari februari maart april mei juni juli augustus september oktober november december",
    "pt": "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
}
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
SHORT_WEEKDAYS = {name[:3]: number for number, name in enumerate(_WEEKDAYS.split())}
SHORT_WEEKDAYS |= {"tues": 1, "thur": 3, "thurs": 3}
_RELATIVE_DAYS = {"day before yesterday": -2, "yesterday": -1, "today": 0, "tonight": 0}
_RELATIVE_DAYS |= {"tomorrow": 1, "day after tomorrow": 2}


@frozen
class Vocabulary:
    months: Mapping[str, int]
    weekdays: Mapping[str, int]
    relative_days: Mapping[str, int]
    """Such as "tomorrow", with its distance from today."""

    @property
    def first_words(self) -> frozenset[str]:
        names = (*self.months, *self.weekdays, *SHORT_WEEKDAYS, *self.relative_days)
        return frozenset(re.split(r"\W", name)[0] for name in names)


def vocabulary(language: str) -> Vocabulary:
    """English and `language` together: rules and tools are often in one, and the customer in the other."""
    if not language:
        # With no locale to go by, a month's full name beside a day is still plain enough.
        other = Vocabulary(_numbered(1, *_MONTHS.values()), {}, {})
    else:
        other = Vocabulary({}, {}, {}) if language == "en" else _from_babel(language)
    months = _numbered(1, _MONTHS["en"])
    return Vocabulary(
        {"sept": 9, **other.months, **months, **{name[:3]: number for name, number in months.items()}},
        {**other.weekdays, **_numbered(0, _WEEKDAYS)},
        {**other.relative_days, **_RELATIVE_DAYS},
    )


def _numbered(first: int, *lines: str) -> dict[str, int]:
    return {name: number for line in lines for number, name in enumerate(line.split(), first)}


def _from_babel(language: str) -> Vocabulary:
    from babel import Locale, localedata
    from babel.dates import get_relative_name

    if not localedata.exists(language):
        return Vocabulary({}, {}, {})
    locale = Locale(language)
    months: dict[str, int] = {}
    for context in ("format", "stand-alone"):
        months |= _by_name(locale.months[context]["wide"]) | _by_name(locale.months[context]["abbreviated"])
    nearby = {offset: get_relative_name("day", offset, locale=locale) for offset in range(-2, 3)}
    return Vocabulary(months, _by_name(locale.days["format"]["wide"]), _by_name(nearby))


def _by_name(names: Mapping[int, str | None]) -> dict[str, int]:
    return {name.lower().rstrip("."): number for number, name in names.items() if name and name[0].isalpha()}
