"""What differs between the databases, as the store sees it from the event loop."""

import secrets
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AsyncExitStack
from typing import Concatenate, ParamSpec, TypeVar

from saywell import NotFoundError
from saywell_plugins.stores.connection import Connection
from saywell_plugins.stores.lanes import Lanes
from saywell_plugins.stores.waiters import Waiters

P = ParamSpec("P")
T = TypeVar("T")

UPKEEP_TIMEOUT = 3600
"""Seconds allowed for work that grows with the store."""


class Database(ABC):
    _readers: Lanes
    _writers: Lanes

    def __init__(self) -> None:
        self.worker = secrets.randbits(63)
        self.waiters = Waiters()

    async def read(self, work: Callable[Concatenate[Connection, P], T], *a: P.args, **k: P.kwargs) -> T:
        return await self._readers.run(lambda db: work(db, *a, **k), atomic=False)

    async def change(self, work: Callable[Concatenate[Connection, P], T], *a: P.args, **k: P.kwargs) -> T:
        """Do the work whole and durably, or not at all."""
        return await self._writers.run(lambda db: work(db, *a, **k), atomic=True)

    async def erase(self, work: Callable[[Connection, str], T], key: str) -> T:
        """A change whose deletions cannot be recovered."""

        def erasing(db: Connection) -> T:
            db.demand_rebuild()
            return work(db, key)

        try:
            result = await self.change(erasing)
        except NotFoundError:
            await self.scrub()  # so that asking again finishes an erasure that was cut short
            raise
        await self.scrub()
        return result

    @abstractmethod
    async def open(self, closing: AsyncExitStack) -> None:
        """Bring the format up to date and join the living workers, until `closing` is closed."""

    async def scrub(self) -> None:  # noqa: B027
        """Remove what deleted rows have left in the database's files, where those are ours."""
