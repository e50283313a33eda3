import asyncio
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

Bodies = Mapping[int, bytes]
"""Events as they were stored, by offset."""


class News(asyncio.Event):
    def __init__(self) -> None:
        super().__init__()
        self.bodies: Bodies = {}
        """What this worker wrote meanwhile, which spares the reader a trip to the database."""


class Waiters:
    """This worker's readers that are waiting for an event."""

    def __init__(self) -> None:
        self._sessions: dict[str, dict[News, int]] = {}
        self.anyone = asyncio.Event()
        """Set while there are any."""

    def __contains__(self, session_id: str) -> bool:
        return session_id in self._sessions

    @contextmanager
    def waiting(self, session_id: str, offset: int) -> Iterator[News]:
        """Enter before looking, so that an event written between the look and the wait is not missed."""
        news = News()
        readers = self._sessions.setdefault(session_id, {})
        readers[news] = offset
        self.anyone.set()
        try:
            yield news
        finally:
            del readers[news]
            if not readers:
                del self._sessions[session_id]
            if not self._sessions:
                self.anyone.clear()

    def wanted(self) -> dict[str, int]:
        """For each session, the lowest offset that someone is waiting for."""
        return {session_id: min(readers.values()) for session_id, readers in self._sessions.items()}

    def wake(self, session_id: str, bodies: Bodies | None = None) -> None:
        """Without `bodies` anything may have happened, even an erasure, and the readers must look."""
        for news in self._sessions.get(session_id, ()):
            news.bodies = {**news.bodies, **bodies} if bodies else {}
            news.set()

    def wake_all(self) -> None:
        for session_id in self._sessions:
            self.wake(session_id)
