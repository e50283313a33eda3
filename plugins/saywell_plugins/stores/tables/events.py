"""Writing to a session and reading it back."""

from collections.abc import Mapping, Sequence

from attrs import evolve

from saywell import ConflictError, InvalidInputError
from saywell.contracts import Change
from saywell.records import Event, Message, SessionInfo
from saywell_plugins.stores.connection import Connection, slots
from saywell_plugins.stores.packing import pack, pack_plain, unpack, unpack_event
from saywell_plugins.stores.tables import records, sessions

ALL = 2**63 - 1
_SESSIONS_A_QUERY = 500


def write(db: Connection, session_id: str, change: Change) -> list[Event]:
    number, next_offset, last_event_at, worker, ousted_worker, info = sessions.select(
        db, session_id, "number, next_offset, last_event_at, worker, ousted_worker, info", hold=True
    )
    if repeated := _already_written(db, number, change.events):
        return [repeated]
    if change.expected_offset is not None:
        if change.expected_offset != next_offset:
            raise ConflictError(
                f"The session's next offset is {next_offset}, not {change.expected_offset}: read it again."
            )
        if worker not in (None, db.worker) or ousted_worker == db.worker:
            raise ConflictError("Another worker has claimed the session: claim it before writing again.")

    events = [evolve(event, offset=offset) for offset, event in enumerate(change.events, next_offset)]
    columns = _changed_columns(change, info)
    if events:
        bodies = {event.offset: pack(event) for event in events}
        for event in events:
            row = (number, event.offset, _idempotency_key(event), bodies[event.offset])
            db.run("INSERT INTO saywell_events VALUES (?, ?, ?, ?)", *row)
        latest = max(event.created_at.timestamp() for event in events)
        columns["last_event_at"] = max(latest, last_event_at or latest)
        columns["next_offset"] = next_offset + len(events)
        db.announce(session_id, bodies)
    if change.record is not None:
        records.add(db, number, change.record)
    if change.release and worker == db.worker:
        columns["worker"] = None
    if columns:
        assignments = ", ".join(f"{column} = ?" for column in columns)
        db.run(f"UPDATE saywell_sessions SET {assignments} WHERE number = ?", *columns.values(), number)
    return events


def read(db: Connection, session_id: str, min_offset: int, limit: int = ALL) -> list[Event]:
    rows = db.run(
        "SELECT body FROM saywell_events WHERE session = (SELECT number FROM saywell_sessions WHERE id = ?)"
        " AND position >= ? ORDER BY position LIMIT ?",
        *(session_id, min_offset, limit),
    )
    if not rows:
        sessions.select(db, session_id, "number")  # an unknown session is an error, not a quiet one
    return [unpack_event(body) for (body,) in rows]


def worth_reading(db: Connection, wanted: Mapping[str, int]) -> list[str]:
    """Those of the sessions that have an event at the wanted offset, or are gone."""
    ids = list(wanted)
    lengths: dict[str, int] = {}
    for start in range(0, len(ids), _SESSIONS_A_QUERY):
        some = ids[start : start + _SESSIONS_A_QUERY]
        rows = db.run(f"SELECT id, next_offset FROM saywell_sessions WHERE id IN ({slots(some)})", *some)
        lengths.update((session_id, length) for session_id, length in rows)
    return [session_id for session_id in ids if lengths.get(session_id, ALL) > wanted[session_id]]


def _idempotency_key(event: Event) -> str | None:
    return event.idempotency_key if isinstance(event, Message) else None


def _already_written(db: Connection, session: int, events: Sequence[Event]) -> Event | None:
    keys = [key for key in map(_idempotency_key, events) if key is not None]
    if len(set(keys)) < len(keys):
        raise InvalidInputError("Two messages in one change have the same idempotency key.")
    for key in keys:
        row = db.first(
            "SELECT body FROM saywell_events WHERE session = ? AND idempotency_key = ?", session, key
        )
        if row:
            return unpack_event(row[0])
    return None


def _changed_columns(change: Change, info: bytes) -> dict[str, object]:
    columns: dict[str, object] = {}
    if change.awaiting_reply is not None:
        columns["awaiting_reply"] = change.awaiting_reply
    if change.working_set is not None:
        columns["working_set"] = pack_plain(change.working_set)
    if change.said is not None:
        columns["said"] = pack_plain(change.said)
    if change.summary is not None:
        columns["summary"] = pack(change.summary)
    if (change.mode, change.title, change.metadata) != (None, None, None):
        columns["info"] = pack(change.applied_to(unpack(info, SessionInfo)))
    return columns
