"""Removing what deleted rows leave in a file.

`secure_delete` zeroes a row where it stands, but not an old copy that SQLite left behind when it moved the
row to another page. Only a rebuild removes those. The file's `user_version` is not 0 while one is due, so a
crash cannot make the store forget it, and erasures that come together share one.
"""

import secrets
import time

from saywell import StoreError
from saywell_plugins.stores.connection import Connection


def demand(db: Connection) -> None:
    db.run(f"PRAGMA user_version = {1 + secrets.randbits(30)}")


def demanded(db: Connection) -> int:
    return int(db.run("PRAGMA user_version")[0][0])


def scrub(timeout: float, db: Connection) -> None:
    if due := demanded(db):
        db.run("VACUUM")
    _empty_log(db, timeout)
    if due:
        db.run("BEGIN IMMEDIATE")
        if demanded(db) == due:  # no other worker has erased anything since
            db.run("PRAGMA user_version = 0")
        db.run("COMMIT")


def _empty_log(db: Connection, timeout: float) -> None:
    deadline = time.monotonic() + timeout
    while db.run("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:  # busy, perhaps with another's checkpoint
        if time.monotonic() > deadline:
            raise StoreError(
                "What was deleted is still in the store's log, because another program is reading the store: "
                "ask again when that has finished."
            )
        time.sleep(0.01)
