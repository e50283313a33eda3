from contextlib import AsyncExitStack

from saywell_plugins.stores.database import Database
from saywell_plugins.stores.lanes import Lanes
from saywell_plugins.stores.schema import migrate
from saywell_plugins.stores.settings import StoreSettings
from saywell_plugins.stores.sqlite.connection import WRITES_A_COMMIT, SqliteConnection


class SqliteMemory(Database):
    """A database with one worker, gone when that closes."""

    def __init__(self, settings: StoreSettings) -> None:
        super().__init__()
        connection = SqliteConnection(":memory:", self.worker, settings.timeout, is_alive=lambda _: False)
        self._readers = self._writers = Lanes(
            [connection], self.waiters, settings.timeout, group=WRITES_A_COMMIT
        )

    async def open(self, closing: AsyncExitStack) -> None:
        await closing.enter_async_context(self._writers)
        await self.change(migrate)
