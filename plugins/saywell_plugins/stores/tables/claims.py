"""Which worker answers a session. A claim never expires: it stands for as long as its worker lives."""

from saywell.contracts import Change
from saywell.records import Customer, SessionInfo, SessionState, Summary
from saywell_plugins.stores.connection import Connection
from saywell_plugins.stores.packing import unpack, unpack_plain
from saywell_plugins.stores.tables import customers, events, sessions


def claim(db: Connection, session_id: str, min_offset: int, change: Change | None) -> SessionState | None:
    worker, ousted_worker = sessions.select(db, session_id, "worker, ousted_worker", hold=True)
    if db.is_rival(worker):
        return None
    if worker != db.worker:
        # A worker that was only cut off may come back, and must then find that its turn is over.
        ousted = worker or (None if ousted_worker == db.worker else ousted_worker)
        db.run(
            "UPDATE saywell_sessions SET worker = ?, ousted_worker = ? WHERE id = ?",
            *(db.worker, ousted, session_id),
        )
    if change:
        events.write(db, session_id, change)
    return _state(db, session_id, min_offset)


def _state(db: Connection, session_id: str, min_offset: int) -> SessionState:
    next_offset, awaiting_reply, info, working_set, said, summary = sessions.select(
        db, session_id, "next_offset, awaiting_reply, info, working_set, said, summary"
    )
    info = unpack(info, SessionInfo)
    summary = unpack(summary, Summary) if summary else None
    start = max(min_offset, summary.up_to if summary else 0)
    customer_id = info.customer_id
    return SessionState(
        info=info,
        customer=Customer() if customer_id is None else customers.get(db, customer_id),
        variables={} if customer_id is None else customers.variables(db, customer_id, info.agent_id),
        working_set=tuple(unpack_plain(working_set)) if working_set else (),
        said=tuple(unpack_plain(said)) if said else (),
        summary=summary,
        awaiting_reply=bool(awaiting_reply),
        events=tuple(events.read(db, session_id, start)) if start < next_offset else (),
        next_offset=next_offset,
    )


def unanswered(db: Connection) -> list[SessionInfo]:
    rows = db.run("SELECT worker, info FROM saywell_sessions WHERE awaiting_reply ORDER BY number")
    rivals = set(filter(db.is_rival, {worker for worker, _ in rows}))
    return [unpack(info, SessionInfo) for worker, info in rows if worker not in rivals]
