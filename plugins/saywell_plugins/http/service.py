"""What all the requests to one application share."""

import asyncio

from cachetools import TTLCache

from saywell import Server, Session
from saywell_plugins.http.keys import Keys
from saywell_plugins.http.limits import Rate, Seats
from saywell_plugins.http.options import Options


class Service:
    def __init__(self, server: Server, options: Options) -> None:
        self.server = server
        self.options = options
        self.keys = Keys(options.operator_key)
        self.requests = Rate(options.requests_a_minute, "requests")
        self.messages = Rate(options.messages_a_minute, "messages")
        self.turns = Seats(options.max_turns, "The agent is busy; send the message again shortly.")
        self.readers = Seats(options.max_readers, "Too many clients are waiting; try again shortly.")
        self.session_readers = Seats(
            options.max_readers_a_session, "Too many requests are reading this session; close one."
        )
        self.waits = Waits()
        self.health_check: TTLCache[None, asyncio.Task[bool]] = TTLCache(1, ttl=1)
        self.sessions: TTLCache[str, Session] = TTLCache(10_000, ttl=60)

    async def session(self, session_id: str) -> Session:
        """For posting and reading events, which ask the store anyway. Its `info` may be out of date."""
        if (session := self.sessions.get(session_id)) is None:
            session = self.sessions[session_id] = await self.server.get_session(session_id)
        return session


class Waits:
    """The deadlines of the requests that are waiting for events, so that closing need not wait for them."""

    def __init__(self) -> None:
        self.deadlines: set[asyncio.Timeout] = set()
        self.are_over = False

    def end(self) -> None:
        self.are_over = True
        for deadline in self.deadlines:
            if not deadline.expired():
                deadline.reschedule(0)
