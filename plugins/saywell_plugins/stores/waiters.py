import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from saywell.records import Event


class News(asyncio.Event):
    events: Sequence[Event] = ()
    """From the awaited offset on, if this worker wrote them."""


class Waiters:
    """This worker's readers that are waiting for an event."""

    def __init__(self) -> None:
        self._sessions: dict[str, dict[News, int]] = {}

    def __bool__(self) -> bool:
        return bool(self._sessions)

    def __contains__(self, session_id: str) -> bool:
        return session_id in self._sessions

    @contextmanager
    def waiting(self, session_id: str, offset: int) -> Iterator[News]:
        """Enter before looking, so that an event written between the look and the wait is not missed."""
        news = News()
        readers = self._sessions.setdefault(session_id, {})
        readers[news] = offset
        try:
            yield news
        finally:
            del readers[news]
            if not readers:
                del self._sessions[session_id]

    def wanted(self) -> dict[str, int]:
        """For each session, the lowest offset that someone is waiting for."""
        return {session_id: min(readers.values()) for session_id, readers in self._sessions.items()}

    def offer(self, session_id: str, written: Sequence[Event]) -> None:
        """Spare those who are waiting for these events a trip to the database."""
        for news, offset in self._sessions.get(session_id, {}).items():
            if written and written[0].offset <= offset <= written[-1].offset:
                news.events = written[offset - written[0].offset :]

    def wake(self, session_id: str) -> None:
        for news in self._sessions.get(session_id, ()):
            news.set()

    def wake_all(self) -> None:
        for session_id in self._sessions:
            self.wake(session_id)
