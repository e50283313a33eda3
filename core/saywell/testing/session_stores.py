"""The contract of a session store, as tests."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, ExitStack, contextmanager
from datetime import UTC, date, datetime, timedelta
from itertools import count
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import pytest
from attrs import evolve
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from saywell import records as r
from saywell.contracts import Change, SessionStore
from saywell.errors import ConflictError, InvalidInputError, NotFoundError

_AWKWARD = "\0 \ud800 \ud83d\ude00 😀 é '\"; -- %s ? \\u0041 \\ \r\n"
_START = datetime(2027, 1, 1, tzinfo=UTC)
_PATIENCE = 5
"""Seconds after which a reader that should have been woken is taken not to have been."""


class SessionStoreContract:
    """Subclass it as `TestSomething`, and give `make`."""

    def make(self, tmp_path: Path) -> SessionStore:
        """A new, empty store, with any files under `tmp_path`. An async context manager will be entered."""
        raise NotImplementedError

    @pytest.fixture
    def store(self, tmp_path: Path) -> Iterator["_Blocking"]:
        with _prepared(self.make(tmp_path)) as store:
            yield store

    def test_agrees_with_a_simple_reference(self, tmp_path: Path) -> None:
        run_state_machine_as_test(
            lambda: _Comparison(self.make(Path(mkdtemp(dir=tmp_path)))),  # type: ignore[arg-type]
            settings=settings(
                max_examples=15,
                stateful_step_count=30,
                deadline=None,
                derandomize=True,
                report_multiple_bugs=False,
                suppress_health_check=list(HealthCheck),
            ),
        )

    def test_what_is_unknown_is_not_found(self, store: "_Blocking") -> None:
        calls = "get_customer get_session read claim delete_session get_record get_catalogue"
        for call in calls.split():
            assert _outcome(getattr(store, call), "x") is NotFoundError, call
        assert _outcome(store.write, "x", _saying("hi")) is NotFoundError
        assert _outcome(store.set_variable, "x", "a", "plan", 1) is NotFoundError
        orphan = r.SessionInfo(id="t", agent_id="a", customer_id="x")
        assert _outcome(store.create_session, orphan) is NotFoundError

    def test_every_kind_of_event_and_any_text_comes_back(self, store: "_Blocking") -> None:
        data = {_AWKWARD: [_AWKWARD, 10**30, 0.1, None, True, {}]}
        events = (
            r.Message(source="staff", text=_AWKWARD, author=_AWKWARD, turn_id="t"),
            r.Fragment(text=""),
            r.ToolStarted(name="refund", arguments=data, idempotency_key="k"),
            r.ToolFinished(name="refund", idempotency_key="k", data=data, fields=data, disclosures=("d",)),
            r.Flagged(message_offset=0, categories=("abuse",)),
            r.Handoff(mode="staff"),
            r.Status(outcome="handed_off"),
        )
        numbered = [evolve(event, offset=offset) for offset, event in enumerate(events)]
        assert list(store.write("s", Change(events=events, title=_AWKWARD, metadata=data))) == numbered
        assert list(store.read("s")) == numbered
        assert (store.get_session("s").title, store.get_session("s").metadata) == (_AWKWARD, data)

    def test_an_awkward_id_is_kept_or_refused_clearly(self, store: "_Blocking") -> None:
        for session_id in (*_AWKWARD.split(" "), "S", "s ", "s\0", "x" * 10_000):
            info = r.SessionInfo(id=session_id, agent_id="a")
            if (outcome := _outcome(store.create_session, info)) is not InvalidInputError:
                assert (outcome, store.get_session(session_id)) == (None, info)

    def test_none_keeps_a_value_and_an_empty_one_replaces_it(self, store: "_Blocking") -> None:
        def kept() -> dict[str, Any]:
            state = store.claim("s")
            return {name: getattr(state.info if hasattr(state.info, name) else state, name) for name in full}

        full: dict[str, Any] = {"title": "t", "metadata": {"a": 1}, "awaiting_reply": True}
        full |= {"working_set": ("b", "a"), "said": ("x",)}
        empty = {name: type(value)() for name, value in full.items()}
        for given, expected in ((full, full), ({}, full), (empty, empty)):
            store.write("s", Change(**given))
            assert kept() == expected
            assert bool(store.unanswered()) == expected["awaiting_reply"]

    def test_a_session_is_idle_from_its_last_event(self, store: "_Blocking") -> None:
        later = _START.replace(year=2001)
        store.create_session(r.SessionInfo(id="old", agent_id="a", created_at=later.replace(year=2000)))
        store.write("old", Change(events=(r.Fragment(text="", created_at=later),)))
        assert not store.delete_sessions_idle_since(later - timedelta(seconds=1))
        assert list(store.delete_sessions_idle_since(later)) == ["old"]
        assert [info.id for info in store.list_sessions()] == ["s"]

    def test_a_conflicting_write_leaves_nothing(self, store: "_Blocking") -> None:
        store.write("s", _saying("hi"))
        before = store.claim("s")
        late = _saying("late", expected_offset=0, title="x", awaiting_reply=True, record=_record("t", "s"))
        assert _outcome(store.write, "s", late) is ConflictError
        assert store.claim("s") == before
        assert not store.find_records()

    def test_a_repeated_key_gets_the_first_message_even_if_the_session_moved_on(
        self, store: "_Blocking"
    ) -> None:
        first = list(store.write("s", _saying("first", "k", expected_offset=0)))
        assert (
            _outcome(store.write, "s", _saying("again", "k", expected_offset=0, awaiting_reply=True)) == first
        )
        assert list(store.read("s")) == first
        assert not store.unanswered()

    def test_concurrent_writes_leave_no_gap_and_only_one_wins_an_offset(self, store: "_Blocking") -> None:
        rivals = store.together(store.store.write("s", _saying(f"{n}", expected_offset=0)) for n in range(8))
        assert sum(isinstance(outcome, ConflictError) for outcome in rivals) == 7
        written = store.together(store.store.write("s", _saying(f"{n}", f"k{n % 10}")) for n in range(30))
        events = store.read("s")
        assert [event.offset for event in events] == list(range(11))
        assert all(events[event.offset] == event for (event,) in written)

    def test_a_waiting_reader_is_woken_by_its_event_and_no_sooner(self, store: "_Blocking") -> None:
        async def write_twice() -> None:
            for text in ("too early", "wanted"):
                await asyncio.sleep(0.05)
                await store.store.write("s", _saying(text))

        assert not store.read("s", wait=0.01)
        woken, _ = store.together([store.store.read("s", 1, wait=60), write_twice()])
        assert [event.text for event in woken] == ["wanted"]

    def test_a_waiting_reader_is_woken_by_a_deletion(self, store: "_Blocking") -> None:
        async def delete() -> None:
            await asyncio.sleep(0.05)
            await store.store.delete_session("s")

        woken, _ = store.together([store.store.read("s", wait=60), delete()])
        assert isinstance(woken, NotFoundError)

    def test_a_claim_starts_where_the_summary_ends(self, store: "_Blocking") -> None:
        for text in "abc":
            store.write("s", _saying(text, summary=r.Summary("so far", 1)))
        assert [[e.text for e in store.claim("s", start).events] for start in (0, 2)] == [["b", "c"], ["c"]]

    def test_records_are_found_by_what_they_showed_or_inserted(self, store: "_Blocking") -> None:
        store.write("s", Change(record=_record("1", "s", shown=[("x", "v1")])))
        store.write("s", Change(record=_record("2", "s", shown=[("y", "v1")], inserted=[("x", "v2")])))
        store.write("s", Change(record=_record("3", "s", shown=[("x", "v1"), ("x", "v2")])))

        def found(**filters: Any) -> str:
            return "".join(record.turn_id for record in store.find_records(**filters))

        assert found(response_id="x") == "321"
        assert found(response_id="x", version="v1") == "31"
        assert found(response_id="x", after="3", limit=1) == "2"
        assert found(response_id="runner-up") == ""

    def test_erasing_a_customer_leaves_no_trace(self, store: "_Blocking", tmp_path: Path) -> None:
        secret = "planted-marker"
        store.save_customer(r.Customer(id="c", name=secret))
        store.set_variable("c", "a", "address", secret)
        record = evolve(_record("t", "s", shown=[("x", "v1")]), question=secret)
        store.write("s", _saying(secret * 999, title=secret, summary=r.Summary(secret, 0), record=record))
        assert list(store.erase_customer("c")) == ["s"]
        assert _outcome(store.get_customer, "c") is _outcome(store.get_record, "t") is NotFoundError
        store.save_customer(r.Customer(id="c"))
        assert not (store.get_variables("c", "a") or store.list_sessions() or store.find_records())
        assert not [f for f in tmp_path.rglob("*") if f.is_file() and secret.encode() in f.read_bytes()]

    def test_each_version_of_a_catalogue_is_kept_as_first_saved(self, store: "_Blocking") -> None:
        same = r.CannedResponse(id="z", template=_AWKWARD, signals=("hi",), valid_from=date(2027, 1, 1))
        rules = (r.RuleOutline("rule", "Be kind", ("z",)),)
        archives = [
            r.CatalogueArchive(version, (same, r.CannedResponse(id="edited", template=version)), rules)
            for version in ("v1", "v2")
        ]
        for archive in (*archives, r.CatalogueArchive("v1", (), ())):
            store.save_catalogue(archive)
        assert [store.get_catalogue("v1"), store.get_catalogue("v2")] == archives

    def test_usage_adds_up(self, store: "_Blocking") -> None:
        def total(agent_id: str, calls: int, cost: float | None) -> r.UsageTotal:
            usage = r.Usage(
                input_tokens=2**31 * calls,
                cached_tokens=2 * calls,
                cache_write_tokens=3 * calls,
                output_tokens=4 * calls,
                reasoning_tokens=5 * calls,
            )
            return r.UsageTotal(
                agent_id=agent_id, route="react", model="m", calls=calls, usage=usage, cost=cost
            )

        for day in (1, 2, 2):
            store.add_usage(date(2027, 1, day), [total("a", 1, 0.25), total("b", 2, None)])
        assert sorted(store.get_usage(), key=lambda t: t.agent_id) == [
            total("a", 3, 0.75),
            total("b", 6, None),
        ]
        assert list(store.get_usage(agent_id="a", since=date(2027, 1, 2))) == [total("a", 2, 0.5)]


class _Blocking:
    """A store with an event loop of its own, so that its methods can be called like plain ones."""

    def __init__(self, store: SessionStore, runner: asyncio.Runner) -> None:
        self.store = store
        self._runner = runner

    def __getattr__(self, name: str) -> Callable[..., Any]:
        return lambda *args, **kwargs: self._runner.run(getattr(self.store, name)(*args, **kwargs))

    def together(self, calls: Any) -> list[Any]:
        """The result or exception of each call."""

        async def gather() -> list[Any]:
            try:
                return await asyncio.wait_for(asyncio.gather(*calls, return_exceptions=True), _PATIENCE)
            except TimeoutError:
                raise AssertionError(f"A call was still waiting after {_PATIENCE} s.") from None

        return self._runner.run(gather())


@contextmanager
def _opened(store: SessionStore) -> Iterator[_Blocking]:
    with asyncio.Runner() as runner:
        closing = AsyncExitStack()
        if isinstance(store, AbstractAsyncContextManager):
            runner.run(closing.enter_async_context(store))
        try:
            yield _Blocking(store, runner)
        finally:
            runner.run(closing.aclose())


@contextmanager
def _prepared(store: SessionStore) -> Iterator[_Blocking]:
    """With the customer "c" and their session "s"."""
    with _opened(store) as opened:
        opened.save_customer(r.Customer(id="c"))
        opened.create_session(r.SessionInfo(id="s", agent_id="a", customer_id="c"))
        yield opened


def _outcome(call: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """What a call returned, or the kind of its refusal."""
    refusals = (NotFoundError, ConflictError, InvalidInputError)
    try:
        result = call(*args, **kwargs)
    except refusals as error:
        return next(kind for kind in refusals if isinstance(error, kind))
    return list(result) if isinstance(result, Sequence) else result


def _saying(text: str, key: str | None = None, **rest: Any) -> Change:
    return Change(events=(r.Message(source="customer", text=text, idempotency_key=key),), **rest)


_Uses = Sequence[tuple[str, str]]


def _record(turn_id: str, session_id: str, shown: _Uses = (), inserted: _Uses = ()) -> r.TurnReport:
    shortlist = r.Shortlist(
        reader="reviewer",
        circumstances=r.Circumstances(today=_START.date()),
        limit=5,
        ranked=True,
        shown=tuple(r.Shown(id=id, version=version, text="", tier="agent") for id, version in shown),
        runners_up=(("runner-up", 0.5),),
    )
    insertions = [r.Insertion("", id, version) for id, version in inserted]
    return r.TurnReport(
        turn_id=turn_id, session_id=session_id, agent_id="a", shortlists=[shortlist], inserted=insertions
    )


class _Reference:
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

        def given(*names: str) -> dict[str, Any]:
            return {name: getattr(change, name) for name in names if getattr(change, name) is not None}

        self.sessions[session_id] = evolve(
            state,
            info=evolve(state.info, **given("mode", "title", "metadata")),
            events=state.events + events,
            next_offset=state.next_offset + len(events),
            **given("working_set", "said", "summary", "awaiting_reply"),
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


class _Comparison(RuleBasedStateMachine):
    """Gives the store and the reference the same calls, and expects the same outcomes."""

    def __init__(self, store: SessionStore) -> None:
        super().__init__()
        self._closing = ExitStack()
        self._store = self._closing.enter_context(_opened(store))
        self._reference = _Reference()
        self._clock = (_START + timedelta(seconds=n) for n in count())

    def teardown(self) -> None:
        self._closing.close()

    def _both(self, name: str, *args: Any, any_order: bool = False, **kwargs: Any) -> None:
        got, expected = (_outcome(getattr(s, name), *args, **kwargs) for s in (self._store, self._reference))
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
        record = _record(now.isoformat(), id, inserted=[(used, "v1")]) if used else None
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
            self._both("delete_sessions_idle_since", _START + timedelta(seconds=doomed), any_order=True)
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
