"""Numbers in words, rewritten as figures so that each form need only know figures."""

import re
from bisect import bisect_right

from attrs import Factory, define
from text_to_num import Token, alpha2digit, find_numbers  # type: ignore[import-untyped]

LANGUAGES = frozenset({"da", "de", "en", "es", "fr", "it", "nl", "pt"})

# Half of a surrogate pair, left where a text was cut, cannot be passed to the library.
_CLAUSE = re.compile(r"[^.,:!?\n\ud800-\udfff]+[.,:!?\n]?")
_TOKEN = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*|\d+|[^\w ]")


@define
class _Word(Token):  # type: ignore[misc]
    match: re.Match[str]

    def text(self) -> str:
        return self.match[0]


@define
class Figured:
    """A text with figures for its number words, and the way back to places in the original."""

    text: str
    starts: set[int] = Factory(set)
    """Where figures stand for words."""
    _ends: list[int] = Factory(list)
    _shifts: list[int] = Factory(lambda: [0])

    def original(self, place: int) -> int:
        return place + self._shifts[bisect_right(self._ends, place)]


def in_figures(text: str, languages: tuple[str, ...]) -> Figured:
    figured, pieces, done, length = Figured(text), [], 0, 0
    for start, end, figures in sorted(found for name in languages for found in _numbers(text, name)):
        if start >= done:
            pieces += [text[done:start], figures]
            figured.starts.add(length + start - done)
            length += start - done + len(figures)
            figured._ends.append(length)
            figured._shifts.append(end - length)
            done = end
    figured.text = "".join([*pieces, text[done:]])
    return figured


def _numbers(text: str, language: str) -> list[tuple[int, int, str]]:
    # Asking whether a clause has a number word is far quicker than finding where.
    clauses = (each for each in _CLAUSE.finditer(text) if alpha2digit(each[0], language, 0) != each[0])
    words = [_Word(match) for clause in clauses for match in _TOKEN.finditer(text, *clause.span())]
    return [
        (words[found.start].match.start(), words[found.end - 1].match.end(), found.text)
        for found in find_numbers(words, language, 0)
        # The "o" of "o'clock" is no zero, and the word in "2 million" belongs to its figure.
        if found.value
        and not (found.start and found.value >= 1000 and words[found.start - 1].text().isdecimal())
    ]
