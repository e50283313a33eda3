"""The words for months and days, from the Unicode locale data that Babel carries."""

import re
from collections.abc import Mapping

from attrs import frozen
from babel import Locale, localedata
from babel.dates import get_relative_name

# With no locale to go by, a month's full name beside a day is still plain enough.
_COMMON = ("de", "es", "fr", "it", "nl", "pt")
_ENGLISH_DAYS = {"tonight": 0, "day after tomorrow": 2, "day before yesterday": -2}


@frozen
class Vocabulary:
    months: Mapping[str, int]
    weekdays: Mapping[str, int]
    relative_days: Mapping[str, int]
    """Such as "tomorrow", with its distance from today."""

    @property
    def first_words(self) -> frozenset[str]:
        names = (*self.months, *self.weekdays, *self.relative_days)
        return frozenset(re.split(r"\W", name)[0] for name in names)


def vocabulary(language: str) -> Vocabulary:
    """English and `language` together: rules and tools are often in one, and the customer in the other."""
    own = [Locale(name) for name in dict.fromkeys((language, "en")) if name and localedata.exists(name)]
    guessed = [] if language else [Locale(name) for name in _COMMON]
    months, relative_days = {"sept": 9}, dict(_ENGLISH_DAYS)
    weekdays: dict[str, int] = {}
    for locale in guessed:
        months |= _by_name(locale.months["format"]["wide"])
    for locale in own:
        for context in ("format", "stand-alone"):
            months |= _by_name(locale.months[context]["wide"])
            months |= _by_name(locale.months[context]["abbreviated"])
        weekdays |= _by_name(locale.days["format"]["wide"])
        nearby = {offset: get_relative_name("day", offset, locale=locale) for offset in range(-2, 3)}
        relative_days |= _by_name(nearby)
    return Vocabulary(months, weekdays, relative_days)


def _by_name(names: Mapping[int, str | None]) -> dict[str, int]:
    return {name.lower().rstrip("."): number for number, name in names.items() if name and name[0].isalpha()}
