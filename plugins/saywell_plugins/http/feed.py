"""One client's reading of a session, as a long poll or a stream. It is read only as fast as it is taken."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack, suppress

from attrs import define
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from saywell import NotFoundError, Session, StoreError
from saywell.records import Event
from saywell_plugins.http.encoding import HEADERS, to_json
from saywell_plugins.http.operations import Call
from saywell_plugins.http.service import Waits
from saywell_plugins.http.shapes import EventView

EVENTS_A_READ = 100
BYTES_A_BATCH = 2**20

Batch = dict[int, bytes]
"""Events as JSON, by offset."""


@define(kw_only=True)
class Feed:
    session: Session
    show: Callable[[Event], EventView | None]
    offset: int
    limit: int
    wait: float
    waits: Waits

    async def next_batch(self) -> Batch:
        """Empty only if nothing for this client came in time: hidden events do not end the wait."""
        batch: Batch = {}
        clock = asyncio.get_running_loop().time
        until, size = clock() + self.wait, 0
        while True:
            events = await self._read(0 if batch else until - clock())
            for event in events:
                self.offset = event.offset + 1
                if view := self.show(event):
                    batch[event.offset] = to_json(view)
                    size += len(batch[event.offset])
                    if len(batch) >= self.limit or size >= BYTES_A_BATCH:
                        return batch
            if not events or (batch and len(events) < EVENTS_A_READ):
                return batch

    async def _read(self, wait: float) -> list[Event]:
        if wait > 0 and not self.waits.are_over:
            with suppress(TimeoutError):
                async with asyncio.timeout(None) as deadline:
                    self.waits.deadlines.add(deadline)
                    try:
                        return await self.session.events(self.offset, limit=EVENTS_A_READ, wait=wait)
                    finally:
                        self.waits.deadlines.remove(deadline)
        return await self.session.events(self.offset, limit=EVENTS_A_READ)


class LongPoll(Response):
    """Holds a seat until its client has taken the answer, or has gone."""

    media_type = "application/json"

    def __init__(self, call: Call, feed: Feed) -> None:
        self._call = call
        self._feed = feed

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        service = self._call.service
        with ExitStack() as held, suppress(TimeoutError):
            held.enter_context(service.readers.taken())
            if not self._call.is_operator:
                held.enter_context(service.session_readers.taken(self._feed.session.id))
            async with asyncio.timeout(None) as deadline:
                held.callback(asyncio.create_task(_end_on_disconnect(receive, deadline)).cancel)
                await self._send(send)

    async def _send(self, send: Send) -> None:
        body = b"[%b]" % b",".join((await self._feed.next_batch()).values())
        await self._start(send, {"content-length": str(len(body))})
        await _write(send, body)
        await _write(send, b"", more=False)  # The server holds this back while the client is behind.

    async def _start(self, send: Send, headers: dict[str, str]) -> None:
        self.init_headers(HEADERS | headers)
        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})


class EventStream(LongPoll):
    media_type = "text/event-stream"

    async def _send(self, send: Send) -> None:
        await self._start(send, {"x-accel-buffering": "no"})
        await _write(send, b": open\n\n")  # Some proxies hold the headers until a body starts.
        with suppress(NotFoundError, StoreError):  # The client is told why when it reconnects.
            while batch := await self._feed.next_batch():
                await _write(send, b"".join(b"id: %d\ndata: %b\n\n" % event for event in batch.items()))
        await _write(send, b"", more=False)


async def _write(send: Send, body: bytes, *, more: bool = True) -> None:
    await send({"type": "http.response.body", "body": body, "more_body": more})


async def _end_on_disconnect(receive: Receive, deadline: asyncio.Timeout) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
    deadline.reschedule(0)
