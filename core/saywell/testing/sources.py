"""The contracts of field providers and retrievers. A turn goes on without one that fails, so test them."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any, TypeVar

from attrs import evolve

from saywell import records as r
from saywell.conversion import plain
from saywell.testing.contract import Blocking, Contract, for_all
from saywell.testing.samples import PLANTED, context, contexts

T = TypeVar("T")


class _SourceContract(Contract[T]):
    question = "Where is my parcel?"
    """A message for which it has something to give."""

    def context(self) -> r.TurnContext:
        """A turn on which it has something to give. Override it if `question` is not enough."""
        return context(self.question, customer=r.Customer(id="c", name="Sam"))

    def _check(self, result: Any) -> bool:
        """Whether a result, which must be well formed, holds anything."""
        raise NotImplementedError

    def test_it_gives_something_when_it_should(self, subject: Blocking) -> None:
        result = subject.run(subject.component(self.context()))
        assert result is not None and self._check(result), "Set the suite's `question` to one it can answer."

    @for_all(turn=contexts())
    def test_it_copes_with_any_turn_and_changes_none(self, subject: Blocking, turn: r.TurnContext) -> None:
        before = deepcopy((turn.variables, turn.glossary, turn.customer, turn.history))
        if (result := subject.run(subject.component(turn))) is not None:
            self._check(result)
        assert (turn.variables, turn.glossary, turn.customer, turn.history) == before

    def test_nothing_of_one_customers_reaches_another(self, subject: Blocking) -> None:
        mine, source = self.context(), subject.component
        customer = evolve(mine.customer, id=PLANTED, name=PLANTED)
        theirs = evolve(
            mine, session_id=PLANTED, customer=customer, variables={**mine.variables, "a": PLANTED}
        )
        subject.run(source(theirs))
        afterwards = subject.run(source(mine))
        _, meanwhile, _ = subject.together(source(theirs), source(mine), source(theirs))
        assert PLANTED not in str(plain([afterwards, meanwhile]))


class FieldProviderContract(_SourceContract[r.FieldProvider]):
    """Give `make`, and `question` or `context` if it has no fields for most turns."""

    def _check(self, result: Any) -> bool:
        _check_fields(result)
        return bool(result)


class RetrieverContract(_SourceContract[r.Retriever]):
    """Give `make` and `question`."""

    def _check(self, result: Any) -> bool:
        assert isinstance(result, r.RetrieverResult)
        _check_fields(result.canned_response_fields)
        assert all(isinstance(response, str | r.CannedResponse) for response in result.canned_responses)
        assert " object at 0x" not in str(plain(result.data)), (
            "The model can read only plain data and records."
        )
        return bool(plain(result.data) or result.canned_responses or result.canned_response_fields)


def _check_fields(fields: Any) -> None:
    assert isinstance(fields, Mapping)
    for name in fields:
        assert isinstance(name, str) and name.isidentifier(), f"No template can name the field {name!r}."
