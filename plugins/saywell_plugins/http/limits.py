"""How much one worker takes on. Past a limit it answers 429 at once, and nothing queues."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from math import ceil

from aiolimiter import AsyncLimiter
from cachetools import TTLCache

from saywell_plugins.http.refusals import Refusal

MINUTE = 60
SESSIONS_TRACKED = 100_000


class Rate:
    """So many a minute for each session, which may all come at once."""

    def __init__(self, a_minute: int, what: str) -> None:
        self._a_minute = a_minute
        self._what = what
        self._buckets: TTLCache[str, AsyncLimiter] = TTLCache(SESSIONS_TRACKED, MINUTE)

    async def spend(self, session_id: str) -> None:
        bucket = self._buckets.get(session_id) or AsyncLimiter(self._a_minute, MINUTE)
        self._buckets[session_id] = bucket  # Forgotten only after a quiet minute, when it is full again.
        if not bucket.has_capacity():
            raise Refusal(
                429,
                f"A session may send {self._a_minute:,} {self._what} a minute; slow down.",
                retry_after=ceil(MINUTE / self._a_minute),
            )
        await bucket.acquire()


class Seats:
    """So many at once for each holder."""

    def __init__(self, limit: int, refusal: str) -> None:
        self._limit = limit
        self._refusal = refusal
        self._taken: Counter[str] = Counter()

    @contextmanager
    def taken(self, holder: str = "", *, besides: int = 0) -> Iterator[None]:
        if self._taken[holder] + besides >= self._limit:
            raise Refusal(429, self._refusal)
        self._taken[holder] += 1
        try:
            yield
        finally:
            self._taken[holder] -= 1
            if not self._taken[holder]:
                del self._taken[holder]
