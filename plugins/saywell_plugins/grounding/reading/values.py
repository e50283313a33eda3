"""What reading a text gives, and the shape of each way to write a value."""

import re
from collections.abc import Callable, Hashable, Iterable
from datetime import date
from decimal import Decimal
from typing import Literal, NamedTuple

Kind = Literal[
    "amount",
    "percentage",
    "number",
    "ordinal",
    "address number",
    "date",
    "time",
    "id",
    "phone number",
    "email address",
    "link",
]

Key = tuple[Hashable, ...]
"""One meaning, however it was written: `("time", 15, 30)`."""


class Meaning(NamedTuple):
    """A value in a draft has a source if a key that it `seeks` is one that a source's value `offers`.

    The two differ because "2027-03-05" vouches for "Friday" and for "the 5th", but not the other way round.
    """

    kind: Kind
    seeks: tuple[Key, ...]
    offers: tuple[Key, ...]
    number: Decimal | None = None
    unit: str = ""
    """The stem of the word after a number: what it counts."""
    day: date | None = None
    until: "Meaning | None" = None
    """The other end of a range of dates, which needs a source of its own."""


class Value(NamedTuple):
    meaning: Meaning
    start: int
    end: int
    in_words: bool = False


class Form(NamedTuple):
    """One way to write a value. `read` gets the match and today's date, and may still decline."""

    pattern: re.Pattern[str]
    read: Callable[[re.Match[str], date], Meaning | None]


def form(pattern: str) -> Callable[[Callable[[re.Match[str], date], Meaning | None]], Form]:
    return lambda read: Form(re.compile(pattern, re.IGNORECASE), read)


def one_of(words: Iterable[str]) -> str:
    """A pattern for any of the words. Grouping them by first letter spares trying each in turn."""
    endings: dict[str, list[str]] = {}
    for word in sorted(words, key=len, reverse=True):
        endings.setdefault(word[0], []).append(re.escape(word[1:]))
    return "|".join(f"{re.escape(first)}(?:{'|'.join(rest)})" for first, rest in endings.items())


def stem(word: str) -> str:
    return word.casefold().removesuffix("s")
