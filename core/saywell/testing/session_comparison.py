"""Random calls, made on a session store and on the reference alike."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from itertools import count
from typing import Any

from attrs import evolve
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from saywell import records as r
from saywell.contracts import Change, SessionStore
from saywell.errors import ConflictError, InvalidInputError, NotFoundError
from saywell.testing.contract import opened
from saywell.testing.session_reference import Reference

START = datetime(2027, 1, 1, tzinfo=UTC)


def outcome_of(call: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """What a call returned, or the kind of its refusal."""
    refusals = (NotFoundError, ConflictError, InvalidInputError)
    try:
        result = call(*args, **kwargs)
    except refusals as error:
        return next(kind for kind in refusals if isinstance(error, kind))
    return list(result) if isinstance(result, Sequence) else result


_Uses = Sequence[tuple[str, str]]


def record_of(turn_id: str, session_id: str, shown: _Uses = (), inserted: _Uses = ()) -> r.TurnReport:
    shortlist = r.Shortlist(
        reader="reviewer",
        circumstances=r.Circumstances(today=START.date()),
        limit=5,
        ranked=True,
        shown=tuple(r.Shown(id=id, version=version, text="", tier="agent") for id, version in shown),
        runners_up=(("runner-up", 0.5),),
    )
    insertions = [r.Insertion("", id, version) for id, version in inserted]
    return r.TurnReport(
        turn_id=turn_id, session_id=session_id, agent_id="a", shortlists=[shortlist], inserted=insertions
    )


_SESSIONS, _CUSTOMERS, _AGENTS, _NAMES = map(st.sampled_from, ("stu", "cd", "ab", "xy"))
_SMALL = st.integers(0, 3)
_TEXT = st.text(max_size=4)
_VALUES = st.sampled_from([None, 0, False, "", [1], {"a": None}])
_CHANGES = st.builds(
    Change,
    expected_offset=st.none() | _SMALL,
    mode=st.sampled_from([None, "agent", "staff"]),
    title=st.none() | _TEXT,
    metadata=st.none() | st.dictionaries(_NAMES, _VALUES),
    working_set=st.none() | st.lists(_NAMES, max_size=2).map(tuple),
    said=st.none() | st.lists(_NAMES, max_size=2).map(tuple),
    summary=st.none() | st.builds(r.Summary, _TEXT, _SMALL),
    awaiting_reply=st.none() | st.booleans(),
    release=st.booleans(),
)


class Comparison(RuleBasedStateMachine):
    """Gives the store and the reference the same calls, and expects the same outcomes."""

    def __init__(self, store: SessionStore) -> None:
        super().__init__()
        self._closing = ExitStack()
        self._store = self._closing.enter_context(opened(store))
        self._reference = Reference()
        self._clock = (START + timedelta(seconds=n) for n in count())

    def teardown(self) -> None:
        self._closing.close()

    def _both(self, name: str, *args: Any, any_order: bool = False, **kwargs: Any) -> None:
        got, expected = (
            outcome_of(getattr(s, name), *args, **kwargs) for s in (self._store, self._reference)
        )
        if any_order:
            got, expected = sorted(got), sorted(expected)
        assert got == expected, f"{name} gave {got!r}, not {expected!r}"

    @initialize()
    def start(self) -> None:
        self.save_customer("c", "")
        self.create_session("s", "a", "c")
        self.create_session("t", "b", None)
        for session_id in "sts":
            self.write(session_id, Change(awaiting_reply=True, said=("x",)), key=None, size=2, used="x")

    @rule(customer_id=_CUSTOMERS, name=_TEXT)
    def save_customer(self, customer_id: str, name: str) -> None:
        self._both("save_customer", r.Customer(id=customer_id, name=name))

    @rule(customer_id=_CUSTOMERS, agent_id=_AGENTS, variable=_NAMES, value=_VALUES)
    def set_variable(self, customer_id: str, agent_id: str, variable: str, value: Any) -> None:
        self._both("set_variable", customer_id, agent_id, variable, value)

    @rule(id=_SESSIONS, agent_id=_AGENTS, customer_id=st.none() | _CUSTOMERS)
    def create_session(self, id: str, agent_id: str, customer_id: str | None) -> None:
        if id not in self._reference.sessions:
            now = next(self._clock)
            self._both(
                "create_session",
                r.SessionInfo(id=id, agent_id=agent_id, customer_id=customer_id, created_at=now),
            )

    @rule(id=_SESSIONS, change=_CHANGES, key=st.none() | _NAMES, size=_SMALL, used=st.none() | _NAMES)
    def write(self, id: str, change: Change, key: str | None, size: int, used: str | None) -> None:
        now = next(self._clock)
        events = tuple(
            r.Message(source="customer", text=f"{n}", idempotency_key=None if n else key, created_at=now)
            for n in range(size)
        )
        record = record_of(now.isoformat(), id, inserted=[(used, "v1")]) if used else None
        self._both("write", id, evolve(change, events=events, record=record))

    @rule(id=_SESSIONS, min_offset=_SMALL, limit=st.none() | st.integers(1, 3))
    def read(self, id: str, min_offset: int, limit: int | None) -> None:
        self._both("read", id, min_offset, limit=limit)
        self._both("claim", id, min_offset)

    @rule(
        agent=st.none() | _AGENTS, customer=st.none() | _CUSTOMERS, after=_SESSIONS, limit=st.integers(1, 3)
    )
    def list_sessions(self, agent: str | None, customer: str | None, after: str, limit: int) -> None:
        for start in (None, after) if after in self._reference.sessions else (None,):
            self._both("list_sessions", agent_id=agent, customer_id=customer, after=start, limit=limit)

    @rule(id=st.none() | _SESSIONS, response_id=st.none() | _NAMES)
    def find_records(self, id: str | None, response_id: str | None) -> None:
        self._both("find_records", session_id=id, response_id=response_id)

    @rule(doomed=_SESSIONS | _CUSTOMERS | st.integers(-1, 4))
    def delete(self, doomed: str | int) -> None:
        if isinstance(doomed, int):
            self._both("delete_sessions_idle_since", START + timedelta(seconds=doomed), any_order=True)
        elif doomed in self._reference.customers:
            self._both("erase_customer", doomed, any_order=True)
        else:
            self._both("delete_session", doomed)

    @invariant()
    def holds_the_same(self) -> None:
        for session_id in "stu":
            self._both("claim", session_id, 0)
        awaiting = [id for id, state in self._reference.sessions.items() if state.awaiting_reply]
        assert sorted(info.id for info in self._store.unanswered()) == sorted(awaiting)
