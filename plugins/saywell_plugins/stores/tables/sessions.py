"""Making, finding and deleting sessions."""

from collections.abc import Sequence
from datetime import datetime

from saywell import ConflictError, NotFoundError
from saywell.records import SessionInfo
from saywell_plugins.stores.connection import Connection, Row, slots, where
from saywell_plugins.stores.packing import pack, unpack
from saywell_plugins.stores.tables import customers

_IDLE = "COALESCE(last_event_at, created_at) <= ?"


def create(db: Connection, info: SessionInfo) -> None:
    if info.customer_id is not None:
        customers.hold(db, info.customer_id)
    created = db.run(
        "INSERT INTO saywell_sessions (id, agent_id, customer_id, created_at, info) VALUES (?, ?, ?, ?, ?)"
        " ON CONFLICT (id) DO NOTHING RETURNING number",
        *(info.id, info.agent_id, info.customer_id, info.created_at.timestamp(), pack(info)),
    )
    if not created:
        raise ConflictError(f"A session with the id {info.id!r} exists already.")


def select(db: Connection, session_id: str, columns: str, *, hold: bool = False) -> Row:
    lock = db.for_update if hold else ""
    row = db.first(f"SELECT {columns} FROM saywell_sessions WHERE id = ? {lock}", session_id)
    if row is None:
        raise unknown(session_id)
    return row


def unknown(session_id: str) -> NotFoundError:
    return NotFoundError(f"No session has the id {session_id!r}.")


def get(db: Connection, session_id: str) -> SessionInfo:
    return unpack(select(db, session_id, "info")[0], SessionInfo)


def page(
    db: Connection, agent_id: str | None, customer_id: str | None, after: str | None, limit: int
) -> list[SessionInfo]:
    condition, parameters = where({"agent_id = ?": agent_id, "customer_id = ?": customer_id})
    if after is not None:
        condition += " AND (created_at, number) < (?, ?)"
        parameters += select(db, after, "created_at, number")
    rows = db.run(
        f"SELECT info FROM saywell_sessions WHERE {condition} ORDER BY created_at DESC, number DESC LIMIT ?",
        *parameters,
        limit,
    )
    return [unpack(info, SessionInfo) for (info,) in rows]


def delete(db: Connection, session_id: str) -> None:
    if not _delete(db, "id = ?", session_id):
        raise unknown(session_id)


def delete_with_customer(db: Connection, customer_id: str) -> list[str]:
    customers.hold(db, customer_id)
    deleted = _delete(db, "customer_id = ?", customer_id)
    customers.delete(db, customer_id)
    return deleted


def idle(db: Connection, moment: datetime, above: int, limit: int) -> list[int]:
    """The numbers of sessions with no event after `moment`, in order."""
    rows = db.run(
        f"SELECT number FROM saywell_sessions WHERE number > ? AND {_IDLE} ORDER BY number LIMIT ?",
        *(above, moment.timestamp(), limit),
    )
    return [number for (number,) in rows]


def delete_if_still_idle(db: Connection, numbers: Sequence[int], moment: datetime) -> list[str]:
    return _delete(db, f"number IN ({slots(numbers)}) AND {_IDLE}", *numbers, moment.timestamp())


def _delete(db: Connection, condition: str, *parameters: object) -> list[str]:
    rows = db.run(f"DELETE FROM saywell_sessions WHERE {condition} RETURNING id", *parameters)
    for (session_id,) in rows:
        db.announce(session_id)
    return [session_id for (session_id,) in rows]
