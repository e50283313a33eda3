"""Numbers in words, rewritten as figures so that each form need only know figures."""

import re
from bisect import bisect_right

from attrs import define
from text_to_num import Token, alpha2digit, find_numbers  # type: ignore[import-untyped]

LANGUAGES = frozenset({"da", "de", "en", "es", "fr", "it", "nl", "pt"})

# Half of a surrogate pair, left where a text was cut, cannot be passed to the library.
_CLAUSE = re.compile(r"[^.,:!?\n\ud800-\udfff]+[.,:!?\n]?")
_LETTERS = re.compile(r"[^\W\d_]{2}")
_TOKEN = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*|\d+|[^\w ]")


@define
class _Word(Token):  # type: ignore[misc]
    match: re.Match[str]

    def text(self) -> str:
        return self.match[0]


class Figured:
    """A text with figures for its number words, and the way back to places in the original."""

    def __init__(self, text: str, languages: tuple[str, ...]) -> None:
        self.text = text
        self.starts: set[int] = set()
        """Where figures stand for words."""
        self._ends: list[int] = []
        self._shifts = [0]
        if _LETTERS.search(text):
            self._rewrite(sorted([found for name in languages for found in _numbers(text, name)]))

    def original(self, place: int) -> int:
        return place + self._shifts[bisect_right(self._ends, place)]

    def _rewrite(self, numbers: list[tuple[int, int, str]]) -> None:
        pieces, done, length = [], 0, 0
        for start, end, figures in numbers:
            if start >= done:
                pieces += [self.text[done:start], figures]
                self.starts.add(length + start - done)
                length += start - done + len(figures)
                self._ends.append(length)
                self._shifts.append(end - length)
                done = end
        self.text = "".join([*pieces, self.text[done:]])


def _numbers(text: str, language: str) -> list[tuple[int, int, str]]:
    # Asking whether a clause has a number word is far quicker than finding where.
    clauses = [each for each in _CLAUSE.finditer(text) if alpha2digit(each[0], language, 0) != each[0]]
    if not clauses:
        return []
    words = [_Word(match) for clause in clauses for match in _TOKEN.finditer(text, *clause.span())]
    return [
        (words[found.start].match.start(), words[found.end - 1].match.end(), found.text)
        for found in find_numbers(words, language, 0)
        # The "o" of "o'clock" is no zero, and the word in "2 million" belongs to its figure.
        if found.value
        and not (found.start and found.value >= 1000 and words[found.start - 1].text().isdecimal())
    ]
