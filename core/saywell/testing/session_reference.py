"""A session store in a few dictionaries, to compare real ones with."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from attrs import evolve

from saywell import records as r
from saywell.contracts import Change
from saywell.errors import ConflictError, NotFoundError


class Reference:
    """What a store must do, as plainly as it can be said."""

    def __init__(self) -> None:
        self.customers: dict[str | None, r.Customer] = {None: r.Customer()}
        self.variables: dict[tuple[str | None, str], dict[str, Any]] = defaultdict(dict)
        self.sessions: dict[str, r.SessionState] = {}
        self.records: list[r.TurnReport] = []

    def save_customer(self, customer: r.Customer) -> None:
        self.customers[customer.id] = customer

    def set_variable(self, customer_id: str, agent_id: str, name: str, value: Any) -> None:
        _known(self.customers, customer_id)
        values = {**self.variables[customer_id, agent_id], name: value}
        self.variables[customer_id, agent_id] = {k: v for k, v in values.items() if v is not None}

    def erase_customer(self, customer_id: str) -> list[str]:
        del self.customers[customer_id]
        for (owner, _), values in self.variables.items():
            if owner == customer_id:
                values.clear()
        return self._delete(lambda state: state.info.customer_id == customer_id)

    def create_session(self, info: r.SessionInfo) -> None:
        self.sessions[info.id] = r.SessionState(info=info, customer=_known(self.customers, info.customer_id))

    def list_sessions(self, *, after: str | None, limit: int, **wanted: str | None) -> list[r.SessionInfo]:
        ids = list(self.sessions)
        infos = [self.sessions[id].info for id in reversed(ids[: ids.index(after)] if after else ids)]
        return [i for i in infos if all(v in (None, getattr(i, k)) for k, v in wanted.items())][:limit]

    def delete_session(self, session_id: str) -> None:
        doomed = _known(self.sessions, session_id)
        self._delete(lambda state: state is doomed)

    def delete_sessions_idle_since(self, moment: datetime) -> list[str]:
        return self._delete(lambda s: (s.events[-1].created_at if s.events else s.info.created_at) <= moment)

    def write(self, session_id: str, change: Change) -> Sequence[r.Event]:
        state = _known(self.sessions, session_id)
        keys = {e.idempotency_key for e in change.events if isinstance(e, r.Message)} - {None}
        if repeated := [e for e in state.events if isinstance(e, r.Message) and e.idempotency_key in keys]:
            return repeated
        if change.expected_offset not in (None, state.next_offset):
            raise ConflictError
        events = tuple(evolve(e, offset=n) for n, e in enumerate(change.events, state.next_offset))
        given = {name: getattr(change, name) for name in ("working_set", "said", "summary", "awaiting_reply")}
        self.sessions[session_id] = evolve(
            state,
            info=change.applied_to(state.info),
            events=state.events + events,
            next_offset=state.next_offset + len(events),
            **{name: value for name, value in given.items() if value is not None},
        )
        self.records += [change.record] if change.record else []
        return events

    def read(self, session_id: str, min_offset: int, *, limit: int | None) -> Sequence[r.Event]:
        events: Sequence[r.Event] = _known(self.sessions, session_id).events
        return events[min_offset:][:limit]

    def claim(self, session_id: str, min_offset: int) -> r.SessionState:
        state: r.SessionState = _known(self.sessions, session_id)
        return evolve(
            state,
            customer=self.customers[state.info.customer_id],
            variables=self.variables[state.info.customer_id, state.info.agent_id],
            events=state.events[max(min_offset, state.summary.up_to if state.summary else 0) :],
        )

    def find_records(self, *, session_id: str | None, response_id: str | None) -> list[r.TurnReport]:
        return [
            record
            for record in reversed(self.records)
            if session_id in (None, record.session_id)
            and response_id in (None, *(inserted.id for inserted in record.inserted))
        ]

    def _delete(self, doomed: Callable[[r.SessionState], bool]) -> list[str]:
        ids = [id for id, state in self.sessions.items() if doomed(state)]
        self.sessions = {id: state for id, state in self.sessions.items() if id not in ids}
        self.records = [record for record in self.records if record.session_id not in ids]
        return ids


def _known(things: dict[Any, Any], key: str | None) -> Any:
    if key not in things:
        raise NotFoundError
    return things[key]
