from contextlib import AsyncExitStack

from saywell import StoreError
from saywell_plugins.stores.connection import Connection
from saywell_plugins.stores.database import UPKEEP_TIMEOUT, Database
from saywell_plugins.stores.lanes import Lanes
from saywell_plugins.stores.postgres.connection import PostgresConnection
from saywell_plugins.stores.postgres.link import Address
from saywell_plugins.stores.postgres.presence import Presence
from saywell_plugins.stores.schema import migrate
from saywell_plugins.stores.settings import PostgresSettings

_MIGRATION_LOCK = int.from_bytes(b"saywell")


class Postgres(Database):
    """A store that workers on any number of machines share. The server groups their commits itself."""

    def __init__(self, url: str, settings: PostgresSettings) -> None:
        super().__init__()
        self._may_create = settings.create
        address = Address(url, settings.timeout)
        self._presence = Presence(address, self.worker, self.waiters)
        pool = [PostgresConnection(address, self.worker, self._presence) for _ in range(settings.connections)]
        self._readers = self._writers = Lanes(pool, self.waiters, settings.timeout)

    async def open(self, closing: AsyncExitStack) -> None:
        await closing.enter_async_context(self._presence)
        await closing.enter_async_context(self._writers)
        if not self._may_create:
            await self.read(_require_tables)
        await self._writers.run(_migrate_alone, atomic=True, timeout=UPKEEP_TIMEOUT)


def _require_tables(db: Connection) -> None:
    [[found]] = db.run("SELECT to_regclass('saywell_format') IS NOT NULL")
    if not found:
        raise StoreError("There is no store in that database; check its name and schema in the URL.")


def _migrate_alone(db: Connection) -> None:
    db.run("SET LOCAL statement_timeout = 0")
    db.run("SELECT pg_advisory_xact_lock(?)", _MIGRATION_LOCK)
    migrate(db)
