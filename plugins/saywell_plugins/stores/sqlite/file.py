"""A store in one SQLite file, which several processes on one machine may share."""

import asyncio
import sqlite3
import time
from contextlib import AsyncExitStack, suppress
from functools import partial
from pathlib import Path

from saywell import ConfigurationError, StoreError
from saywell_plugins.stores.connection import Connection
from saywell_plugins.stores.database import UPKEEP_TIMEOUT, Database
from saywell_plugins.stores.lanes import Lanes
from saywell_plugins.stores.schema import migrate
from saywell_plugins.stores.settings import StoreSettings
from saywell_plugins.stores.sqlite import erasure
from saywell_plugins.stores.sqlite.connection import (
    WRITES_A_COMMIT,
    SqliteConnection,
    explaining,
    primary_code,
)
from saywell_plugins.stores.sqlite.presence import Presence
from saywell_plugins.stores.tables import events

_SECONDS_BETWEEN_LOOKS = 0.05


def locate(url: str | None, data_dir: Path | None) -> Path:
    if url in (None, "sqlite") and data_dir is not None:
        return (data_dir / "sessions.db").resolve()
    before, _, path = (url or "").partition(":///")
    if before.lower() != "sqlite" or path in ("", ":memory:") or "?" in path or "\0" in path:
        raise ConfigurationError(
            "A SQLite store is `sqlite:///relative.db` or `sqlite:////absolute.db`, with no options; "
            "to keep nothing on disk, use `memory`."
        )
    return Path(path).expanduser().resolve()


class SqliteFile(Database):
    def __init__(self, path: Path, settings: StoreSettings) -> None:
        super().__init__()
        self._path = path
        self._timeout = timeout = settings.timeout
        self._presence = Presence(path, self.worker)
        connect = partial(SqliteConnection, str(path), self.worker, timeout, self._presence.is_alive)
        self._writers = Lanes([connect()], self.waiters, timeout, group=WRITES_A_COMMIT)
        self._readers = Lanes([connect()], self.waiters, timeout)

    async def open(self, closing: AsyncExitStack) -> None:
        await asyncio.to_thread(self._create)
        closing.callback(self._presence.leave)
        await closing.enter_async_context(self._writers)
        await closing.enter_async_context(self._readers)
        await self._writers.run(self._adopt, atomic=False, timeout=UPKEEP_TIMEOUT)
        await self._writers.run(self._join, atomic=True, timeout=UPKEEP_TIMEOUT)
        if await self.read(erasure.demanded):  # by a worker that died before it had finished
            with suppress(StoreError):  # the demand stands, and a full disk must not stop the start
                await self.scrub()
        closing.callback(asyncio.create_task(self._watch_other_workers()).cancel)

    async def scrub(self) -> None:
        await self._writers.run(partial(erasure.scrub, self._timeout), atomic=False, timeout=UPKEEP_TIMEOUT)

    def _create(self) -> None:
        with explaining(str(self._path)):
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Never open one that exists: closing it would drop the locks that this process holds on it.
            with suppress(FileExistsError):
                self._path.touch(mode=0o600, exist_ok=False)

    def _adopt(self, db: Connection) -> None:
        """Check whose file it is before changing anything about it."""
        tables = [name for (name,) in db.run("SELECT name FROM sqlite_master")]
        if tables and "saywell_format" not in tables:
            raise StoreError(
                f"{self._path} is another program's database: choose another path for the store."
            )
        for suffix in ("", "-wal", "-shm"):
            with suppress(FileNotFoundError):
                Path(f"{self._path}{suffix}").chmod(0o600)
        deadline = time.monotonic() + self._timeout
        while True:
            try:
                db.run("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:  # SQLite does not wait for this lock by itself
                if primary_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    def _join(self, db: Connection) -> None:
        migrate(db)
        self._presence.join()

    async def _watch_other_workers(self) -> None:
        """SQLite tells nobody of a commit. One look, for all readers, shows whether another has made any."""
        seen = None
        while True:
            await self.waiters.anyone.wait()
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            if not self.waiters.anyone.is_set():
                continue
            with suppress(StoreError):  # it is tried again at the next look
                # Asked of the writing connection, whose own commits leave the number as it is.
                version = await self._writers.run(lambda db: db.run("PRAGMA data_version"), atomic=False)
                if version != seen:
                    for session_id in await self.read(events.worth_reading, self.waiters.wanted()):
                        self.waiters.wake(session_id)
                    seen = version
