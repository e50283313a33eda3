"""The contract of a rule matcher."""

from collections.abc import Sequence

from hypothesis import strategies as st

from saywell import records as r
from saywell.contracts import RuleMatcher
from saywell.errors import ModelError, UnusableAnswerError
from saywell.testing.contract import Blocking, Contract, for_all
from saywell.testing.doubles import StandInModels, WordIndex
from saywell.testing.samples import TOPICS, context, contexts

_RULES = tuple(r.Rule(id=topic.id, content=topic.text, signals=topic.signals) for topic in TOPICS)


class RuleMatcherContract(Contract[RuleMatcher]):
    """Give `make`, and `model_answer` if the matcher asks a model for a form of its own."""

    def model_answer(self, ids: Sequence[str]) -> object:
        """How a model says that just these rules apply."""
        return {"matched": list(ids)}

    @for_all(turn=contexts(), size=st.integers(0, len(TOPICS)))
    def test_it_discovers_only_rules_that_exist_and_each_once(
        self, subject: Blocking, turn: r.TurnContext, size: int
    ) -> None:
        discovery = subject.discover(turn, WordIndex(TOPICS[:size]))
        assert isinstance(discovery, r.Discovery)
        assert {*discovery.found, *discovery.likely} <= {topic.id for topic in TOPICS[:size]}
        assert set(discovery.long_shots) <= set(discovery.found)
        assert len(set(discovery.found)) == len(discovery.found)

    def test_it_discovers_the_rule_that_a_message_is_about(self, subject: Blocking) -> None:
        index = WordIndex([*(r.Entry(f"other{n}", f"Voucher {n}") for n in range(40)), *TOPICS])
        for topic in TOPICS:
            assert topic.id in subject.discover(context(topic.signals[0]), index).found

    def test_standing_rules_and_candidates_are_both_judged(self, subject: Blocking) -> None:
        for rule in _RULES:
            assert subject.judge(_about(rule), StandInModels(self.model_answer([rule.id]))) == {rule.id}

    def test_it_matches_no_rule_that_it_was_not_asked_about(self, subject: Blocking) -> None:
        try:
            matched = subject.judge(_about(_RULES[0]), StandInModels(self.model_answer(["invented"])))
        except ModelError:
            return
        assert matched <= {rule.id for rule in _RULES}

    def test_it_does_not_guess_when_its_model_fails(self, subject: Blocking) -> None:
        for error in (ModelError("down"), UnusableAnswerError("cut off")):
            models = StandInModels(error)
            try:
                subject.judge(_about(_RULES[0]), models)
            except ModelError:
                continue
            assert not models.was_asked, "Without a verdict the turn must fail: let the error through."


def _about(rule: r.Rule) -> r.MatchCase:
    return r.MatchCase(context=context(rule.signals[0]), standing=_RULES[:2], candidates=_RULES[2:])
