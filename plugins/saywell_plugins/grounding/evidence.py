"""The sources of one draft, each indexed when it is first needed and then remembered."""

from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from itertools import islice
from threading import Lock

from cachetools import LRUCache

from saywell.records import MessageCase
from saywell_plugins.grounding import sources
from saywell_plugins.grounding.index import Index
from saywell_plugins.grounding.reading import Meaning, Reader
from saywell_plugins.grounding.sources import Source

_MOST_BYTES = 64 * 2**20
_MOST_INDEXES = 1_024
_RECENT_MESSAGES = 6


class TooMuchToReadError(Exception):
    """Going on would read more than was allowed."""


class Library:
    """The indexes used most lately, for any session and any thread."""

    def __init__(self) -> None:
        self._kept: LRUCache[Hashable, tuple[Index, int]] = LRUCache(_MOST_BYTES, lambda kept: kept[1])
        self._lock = Lock()

    def find(self, source: Source, reader: Reader) -> Index | None:
        with self._lock:
            kept = self._kept.get((source.identity, reader))
        return kept[0] if kept else None

    def add(self, source: Source, reader: Reader) -> Index:
        index = Index(source.content, reader, source.today, source.tool)
        roughly = 2 * source.size + 400 * len(index.places) + 50 * sum(map(len, index.places.values()))
        share = min(max(roughly, _MOST_BYTES // _MOST_INDEXES), _MOST_BYTES)
        with self._lock:
            self._kept[source.identity, reader] = index, share
        return index


class Evidence:
    """Iterates over indexes, the conversation's first and newest first, so most drafts need only a few."""

    def __init__(self, case: MessageCase, reader: Reader, library: Library, allowance: float) -> None:
        """`allowance` is how many characters may be read that the library has not read before."""
        self._case, self._reader, self._library, self._allowance = case, reader, library, allowance
        self._known: set[Hashable] = set()
        self._indexes: dict[Hashable, Index] = {}
        self._calls: dict[str, tuple[Index, ...]] = {}
        self._conversation = self._distinct(sources.conversation(case.brief))

    def __iter__(self) -> Iterator[Index]:
        yield from map(self._index, self._conversation)
        yield from map(self._index, self._background)

    def messages(self, most: int = _RECENT_MESSAGES) -> Iterator[tuple[str, list[Meaning]]]:
        """The latest messages with their last values, newest first."""
        latest = islice((source for source in self._conversation if source.tool is None), most)
        return ((source.content, self._index(source).last_meanings) for source in latest)

    def beside(self, index: Index) -> tuple[Index, ...]:
        """The indexes that share a table with this one, itself included: the calls of one tool."""
        if index.tool is None:
            return (index,)
        if index.tool not in self._calls:
            calls = (source for source in self._conversation if source.tool == index.tool)
            self._calls[index.tool] = tuple(map(self._index, calls))
        return self._calls[index.tool]

    @cached_property
    def _background(self) -> list[Source]:
        return self._distinct(sources.background(self._case))

    def _distinct(self, found: Iterable[Source]) -> list[Source]:
        distinct = []
        for source in found:
            if source.identity not in self._known:
                self._known.add(source.identity)
                distinct.append(source)
        return distinct

    def _index(self, source: Source) -> Index:
        if (index := self._indexes.get(source.identity)) is None:
            index = self._library.find(source, self._reader) or self._read(source)
            self._indexes[source.identity] = index
        return index

    def _read(self, source: Source) -> Index:
        self._allowance -= source.size
        if self._allowance < 0:
            raise TooMuchToReadError
        return self._library.add(source, self._reader)
