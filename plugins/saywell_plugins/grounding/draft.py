"""A draft's values, and the text around each."""

import re
from bisect import bisect_left, bisect_right
from datetime import date

from saywell.records import MARKER, MessageCase
from saywell_plugins.grounding.reading import PERIODS, Reader, Value

NEARBY = 2_000
"""Characters of a text that bear on one value."""

_SENTENCE_END = re.compile(r"[.!?]\s++(?=[^a-z\d])|\n")
_LIST_ITEM = re.compile(r"^[ \t>*#]*+\(?(\d\d?)[.)](?!\d)|^[ \t]*+[-*•] ", re.MULTILINE)
_LABEL = re.compile(
    r"\b(?:line|address) (\d)(?=\**:)|\b(?:step|option) (\d)\b|\((\d)\) |(?:\.\d/|out of )(5|10)\b",
    re.IGNORECASE,
)
_EMPHASIS = re.compile(r"_(?:(?<!\w_)_*+|(?<!__)_*+(?!\w))")

Span = tuple[int, int]


class Draft:
    """What was sent is read with the draft, as context, but only the writer's new words are claims."""

    def __init__(self, case: MessageCase, reader: Reader, today: date) -> None:
        sent = case.sent[-NEARBY:]
        self.text = _EMPHASIS.sub(_blank, MARKER.sub(_blank, sent + case.draft))
        found = [value for value in reader.read(self.text, today) if value.meaning.seeks]
        self.values = [value for value in found if not self._is_numbering(value) and not _is_idiom(value)]
        is_own = b"".join(
            [bytes(len(sent)), *(bytes([not each.inserted]) * len(each.text) for each in case.passages)]
        )
        self.claims = [value for value in self.values if any(is_own[value.start : value.end])]
        self._starts = [value.start for value in self.values]
        sentences = (gap.end() for gap in _SENTENCE_END.finditer(self.text)) if self.claims else ()
        self._breaks = sorted({*sentences, *range(0, len(self.text) + NEARBY + 1, NEARBY)})

    def quote(self, value: Value) -> str:
        return self.text[value.start : value.end]

    def sentence(self, value: Value) -> Span:
        after = bisect_right(self._breaks, value.start)
        return self._breaks[after - 1], self._breaks[after]

    def stretch(self, value: Value) -> Span:
        """The whole of any but a very long draft."""
        start = value.start - value.start % NEARBY
        return start, start + NEARBY

    def within(self, span: Span) -> list[Value]:
        return self.values[bisect_left(self._starts, span[0]) : bisect_left(self._starts, span[1])]

    def list_lengths(self, span: Span) -> set[int]:
        """How many items it lists, as in "there are 3 steps"."""
        items = [item[1] for item in _LIST_ITEM.finditer(self.text, *span)]
        numbered = [int(item) for item in items if item]
        return {max(numbered) if numbered else len(items)} if items else set()

    def _is_numbering(self, value: Value) -> bool:
        if value.end - value.start > 2:
            return False
        around = max(0, value.start - 20), value.end + 4
        markers = (
            marker for pattern in (_LIST_ITEM, _LABEL) for marker in pattern.finditer(self.text, *around)
        )
        return any(marker.span(marker.lastindex or 0) == (value.start, value.end) for marker in markers)


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


def is_loose(value: Value) -> bool:
    """Whether it is the kind of number that people use without looking it up: "two things", "1 room"."""
    meaning = value.meaning
    if meaning.kind != "number" or meaning.unit in PERIODS:
        return False
    return meaning.number == 1 or (value.in_words and meaning.number in (2, 3))


def _is_idiom(value: Value) -> bool:
    """Such as "first of all", "one minute, please" and "the last 4 digits"."""
    meaning = value.meaning
    is_a_while = meaning.number == 1 and meaning.unit in ("minute", "day", "moment")
    return meaning.unit == "digit" or (value.in_words and (meaning.kind == "ordinal" or is_a_while))
