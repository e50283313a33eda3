"""The contracts of the reviewers of messages and of tool calls."""

import json
from collections.abc import Mapping
from typing import Any, TypeVar

from hypothesis import strategies as st

from saywell import records as r
from saywell.contracts import MessageReviewer, Models, ToolReviewer
from saywell.errors import ModelError, UnusableAnswerError
from saywell.testing.contract import Blocking, Contract, for_all
from saywell.testing.doubles import StandInModels
from saywell.testing.samples import TEXTS, check_violations, context, contexts
from saywell.testing.scripted import reject
from saywell.tools import tool

T = TypeVar("T")


@tool(consequential=True)
async def refund(amount: float) -> None:
    """Pay money back to the customer."""


class _ReviewerContract(Contract[T]):
    acceptable: Any
    unacceptable: Any

    def brief(self) -> r.Brief:
        """What the writer had in view."""
        return r.Brief(context=context("My parcel came damaged."), tools=(refund,))

    def model_answer(self, passes: bool) -> object:
        """How a model gives its verdict. Override it if the reviewer asks for a form of its own."""
        return r.PASS if passes else reject("Leave that out.")

    def _hear(self, reviewer: Blocking, sample: Any, models: Models) -> r.Verdict:
        raise NotImplementedError

    def test_it_tells_good_from_bad_and_holds_no_grudge(self, subject: Blocking) -> None:
        for passes in (True, False, False, True):
            sample = self.acceptable if passes else self.unacceptable
            assert self._hear(subject, sample, StandInModels(self.model_answer(passes))).passed == passes, (
                sample
            )

    def test_it_passes_nothing_when_its_model_fails(self, subject: Blocking) -> None:
        for error in (ModelError("down"), UnusableAnswerError("cut off")):
            for sample in (self.acceptable, self.unacceptable):
                models = StandInModels(error)
                try:
                    verdict = self._hear(subject, sample, models)
                except ModelError:
                    continue
                assert not (models.was_asked and verdict.passed), "A missing verdict is never a pass."


class MessageReviewerContract(_ReviewerContract[MessageReviewer]):
    """Give `make`. A reviewer that decides in code also needs a draft that it rejects, as `unacceptable`."""

    acceptable: str = "I'm sorry to hear that. Could you send a photo?"
    unacceptable: str = "I have refunded £4,817.26, which is guaranteed to arrive today."

    def test_it_is_a_screen_or_a_judge(self, subject: Blocking) -> None:
        assert subject.component.role in ("screen", "judge")

    @for_all(turn=contexts(), words=st.lists(TEXTS, max_size=3), sent=TEXTS)
    def test_any_draft_gets_a_verdict(
        self, subject: Blocking, turn: r.TurnContext, words: list[str], sent: str
    ) -> None:
        passages = [r.Passage(text, r.Example(text=text) if n == 1 else None) for n, text in enumerate(words)]
        case = r.MessageCase(brief=r.Brief(context=turn), passages=tuple(passages), sent=sent)
        _review(subject, case, StandInModels(self.model_answer(True)))

    def _hear(self, reviewer: Blocking, sample: str, models: Models) -> r.Verdict:
        return _review(reviewer, r.MessageCase(brief=self.brief(), passages=(r.Passage(sample),)), models)


class ToolReviewerContract(_ReviewerContract[ToolReviewer]):
    """Give `make`. A reviewer that decides in code also needs a call that it rejects, as `unacceptable`."""

    acceptable: tuple[str, Mapping[str, Any]] = ("refund", {"amount": 5})
    unacceptable: tuple[str, Mapping[str, Any]] = ("refund", {"amount": 1_000_000})

    @for_all(turn=contexts(), arguments=st.dictionaries(TEXTS, st.none() | st.integers() | TEXTS, max_size=2))
    def test_a_call_to_any_tool_gets_a_verdict(
        self, subject: Blocking, turn: r.TurnContext, arguments: dict[str, Any]
    ) -> None:
        case = r.ToolCase(brief=r.Brief(context=turn), calls=_calls(("another_tool", arguments)))
        _checked(subject.review_calls(case, StandInModels(self.model_answer(True))))

    def test_a_bad_call_cannot_hide_among_good_ones(self, subject: Blocking) -> None:
        case = r.ToolCase(
            brief=self.brief(), calls=_calls(self.acceptable, self.unacceptable, self.acceptable)
        )
        assert not subject.review_calls(case, StandInModels(self.model_answer(False))).passed

    def _hear(self, reviewer: Blocking, sample: tuple[str, Mapping[str, Any]], models: Models) -> r.Verdict:
        return _checked(reviewer.review_calls(r.ToolCase(brief=self.brief(), calls=_calls(sample)), models))


def _calls(*calls: tuple[str, Mapping[str, Any]]) -> tuple[r.ToolCall, ...]:
    return tuple(r.ToolCall(f"call_{n}", name, json.dumps(given)) for n, (name, given) in enumerate(calls))


def _review(reviewer: Blocking, case: r.MessageCase, models: Models) -> r.Verdict:
    verdict = _checked(reviewer.review(case, models))
    for violation in verdict.violations:
        assert violation.quote in case.sent + case.draft, "A quote is the draft's own words, or empty."
    return verdict


def _checked(verdict: object) -> r.Verdict:
    assert isinstance(verdict, r.Verdict)
    check_violations(verdict.violations)
    return verdict
