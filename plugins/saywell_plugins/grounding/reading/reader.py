"""Finds the values in a text, in one pass from left to right."""

import re
from datetime import date

from saywell_plugins.grounding.reading import dates, numbers, references, spelled, times
from saywell_plugins.grounding.reading.language import SHORT_WEEKDAYS, vocabulary
from saywell_plugins.grounding.reading.values import Form, Meaning, Value, one_of

_PLAIN_WORD = r"[^\W\d_][^\W\d_A-Z]*+(?![\w$]|[.@:+-][\w/])"
_SIGNS = "$€£¥₹+(#"
_POINTS = re.compile(r"\b(?:th(?:e|at|is)|which|another|any|no) $", re.IGNORECASE)
_COUNTS = re.compile(r"(?:^|\b(?:for|to|just|only|it|be) )$", re.IGNORECASE)


class Reader:
    """Reads English and one other language. Building one is slow, so keep it."""

    def __init__(self, language: str) -> None:
        words = vocabulary(language)
        self.weekdays = words.weekdays.keys() | SHORT_WEEKDAYS.keys()
        self._languages = tuple(name for name in dict.fromkeys((language, "en")) if name in spelled.LANGUAGES)
        first_words = one_of(words.first_words | times.FIRST_WORDS | numbers.CURRENCIES.keys())
        # Skips plain words, but for such as a month's name, to the next token that might begin a value.
        self._next_token = re.compile(
            rf"(?>(?:[^\w{_SIGNS}]++|(?!(?i:{first_words})\b){_PLAIN_WORD}|[{_SIGNS}](?![\s-]?\w))*)"
            r"((?a:\w+)|\d+|[^\W\d]+|\S)"
        )
        # The first form to accept wins, so the more particular come first.
        self._forms: list[Form] = [
            references.email,
            references.link,
            dates.year_first,
            dates.year_last,
            dates.east_asian,
            *dates.named_forms(words),
            dates.short_weekday,
            numbers.amount_after_currency,
            numbers.amount_before_currency,
            numbers.small_change,
            numbers.percentage,
            numbers.hours_and_minutes,
            times.named,
            times.spoken,
            times.clock,
            references.phone,
            dates.two_figures,
            dates.day_of_month,
            references.word_or_code,
            references.identifier,
            numbers.plain_number,
        ]

    def read(self, text: str, today: date) -> list[Value]:
        figured = spelled.Figured(text, self._languages)
        values, place = [], 0
        while token := self._next_token.match(figured.text, place):
            start, place = token.span(1)
            if found := self._value_at(figured.text, start, today):
                meaning, place = found
                in_words = start in figured.starts
                if not (in_words and _is_pronoun(meaning, figured.text, start)):
                    span = figured.original(start), figured.original(place)
                    values.append(Value(meaning, *span, in_words))
                    if meaning.until:
                        values.append(Value(meaning.until, *span, in_words))
        return values

    def _value_at(self, text: str, start: int, today: date) -> tuple[Meaning, int] | None:
        for pattern, read in self._forms:
            if match := pattern.match(text, start):
                try:
                    if meaning := read(match, today):
                        return meaning, match.end()
                except KeyError:
                    continue  # patterns ignore case more freely than `lower`, so a word may be in no table
        return None


def _is_pronoun(meaning: Meaning, text: str, start: int) -> bool:
    """Whether a "one" counts nothing, as in "that one" and unlike "just one" or "one ticket"."""
    if meaning.kind != "number" or meaning.number != 1:
        return False
    before = text[max(0, start - 12) : start]
    return bool(_POINTS.search(before)) or not (meaning.unit or _COUNTS.search(before))
