import json

import pytest
from attrs import evolve

from saywell import ModelError, UnusableAnswerError
from saywell.plugin import schema_of
from saywell.records import Discovery, Entry, MatchCase, Rule, ToolFinished
from saywell_plugins.matching.matcher import Matches, MatchingSettings, RelevanceMatcher
from tests.support.relevance import context_after, index_of

RULES = {
    "balance": "When the customer asks for their balance, look it up",
    "transfer": "When the customer wants to send money, confirm the amount and the payee first",
    "limit": "When the customer asks about the limit on sending money, give the daily figure",
    "lost": "When a card is lost or stolen, offer to block it",
    "frozen": "When the account is frozen, pass the customer to the fraud team",
    "hours": "When asked about opening hours, give the nearest branch's",
    "mortgage": "Never give advice on mortgages",
    "address": "When the customer has moved house, ask for proof of address",
    "rates": "When asked about interest rates on savings, say that they vary",
}


class Answers:
    def __init__(self, *answers):
        self.left = list(answers)

    async def ask(self, case, answer):
        self.asked = answer
        if isinstance(given := self.left.pop(0), Exception):
            raise given
        return answer(given)


def matcher(**settings):
    return RelevanceMatcher(MatchingSettings(**settings))


def case(**context):
    standing, *candidates = (Rule(id=id, content=content) for id, content in RULES.items())
    return MatchCase(
        context=context_after("hi", **context), standing=(standing,), candidates=tuple(candidates)
    )


@pytest.fixture
async def rules():
    return await index_of([Entry(*rule) for rule in RULES.items()])


async def test_a_clear_message_brings_in_one_rule_and_it_is_likely(rules):
    discovery = await matcher().discover(context_after("someone nicked my card"), rules)
    assert discovery == Discovery(found=("lost",), likely=("lost",))


async def test_a_message_with_two_sides_brings_in_both(rules):
    context = context_after("I've moved house, and my card got lost on the way")
    assert {"address", "lost"} <= set((await matcher().discover(context, rules)).found)


async def test_a_vague_message_brings_in_more_up_to_the_limit(rules):
    assert len((await matcher(rules_per_turn=3).discover(context_after("I need help"), rules)).found) == 3


async def test_those_beyond_the_best_few_are_long_shots(rules):
    few, many = [
        await matcher(rules_per_turn=n).discover(context_after("I need help"), rules) for n in (3, 4)
    ]
    assert not few.long_shots
    assert many.long_shots and set(many.long_shots) <= set(many.found[1:]) - set(many.likely)


async def test_a_subject_carries_on_through_a_bare_answer(rules):
    context = context_after("I've lost my card", "Shall I block it?", "yes please, thanks")
    assert (await matcher().discover(context, rules)).likely == ("lost",)


@pytest.mark.parametrize(
    "texts",
    [["Hello!"], ["Tell me a joke"], ["I've lost my card", "It's blocked.", "Thanks, that’s all. Bye!"]],
)
async def test_small_talk_predicts_nothing(rules, texts):
    assert (await matcher().discover(context_after(*texts), rules)).likely == ()


async def test_the_sessions_last_verdict_settles_a_close_guess(rules):
    texts, one = ("I want to send money, up to the limit", "Go on.", "the second thing"), matcher()
    for session, rule in (("a", "transfer"), ("b", "limit")):
        await one.judge(case(session_id=session), Answers((rule,)))
    assert (await one.discover(context_after(*texts, session_id="a"), rules)).likely == ("transfer",)
    assert (await one.discover(context_after(*texts, session_id="b"), rules)).likely == ("limit",)
    moved_on = context_after(*texts[:2], "My card was stolen", session_id="a")
    assert (await one.discover(moved_on, rules)).likely == ("lost",)


@pytest.mark.parametrize(
    ("data", "found"),
    [
        ({"id": 4471, "accountStatus": "frozen"}, True),
        ([{"id": n, "is_frozen": True} for n in range(5000)], True),
        ({"id": 4471, "is_frozen": False}, False),
        ({"temperature": 21, "sky": "cloudy"}, False),
    ],
    ids=["value", "flag", "flag off", "unrelated"],
)
async def test_rules_about_a_tools_result_are_found(rules, data, found):
    context = context_after("When do you open?", tool_results=(ToolFinished(name="check", data=data),))
    discovery = await matcher(rules_per_turn=1).discover(context, rules)
    assert discovery.found[0] == "hours"
    assert ("frozen" in discovery.found) == found


async def test_no_rules_are_found_among_none():
    assert await matcher().discover(context_after("help"), await index_of([])) == Discovery()


async def test_a_verdict_takes_one_call():
    assert await matcher().judge(case(), Answers(("balance", "lost"))) == {"balance", "lost"}


@pytest.mark.parametrize("bad", [("invented",), UnusableAnswerError("cut off")])
async def test_a_bad_verdict_is_asked_for_once_more(bad):
    assert await matcher().judge(case(), Answers(bad, ("lost",))) == {"lost"}
    with pytest.raises(UnusableAnswerError):
        await matcher().judge(case(), Answers(bad, bad, ("lost",)))


async def test_an_outage_is_not_asked_again():
    with pytest.raises(ModelError, match="down"):
        await matcher().judge(case(), Answers(ModelError("down"), ("lost",)))


async def test_the_schema_names_the_rules_while_they_are_all_standing():
    answers = Answers(("balance",), ("balance",))
    await matcher().judge(evolve(case(), candidates=()), answers)
    assert '["balance"]' in json.dumps(schema_of(answers.asked))
    await matcher().judge(case(), answers)
    assert answers.asked is Matches
