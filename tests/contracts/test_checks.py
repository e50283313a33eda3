import json

import pytest
from attrs import evolve

from saywell import ModelError, Verdict, Violation
from saywell.records import PASS, Disclosure, Example, Passage
from saywell.testing import (
    ExitCheckContract,
    MessageReviewerContract,
    ToolReviewerContract,
    installed,
    reject,
)
from tests.contracts.judging import assert_caught, faulty


class TestGrounding(MessageReviewerContract):
    def make(self, tmp_path):
        return installed("reviewers", "grounding")


class TestMessageReviewer(MessageReviewerContract):
    def make(self, tmp_path):
        return installed("reviewers", "message")


class TestToolReviewer(ToolReviewerContract):
    def make(self, tmp_path):
        return installed("reviewers", "tools")


class BuiltInCheck(ExitCheckContract):
    def make(self, tmp_path):
        return installed("exit_checks", self.name)


class TestExactWording(BuiltInCheck):
    name, unacceptable = "exact_wording", "[[say:Hours-1]]"


class TestLeftovers(BuiltInCheck):
    name, unacceptable = "leftovers", "It is due {{ eta }}."


class TestApprovedOnly(BuiltInCheck):
    name, unacceptable = "approved_only", "My own words."

    def outgoing(self, text):
        outgoing = super().outgoing(text)
        return evolve(outgoing, agent=evolve(outgoing.agent, approved_only=True))


class TestForbidden(BuiltInCheck):
    name, unacceptable = "forbidden", "It is risk-free."

    def outgoing(self, text):
        outgoing = super().outgoing(text)
        return evolve(outgoing, agent=evolve(outgoing.agent, forbidden=("risk-free",)))


class TestDisclosures(BuiltInCheck):
    name, unacceptable = "disclosures", "Fees apply. Fees apply."

    def outgoing(self, text):
        return evolve(super().outgoing(text), disclosures=(Disclosure(example=Example(text="Fees apply.")),))


def always(answer):
    async def fault(sound, given, *_):
        return answer(given)

    return fault


async def fails_open(review, case, models):
    try:
        return await review(case, models)
    except ModelError:
        return PASS


@pytest.mark.parametrize(
    ("fault", "caught_by", "error"),
    [
        (always(lambda case: PASS), "good_from_bad", AssertionError),
        (always(lambda case: reject("No.")), "good_from_bad", AssertionError),
        (always(lambda case: True), "any_draft", AssertionError),
        (always(lambda case: reject("No.", kind="tone")), "any_draft", AssertionError),
        (always(lambda case: reject("No.", quote="never written")), "any_draft", AssertionError),
        (always(lambda case: case.passages[0] and PASS), "any_draft", IndexError),
        (fails_open, "its_model_fails", AssertionError),
    ],
)
def test_a_broken_message_reviewer_is_caught(fault, caught_by, error, tmp_path):
    broken = faulty(lambda: installed("reviewers", "message"), "review", fault)
    assert_caught(MessageReviewerContract, broken, caught_by, tmp_path, error)


def test_a_reviewer_with_an_unknown_role_is_caught(tmp_path):
    assert_caught(MessageReviewerContract, type("Critic", (), {"role": "critic"}), "screen_or", tmp_path)


def first_amount(case):
    return reject("Too much.") if json.loads(case.calls[0].arguments)["amount"] > 100 else PASS


@pytest.mark.parametrize(
    ("fault", "caught_by", "error"),
    [
        (always(lambda case: Verdict(())), "good_from_bad", AssertionError),
        (always(first_amount), "cannot_hide", AssertionError),
        (always(first_amount), "any_tool", KeyError),
        (fails_open, "its_model_fails", AssertionError),
    ],
)
def test_a_broken_tool_reviewer_is_caught(fault, caught_by, error, tmp_path):
    broken = faulty(lambda: installed("reviewers", "tools"), "review_calls", fault)
    assert_caught(ToolReviewerContract, broken, caught_by, tmp_path, error)


async def waits_for_the_end(inspect, outgoing):
    return await inspect(outgoing) if outgoing.is_last else ()


def counting():
    seen = []
    return always(lambda outgoing: seen.append(outgoing) or [Violation("style", f"{len(seen)} seen", "")])


@pytest.mark.parametrize(
    ("method", "fault", "caught_by"),
    [
        ("inspect", always(lambda outgoing: ()), "acts_on_the_bad"),
        ("inspect", always(lambda outgoing: ["too rude"]), "any_text"),
        ("inspect", counting(), "any_text"),
        ("inspect", waits_for_the_end, "middle_of_a_stream"),
        ("edit", always(lambda outgoing: outgoing.text), "any_text"),
        ("edit", always(lambda outgoing: [Passage("reworded", Example(text="approved"))]), "any_text"),
        ("edit", always(lambda outgoing: [Passage(outgoing.text.lower())]), "marker_survives"),
    ],
)
def test_a_broken_exit_check_is_caught(method, fault, caught_by, tmp_path):
    broken = faulty(lambda: installed("exit_checks", "leftovers"), method, fault)
    assert_caught(ExitCheckContract, broken, caught_by, tmp_path, unacceptable=TestLeftovers.unacceptable)
