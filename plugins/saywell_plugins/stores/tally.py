import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from queue import Empty, SimpleQueue

from saywell import StoreError
from saywell.records import UsageTotal
from saywell_plugins.stores.connection import Connection, Row
from saywell_plugins.stores.database import Database
from saywell_plugins.stores.lanes import NOT_OPEN
from saywell_plugins.stores.tables import usage

logger = logging.getLogger("saywell")

SECONDS_HELD = 1.0
SECONDS_TO_RETRY = 10.0


class Tally:
    """Usage on its way to the database. All turns add to the same few rows, so they go together."""

    def __init__(self, database: Database) -> None:
        self._db = database
        self._held: SimpleQueue[Row] = SimpleQueue()
        self._is_open = False
        self._timer: asyncio.Task[None] | None = None
        self._writing = asyncio.Lock()

    async def __aenter__(self) -> None:
        self._is_open = True

    async def __aexit__(self, *_: object) -> None:
        self._is_open = False
        if self._timer:
            self._timer.cancel()
        await self._try_to_write()

    def add(self, day: date, totals: Sequence[UsageTotal]) -> None:
        if not self._is_open:
            raise StoreError(NOT_OPEN)
        for row in [usage.row(day, total) for total in totals]:
            self._held.put(row)
        if not self._timer or self._timer.done():
            self._timer = asyncio.create_task(self._write_later())

    async def write(self) -> None:
        taken: list[Row] = []

        def add(db: Connection) -> None:
            # Until a transaction has begun, a fault loses nothing. After that, one that fails may still
            # have been saved, so what it took is never sent again.
            with suppress(Empty):
                while True:
                    taken.append(self._held.get_nowait())
            usage.add(db, taken)

        async with self._writing:  # so that whoever reads next finds what was already on its way
            if not self._held.empty():
                await self._db.change(add)

    async def _write_later(self) -> None:
        pause = SECONDS_HELD
        while not self._held.empty():
            await asyncio.sleep(pause)
            pause = SECONDS_HELD if await self._try_to_write() else SECONDS_TO_RETRY

    async def _try_to_write(self) -> bool:
        try:
            await self.write()
        except StoreError as error:
            logger.error("The latest usage may be missing from the totals: %s", error)
            return False
        return True
