"""The record of each reply, and an index from responses to the records that used them.

A turn uses some fifteen responses, each on its own page of that index. So a turn only notes them in one
pending row, and many turns' notes are indexed together.
"""

from functools import lru_cache

from saywell import NotFoundError
from saywell.records import TurnReport, digest
from saywell_plugins.stores.connection import Connection, Row, slots, where
from saywell_plugins.stores.packing import pack, pack_plain, unpack, unpack_plain

INDEXED_TOGETHER = 100


def add(db: Connection, session: int, record: TurnReport) -> None:
    """A turn that is recorded again keeps only its later record."""
    db.run("DELETE FROM saywell_records WHERE turn_id = ?", record.turn_id)
    [[number]] = db.run(
        "INSERT INTO saywell_records (turn_id, session, body) VALUES (?, ?, ?) RETURNING number",
        *(record.turn_id, session, pack(record)),
    )
    uses = {(shown.id, shown.version) for shortlist in record.shortlists for shown in shortlist.shown}
    uses |= {(inserted.id, inserted.version) for inserted in record.inserted}
    if marks := [(_mark(response), _mark(version)) for response, version in uses if response is not None]:
        db.run("INSERT INTO saywell_pending_uses VALUES (?, ?)", number, pack_plain(marks))


def index_some(db: Connection) -> bool:
    """Index the oldest pending uses, and say whether more may be waiting."""
    # The records are held first, as a deletion would hold them, so that the two cannot deadlock.
    held = db.run(
        "SELECT number FROM saywell_records WHERE number IN"
        f" (SELECT record FROM saywell_pending_uses ORDER BY record LIMIT ?) ORDER BY number {db.for_update}",
        INDEXED_TOGETHER,
    )
    if not held:
        return False
    numbers = [number for (number,) in held]
    pending = db.run(
        f"DELETE FROM saywell_pending_uses WHERE record IN ({slots(numbers)}) RETURNING record, body",
        *numbers,
    )
    uses = [(record, *use) for record, body in pending for use in unpack_plain(body)]
    db.run_each("INSERT INTO saywell_uses VALUES (?, ?, ?)", uses)
    return len(held) == INDEXED_TOGETHER


def get(db: Connection, turn_id: str) -> TurnReport:
    return unpack(_select(db, turn_id, "body")[0], TurnReport)


def page(
    db: Connection,
    session_id: str | None,
    response_id: str | None,
    version: str | None,
    after: str | None,
    limit: int,
) -> list[TurnReport]:
    by_use = response_id is not None or version is not None
    source, number = "saywell_records", "number"
    if by_use:
        source, number = "saywell_uses JOIN saywell_records ON number = record", "record"
    condition, parameters = where(
        {
            "session = (SELECT s.number FROM saywell_sessions s WHERE id = ?)": session_id,
            "response = ?": None if response_id is None else _mark(response_id),
            "version = ?": None if version is None else _mark(version),
            f"{number} < ?": None if after is None else _select(db, after, "number")[0],
        }
    )
    rows = db.run(
        "SELECT body FROM saywell_records WHERE number IN"
        f" (SELECT DISTINCT {number} FROM {source} WHERE {condition} ORDER BY {number} DESC LIMIT ?)"
        " ORDER BY number DESC",
        *parameters,
        limit,
    )
    return [unpack(body, TurnReport) for (body,) in rows]


def _select(db: Connection, turn_id: str, columns: str) -> Row:
    row = db.first(f"SELECT {columns} FROM saywell_records WHERE turn_id = ?", turn_id)
    if row is None:
        raise NotFoundError(f"No turn with the id {turn_id!r} is on record.")
    return row


@lru_cache(maxsize=4096)
def _mark(name: str | None) -> int:
    """Stands for a response's id or version in the index, however long that is."""
    return int(digest(name, length=15), 16)
