import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from saywell.records import Example, Outgoing, Passage, Violation, joined

GAP = Passage("\n\n")


class Check:
    """Edits nothing and objects to nothing, until a subclass says otherwise."""

    async def edit(self, outgoing: Outgoing) -> Sequence[Passage]:
        return outgoing.passages

    async def inspect(self, outgoing: Outgoing) -> Sequence[Violation]:
        return ()


def inserted(example: Example) -> Passage:
    return Passage(example.text, example)


def merged(passages: Iterable[Passage]) -> Iterator[Passage]:
    """With neighbouring written passages as one, so that nothing can hide in the seam."""
    for is_written, run in groupby(passages, lambda passage: passage.inserted is None):
        together = list(run)
        yield from [Passage(joined(together))] if is_written else together


def spaced(examples: Iterable[Example]) -> list[Passage]:
    """Each in a paragraph of its own."""
    return [passage for example in examples for passage in (GAP, inserted(example))][1:]


def stands_alone(text: str) -> re.Pattern[str]:
    """Finds the text where it is not part of a longer word or number, as "5 days" is of "15 days"."""
    before = r"(?<![0-9A-Za-z])(?<![0-9][.,])" if text[:1].isalnum() else ""
    after = r"(?![0-9A-Za-z]|[.,][0-9])" if text[-1:].isalnum() else ""
    return re.compile(before + re.escape(text) + after)


def holds(whole: str, text: str) -> bool:
    return text in whole and stands_alone(text).search(whole) is not None
