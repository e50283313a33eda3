"""The contract of a vector store. Every vector that it is given has length 1."""

from collections.abc import Sequence
from itertools import count
from math import cos, sin
from typing import Any

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from saywell.contracts import VectorStore
from saywell.testing.contract import Blocking, Contract
from saywell.testing.doubles import PlainVectorStore, unit

_EAST, _NORTH, _WEST = [1.0, 0.0], [0.0, 1.0], [-1.0, 0.0]
_NAMES = ("", " ", "a", "A", "a ", "a/b", "a_b", "..", "é 😀", "'\"; -- %", "a\0", "10.0.0.1", "x" * 600)
_PRECISION = 1e-3


class VectorStoreContract(Contract[VectorStore]):
    """Give `make`, for a store that starts empty."""

    def test_agrees_with_a_simple_reference(self, subject: Blocking) -> None:
        runs = count()
        run_state_machine_as_test(
            lambda: _Comparison(subject, f"run {next(runs)}"),  # type: ignore[arg-type]
            settings=settings(self.settings, max_examples=max(1, self.settings.max_examples // 4)),
        )

    def test_an_upsert_replaces(self, subject: Blocking) -> None:
        subject.upsert("n", {"a": _EAST, "b": _NORTH})
        subject.search("n", _EAST, 2)
        subject.upsert("n", {"a": _WEST})
        assert list(subject.get("n", ["a"])["a"]) == _about(_WEST)
        assert list(subject.search("n", _EAST, 5)) == [("b", _about(0)), ("a", _about(-1))]

    def test_what_is_deleted_is_gone_and_can_come_back(self, subject: Blocking) -> None:
        subject.upsert("n", {"a": _EAST, "b": _NORTH, "c": _WEST})
        subject.delete("n", [])
        subject.delete("n", ["a", "absent", "b", "a"])
        assert list(subject.get("n", ["a", "b", "c"])) == _keys(subject.search("n", _EAST, 5)) == ["c"]
        subject.upsert("n", {"b": _EAST})
        assert _keys(subject.search("n", _EAST, 5)) == ["b", "c"]

    def test_an_unknown_namespace_is_empty(self, subject: Blocking) -> None:
        subject.delete("n", ["a"])
        subject.upsert("n", {})
        assert not subject.get("n", ["a"])
        assert not subject.search("n", _EAST, 3)

    def test_any_text_is_a_key(self, subject: Blocking) -> None:
        subject.upsert("n", {name: _turned(n) for n, name in enumerate(_NAMES)})
        assert _keys(subject.search("n", _EAST, 99)) == list(_NAMES)
        assert subject.get("n", _NAMES[::2]).keys() == set(_NAMES[::2])

    def test_namespaces_are_apart_and_each_has_its_own_length(self, subject: Blocking) -> None:
        vectors = {name: unit([1.0] * (2 + n % 2)) for n, name in enumerate(_NAMES)}
        for name, vector in vectors.items():
            subject.upsert(name, {"shared": vector, f"of {name}": vector})
        subject.delete(_NAMES[0], ["shared"])
        for name, vector in list(vectors.items())[1:]:
            assert set(_keys(subject.search(name, vector, 99))) == {"shared", f"of {name}"}

    def test_the_filter_is_exact_however_far_its_keys_are(self, subject: Blocking) -> None:
        subject.upsert("n", {f"{n}": _turned(n / 20) for n in range(300)})
        assert _keys(subject.search("n", _EAST, 2, frozenset({"299", "280", "290", "absent"}))) == [
            "280",
            "290",
        ]
        assert _keys(subject.search("n", _EAST, 2, frozenset(map(str, range(150, 300, 5))))) == ["150", "155"]
        assert not subject.search("n", _EAST, 2, frozenset()), "An empty filter lets nothing through."

    def test_it_keeps_its_own_copy(self, subject: Blocking) -> None:
        subject.upsert("n", {"a": (vector := list(_EAST))})
        vector.reverse()
        assert list(subject.get("n", ["a"])["a"]) == _about(_EAST)

    def test_concurrent_writes_to_a_new_namespace_all_land(self, subject: Blocking) -> None:
        subject.together(*(subject.component.upsert("n", {f"{n}": _turned(n)}) for n in range(8)))
        assert _keys(subject.search("n", _EAST, 99)) == list("01234567")


def _turned(steps: float) -> list[float]:
    return [cos(steps / 5), sin(steps / 5)]


def _keys(hits: Sequence[tuple[str, float]]) -> list[str]:
    return [key for key, _ in hits]


def _about(expected: Any) -> Any:
    return pytest.approx(expected, abs=_PRECISION)


_ALL_KEYS = tuple("abcdef")
_SPACES, _KEYS = st.sampled_from("xy"), st.sampled_from(_ALL_KEYS)
_VECTORS = st.lists(st.integers(-3, 3), min_size=3, max_size=3).filter(any).map(unit)


class _Comparison(RuleBasedStateMachine):
    """Gives the store and the reference the same calls, in namespaces that no earlier run has used."""

    def __init__(self, store: Blocking, prefix: str) -> None:
        super().__init__()
        self._store, self._reference, self._prefix = store, PlainVectorStore(), prefix

    def _both(self, name: str, space: str, *args: Any) -> list[Any]:
        stores = (self._store.component, self._reference)
        return [self._store.run(getattr(store, name)(self._prefix + space, *args)) for store in stores]

    @initialize()
    def start(self) -> None:
        self.upsert("x", {key: [*_turned(3 * n), 0.0] for n, key in enumerate(_ALL_KEYS[:4])})

    @rule(space=_SPACES, vectors=st.dictionaries(_KEYS, _VECTORS, max_size=4))
    def upsert(self, space: str, vectors: dict[str, list[float]]) -> None:
        self._both("upsert", space, vectors)

    @rule(space=_SPACES, keys=st.lists(_KEYS, max_size=3))
    def delete(self, space: str, keys: list[str]) -> None:
        self._both("delete", space, keys)

    @rule(space=_SPACES, vector=_VECTORS, limit=st.integers(1, 7), among=st.none() | st.frozensets(_KEYS))
    def search(self, space: str, vector: list[float], limit: int, among: frozenset[str] | None) -> None:
        got, expected = self._both("search", space, vector, limit, among)
        # Keys that tie may come in any order, so the scores are compared, and then each key's own.
        assert [score for _, score in got] == _about([score for _, score in expected])
        cosines = dict(self._store.run(self._reference.search(self._prefix + space, vector, 99, among)))
        assert len(dict(got)) == len(got)
        assert dict(got) == _about({key: cosines[key] for key in _keys(got) if key in cosines})

    @invariant()
    def holds_the_same(self) -> None:
        for space in "xy":
            got, expected = self._both("get", space, _ALL_KEYS)
            assert {key: list(vector) for key, vector in got.items()} == {
                key: _about(vector) for key, vector in expected.items()
            }
