"""`SessionStore` for any of the databases: each call hands one piece of SQL to a thread."""

import asyncio
import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, suppress
from datetime import date, datetime
from itertools import takewhile
from time import monotonic
from typing import Any, Self, TypeVar

from saywell import InvalidInputError, StoreError
from saywell.contracts import Change
from saywell.records import (
    CannedResponse,
    CatalogueArchive,
    Customer,
    Event,
    SessionInfo,
    SessionState,
    TurnReport,
    UsageTotal,
)
from saywell_plugins.stores.database import Database
from saywell_plugins.stores.packing import unpack_event
from saywell_plugins.stores.tables import catalogues, claims, customers, events, records, sessions, usage
from saywell_plugins.stores.tally import Tally

logger = logging.getLogger("saywell")

T = TypeVar("T")

_SESSIONS_DELETED_TOGETHER = 50
_SECONDS_BETWEEN_REBUILDS = 24 * 3600
"""For retention, which runs often. A rebuild holds up other writes."""


class SqlStore:
    def __init__(self, database: Database) -> None:
        self._db = database
        self._tally = Tally(database)
        self._unindexed = 0
        self._indexing: asyncio.Task[None] | None = None
        self._needs_rebuild = False
        self._next_rebuild = monotonic()

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as closing:
            closing.callback(self._db.waiters.wake_all)
            await self._db.open(closing)
            await closing.enter_async_context(self._tally)
            self._closing = closing.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._indexing:
            self._indexing.cancel()
        await self._closing.aclose()

    async def save_customer(self, customer: Customer) -> None:
        await self._db.change(customers.save, customer)

    async def get_customer(self, customer_id: str) -> Customer:
        return await self._db.read(customers.get, customer_id)

    async def set_variable(self, customer_id: str, agent_id: str, name: str, value: Any) -> None:
        await self._db.change(customers.set_variable, customer_id, agent_id, name, value)

    async def get_variables(self, customer_id: str, agent_id: str) -> Mapping[str, Any]:
        return await self._db.read(customers.variables, customer_id, agent_id)

    async def erase_customer(self, customer_id: str) -> Sequence[str]:
        return await self._db.erase(sessions.delete_with_customer, customer_id)

    async def create_session(self, info: SessionInfo) -> None:
        await self._db.change(sessions.create, info)

    async def get_session(self, session_id: str) -> SessionInfo:
        return await self._db.read(sessions.get, session_id)

    async def list_sessions(
        self,
        *,
        agent_id: str | None = None,
        customer_id: str | None = None,
        after: str | None = None,
        limit: int = 100,
    ) -> Sequence[SessionInfo]:
        return await self._db.read(sessions.page, agent_id, customer_id, after, _count(limit, "limit"))

    async def delete_session(self, session_id: str) -> None:
        await self._db.erase(sessions.delete, session_id)

    async def delete_sessions_idle_since(self, moment: datetime) -> Sequence[str]:
        deleted: list[str] = []
        above = 0
        while idle := await self._db.read(sessions.idle, moment, above, _SESSIONS_DELETED_TOGETHER):
            deleted += await self._db.change(sessions.delete_if_still_idle, idle, moment)
            above = idle[-1]
            self._needs_rebuild = True
        try:
            if self._needs_rebuild and monotonic() >= self._next_rebuild:
                await self._db.change(lambda db: db.demand_rebuild())
                self._needs_rebuild, self._next_rebuild = False, monotonic() + _SECONDS_BETWEEN_REBUILDS
            await self._db.scrub()
        except StoreError as error:  # a server applies retention as it starts, and must still start
            logger.warning("Old sessions are deleted, but may be in the files until the next time: %s", error)
        return deleted

    async def write(self, session_id: str, change: Change) -> Sequence[Event]:
        written = await self._db.change(events.write, session_id, change)
        if change.record is not None:
            self._index_when_due()
        return written

    async def read(
        self, session_id: str, min_offset: int = 0, *, limit: int | None = None, wait: float = 0
    ) -> Sequence[Event]:
        min_offset = _count(min_offset, "min_offset")
        limit = events.ALL if limit is None else _count(limit, "limit")
        deadline = asyncio.get_running_loop().time() + wait
        while True:
            with self._db.waiters.waiting(session_id, min_offset) as news:
                found = await self._db.read(events.read, session_id, min_offset, limit)
                if found or not (wait > 0 and limit):
                    return found
                try:
                    async with asyncio.timeout_at(deadline):
                        await news.wait()
                except TimeoutError:
                    return []
                if offsets := list(
                    takewhile(news.bodies.__contains__, range(min_offset, min_offset + limit))
                ):
                    return [unpack_event(news.bodies[offset]) for offset in offsets]

    async def claim(
        self, session_id: str, min_offset: int = 0, change: Change | None = None
    ) -> SessionState | None:
        return await self._db.change(claims.claim, session_id, _count(min_offset, "min_offset"), change)

    async def unanswered(self) -> Sequence[SessionInfo]:
        return await self._db.read(claims.unanswered)

    async def get_record(self, turn_id: str) -> TurnReport:
        return await self._db.read(records.get, turn_id)

    async def find_records(
        self,
        *,
        session_id: str | None = None,
        response_id: str | None = None,
        version: str | None = None,
        after: str | None = None,
        limit: int = 100,
    ) -> Sequence[TurnReport]:
        limit = _count(limit, "limit")
        if response_id is not None or version is not None:
            await self._index()
        return await self._db.read(records.page, session_id, response_id, version, after, limit)

    async def save_catalogue(self, archive: CatalogueArchive) -> None:
        if await self._db.read(catalogues.has, archive.version):
            return
        for some in _steps(archive.responses):
            if rows := await self._db.read(catalogues.new_responses, some):
                await self._db.change(catalogues.add_responses, rows)
        await self._db.change(catalogues.add, archive)  # last, so that it is there whole or not at all

    async def get_catalogue(self, version: str) -> CatalogueArchive:
        versions, rules = await self._db.read(catalogues.contents, version)
        responses: list[CannedResponse] = []
        for some in _steps(versions):
            responses += await self._db.read(catalogues.responses, some)
        return CatalogueArchive(version, tuple(responses), rules)

    async def add_usage(self, day: date, totals: Sequence[UsageTotal]) -> None:
        self._tally.add(day, totals)

    async def get_usage(
        self, *, agent_id: str | None = None, since: date | None = None
    ) -> Sequence[UsageTotal]:
        await self._tally.write()
        return await self._db.read(usage.totals, agent_id, since)

    async def _index(self) -> None:
        while await self._db.change(records.index_some):
            pass

    def _index_when_due(self) -> None:
        async def index() -> None:
            with suppress(StoreError):  # the uses stay pending, and the next search indexes them
                await self._index()

        self._unindexed += 1
        if self._unindexed >= records.INDEXED_TOGETHER and (not self._indexing or self._indexing.done()):
            self._unindexed = 0
            self._indexing = asyncio.create_task(index())


def _count(number: int, name: str) -> int:
    if number < 0:
        raise InvalidInputError(f"`{name}` cannot be negative.")
    return min(number, events.ALL)


def _steps(items: Sequence[T]) -> Iterator[Sequence[T]]:
    size = catalogues.RESPONSES_A_STEP
    return (items[start : start + size] for start in range(0, len(items), size))
