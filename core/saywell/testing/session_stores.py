"""The contract of a session store."""

import asyncio
from collections.abc import Awaitable, Iterable, Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import pytest
from attrs import evolve
from hypothesis import settings
from hypothesis.stateful import run_state_machine_as_test

from saywell import records as r
from saywell.contracts import Change, SessionStore
from saywell.errors import ConflictError, InvalidInputError, NotFoundError
from saywell.testing.contract import Blocking, Contract, opened
from saywell.testing.session_comparison import START, Comparison, outcome_of, record_of

_AWKWARD = "\0 \ud800 \ud83d\ude00 😀 é '\"; -- %s ? \\u0041 \\ \r\n"
_PATIENCE = 5
"""Seconds after which a reader that should have been woken is taken not to have been."""


class SessionStoreContract(Contract[SessionStore]):
    """Give `make`, for a store that starts empty."""

    @pytest.fixture
    def store(self, tmp_path: Path) -> Iterator[Blocking]:
        with _prepared(self.make(tmp_path)) as store:
            yield store

    def test_agrees_with_a_simple_reference(self, tmp_path: Path) -> None:
        run_state_machine_as_test(
            lambda: Comparison(self._another(tmp_path)),  # type: ignore[arg-type]
            settings=settings(self.settings, max_examples=max(1, self.settings.max_examples * 3 // 5)),
        )

    def test_what_is_unknown_is_not_found(self, store: Blocking) -> None:
        calls = "get_customer get_session read claim delete_session get_record get_catalogue"
        for call in calls.split():
            assert outcome_of(getattr(store, call), "x") is NotFoundError, call
        assert outcome_of(store.write, "x", _saying("hi")) is NotFoundError
        assert outcome_of(store.set_variable, "x", "a", "plan", 1) is NotFoundError
        orphan = r.SessionInfo(id="t", agent_id="a", customer_id="x")
        assert outcome_of(store.create_session, orphan) is NotFoundError

    def test_every_kind_of_event_and_any_text_comes_back(self, store: Blocking) -> None:
        data = {_AWKWARD: [_AWKWARD, 10**30, 0.1, None, True, {}]}
        events = (
            r.Message(source="staff", text=_AWKWARD, author=_AWKWARD, turn_id="t"),
            r.Fragment(text=""),
            r.ToolStarted(name="refund", arguments=data, idempotency_key="k"),
            r.ToolFinished(name="refund", idempotency_key="k", data=data, fields=data, disclosures=("d",)),
            r.Flagged(message_offset=0, categories=("abuse",)),
            r.ModeChanged(mode="staff"),
            r.Status(outcome="handed_off"),
        )
        numbered = [evolve(event, offset=offset) for offset, event in enumerate(events)]
        assert list(store.write("s", Change(events=events, title=_AWKWARD, metadata=data))) == numbered
        assert list(store.read("s")) == numbered
        assert (store.get_session("s").title, store.get_session("s").metadata) == (_AWKWARD, data)

    def test_an_awkward_id_is_kept_or_refused_clearly(self, store: Blocking) -> None:
        for session_id in (*_AWKWARD.split(" "), "S", "s ", "s\0", "x" * 10_000):
            info = r.SessionInfo(id=session_id, agent_id="a")
            if (outcome := outcome_of(store.create_session, info)) is not InvalidInputError:
                assert (outcome, store.get_session(session_id)) == (None, info)

    def test_none_keeps_a_value_and_an_empty_one_replaces_it(self, store: Blocking) -> None:
        def kept() -> dict[str, Any]:
            state = store.claim("s")
            return {name: getattr(state.info if hasattr(state.info, name) else state, name) for name in full}

        full: dict[str, Any] = {"title": "t", "awaiting_reply": True}
        full |= {"working_set": ("b", "a"), "said": ("x",)}
        empty = {name: type(value)() for name, value in full.items()}
        for given, expected in ((full, full), ({}, full), (empty, empty)):
            store.write("s", Change(**given))
            assert kept() == expected
            assert bool(store.unanswered()) == expected["awaiting_reply"]

    def test_metadata_is_merged_key_by_key_and_none_removes_one(self, store: Blocking) -> None:
        store.write("s", Change(metadata={"kept": 0, "replaced": {"a": 1}, "removed": 1}))
        store.write("s", Change(metadata={"replaced": {"b": None}, "removed": None, "absent": None}))
        store.write("s", Change(metadata={}))
        assert store.get_session("s").metadata == {"kept": 0, "replaced": {"b": None}}

    def test_metadata_that_is_changed_concurrently_is_all_kept(self, store: Blocking) -> None:
        _racing(store, (store.component.write("s", Change(metadata={key: 1})) for key in "abcdefgh"))
        assert store.get_session("s").metadata == dict.fromkeys("abcdefgh", 1)

    def test_a_session_is_idle_from_its_last_event(self, store: Blocking) -> None:
        later = START.replace(year=2001)
        store.create_session(r.SessionInfo(id="old", agent_id="a", created_at=later.replace(year=2000)))
        store.write("old", Change(events=(r.Fragment(text="", created_at=later),)))
        assert not store.delete_sessions_idle_since(later - timedelta(seconds=1))
        assert list(store.delete_sessions_idle_since(later)) == ["old"]
        assert [info.id for info in store.list_sessions()] == ["s"]

    def test_a_conflicting_write_leaves_nothing(self, store: Blocking) -> None:
        store.write("s", _saying("hi"))
        before = store.claim("s")
        late = _saying("late", expected_offset=0, title="x", awaiting_reply=True, record=record_of("t", "s"))
        assert outcome_of(store.write, "s", late) is ConflictError
        assert store.claim("s") == before
        assert not store.find_records()

    def test_a_repeated_key_gets_the_first_message_even_if_the_session_moved_on(
        self, store: Blocking
    ) -> None:
        first = list(store.write("s", _saying("first", "k", expected_offset=0)))
        assert (
            outcome_of(store.write, "s", _saying("again", "k", expected_offset=0, awaiting_reply=True))
            == first
        )
        assert list(store.read("s")) == first
        assert not store.unanswered()

    def test_concurrent_writes_leave_no_gap_and_only_one_wins_an_offset(self, store: Blocking) -> None:
        rivals = _racing(
            store, (store.component.write("s", _saying(f"{n}", expected_offset=0)) for n in range(8))
        )
        assert sum(isinstance(outcome, ConflictError) for outcome in rivals) == 7
        written = _racing(
            store, (store.component.write("s", _saying(f"{n}", f"k{n % 10}")) for n in range(30))
        )
        events = store.read("s")
        assert [event.offset for event in events] == list(range(11))
        assert all(events[event.offset] == event for (event,) in written)

    def test_a_waiting_reader_is_woken_by_its_event_and_no_sooner(self, store: Blocking) -> None:
        async def write_twice() -> None:
            for text in ("too early", "wanted"):
                await asyncio.sleep(0.05)
                await store.component.write("s", _saying(text))

        assert not store.read("s", wait=0.01)
        woken, _ = _racing(store, [store.component.read("s", 1, wait=60), write_twice()])
        assert [event.text for event in woken] == ["wanted"]

    def test_a_waiting_reader_is_woken_by_a_deletion(self, store: Blocking) -> None:
        async def delete() -> None:
            await asyncio.sleep(0.05)
            await store.component.delete_session("s")

        woken, _ = _racing(store, [store.component.read("s", wait=60), delete()])
        assert isinstance(woken, NotFoundError)

    def test_a_claim_writes_its_change_and_shows_it(self, store: Blocking) -> None:
        message = r.Message(source="customer", text="Hello")
        state = store.claim("s", 0, Change(events=(message,), awaiting_reply=True))
        assert (state.next_offset, state.awaiting_reply) == (1, True)
        assert list(state.events) == list(store.read("s")) == [evolve(message, offset=0)]

    def test_a_claim_starts_where_the_summary_ends(self, store: Blocking) -> None:
        for text in "abc":
            store.write("s", _saying(text, summary=r.Summary("so far", 1)))
        assert [[e.text for e in store.claim("s", start).events] for start in (0, 2)] == [["b", "c"], ["c"]]

    def test_records_are_found_by_what_they_showed_or_inserted(self, store: Blocking) -> None:
        store.write("s", Change(record=record_of("1", "s", shown=[("x", "v1")])))
        store.write("s", Change(record=record_of("2", "s", shown=[("y", "v1")], inserted=[("x", "v2")])))
        store.write("s", Change(record=record_of("3", "s", shown=[("x", "v1"), ("x", "v2")])))

        def found(**filters: Any) -> str:
            return "".join(record.turn_id for record in store.find_records(**filters))

        assert found(response_id="x") == "321"
        assert found(response_id="x", version="v1") == "31"
        assert found(response_id="x", after="3", limit=1) == "2"
        assert found(response_id="runner-up") == ""

    def test_erasing_a_customer_leaves_no_trace(self, store: Blocking, tmp_path: Path) -> None:
        secret = "planted-marker"
        store.save_customer(r.Customer(id="c", name=secret))
        store.set_variable("c", "a", "address", secret)
        record = evolve(record_of("t", "s", shown=[("x", "v1")]), question=secret)
        store.write("s", _saying(secret * 999, title=secret, summary=r.Summary(secret, 0), record=record))
        assert list(store.erase_customer("c")) == ["s"]
        assert outcome_of(store.get_customer, "c") is outcome_of(store.get_record, "t") is NotFoundError
        store.save_customer(r.Customer(id="c"))
        assert not (store.get_variables("c", "a") or store.list_sessions() or store.find_records())
        assert not [f for f in tmp_path.rglob("*") if f.is_file() and secret.encode() in f.read_bytes()]

    def test_each_version_of_a_catalogue_is_kept_as_first_saved(self, store: Blocking) -> None:
        same = r.CannedResponse(id="z", template=_AWKWARD, signals=("hi",), valid_from=date(2027, 1, 1))
        rules = (r.RuleOutline("rule", "Be kind", ("z",)),)
        archives = [
            r.CatalogueArchive(version, (same, r.CannedResponse(id="edited", template=version)), rules)
            for version in ("v1", "v2")
        ]
        for archive in (*archives, r.CatalogueArchive("v1", (), ())):
            store.save_catalogue(archive)
        assert [store.get_catalogue("v1"), store.get_catalogue("v2")] == archives

    def test_usage_adds_up(self, store: Blocking) -> None:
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


@contextmanager
def _prepared(store: SessionStore) -> Iterator[Blocking]:
    """With the customer "c" and their session "s"."""
    with opened(store) as ready:
        ready.save_customer(r.Customer(id="c"))
        ready.create_session(r.SessionInfo(id="s", agent_id="a", customer_id="c"))
        yield ready


def _racing(store: Blocking, calls: Iterable[Awaitable[Any]]) -> list[Any]:
    """The result or exception of each call."""

    async def gather() -> list[Any]:
        try:
            return await asyncio.wait_for(asyncio.gather(*calls, return_exceptions=True), _PATIENCE)
        except TimeoutError:
            raise AssertionError(f"A call was still waiting after {_PATIENCE} s.") from None

    return store.run(gather())


def _saying(text: str, key: str | None = None, **rest: Any) -> Change:
    return Change(events=(r.Message(source="customer", text=text, idempotency_key=key),), **rest)
