import asyncio
import logging
from collections.abc import Sequence
from datetime import date

from saywell import StoreError
from saywell.records import UsageTotal
from saywell_plugins.stores.database import Database
from saywell_plugins.stores.tables import usage

logger = logging.getLogger("saywell")

SECONDS_HELD = 1.0


class Tally:
    """Usage on its way to the database. All turns add to the same few rows, so they go together."""

    def __init__(self, database: Database) -> None:
        self._db = database
        self._held: list[tuple[date, UsageTotal]] = []
        self._timer: asyncio.Task[None] | None = None
        self._writing = asyncio.Lock()

    def add(self, day: date, totals: Sequence[UsageTotal]) -> None:
        self._held += ((day, total) for total in totals)
        self._timer = self._timer or asyncio.create_task(self._write_later())

    async def write(self) -> None:
        async with self._writing:  # so that whoever reads next finds what was already on its way
            held, self._held = self._held, []
            try:
                if held:
                    await self._db.change(usage.add, held)
            except StoreError:
                self._held[:0] = held
                raise

    async def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        await self._try_to_write()

    async def _write_later(self) -> None:
        await asyncio.sleep(SECONDS_HELD)
        self._timer = None
        await self._try_to_write()

    async def _try_to_write(self) -> None:
        try:
            await self.write()
        except StoreError as error:
            logger.error("The latest usage is not in the totals yet: %s", error)
