import pytest
from attrs import evolve

from saywell import ModelError
from saywell.records import Discovery
from saywell.testing import RuleMatcherContract, SelectorContract, installed
from saywell.testing.doubles import WordIndex
from saywell_plugins.matching.matcher import Matches
from tests.contracts.judging import assert_caught, faulty


class TestRelevance(SelectorContract):
    def make(self, tmp_path):
        return installed("selectors", "relevance")


class TestBatched(RuleMatcherContract):
    def make(self, tmp_path):
        return installed("rule_matchers", "batched")


def ranking(fault):
    class Selector:
        async def index(self, collection, entries, embedder, vectors):
            return faulty(lambda: WordIndex(entries), "rank", fault)()

    return Selector


async def filters_after_searching(rank, query):
    nearest = await rank(evolve(query, limit=query.limit + 50, excluded=frozenset()))
    return [hit for hit in nearest if hit.id not in query.excluded][: query.limit]


async def puts_the_worst_first(rank, query):
    return (await rank(query))[::-1]


class IgnoresSignals:
    async def index(self, collection, entries, embedder, vectors):
        return WordIndex([evolve(entry, signals=()) for entry in entries])


class UpdatesInPlace(WordIndex):
    def __init__(self):
        pass

    async def index(self, collection, entries, embedder, vectors):
        if collection == "responses":
            super().__init__(entries)
        return self


@pytest.mark.parametrize(
    ("broken", "caught_by"),
    [
        (ranking(lambda rank, q: rank(evolve(q, excluded=frozenset()))), "keeps_to"),
        (ranking(lambda rank, q: rank(evolve(q, excluded=q.excluded - q.preferred))), "beyond_the_nearest"),
        (ranking(lambda rank, q: rank(evolve(q, preferred=frozenset()))), "keeps_to"),
        (ranking(lambda rank, q: rank(evolve(q, limit=q.limit + 1))), "keeps_to"),
        (ranking(puts_the_worst_first), "keeps_to"),
        (ranking(filters_after_searching), "beyond_the_nearest"),
        (IgnoresSignals, "signals"),
        (UpdatesInPlace, "an_edit"),
    ],
)
def test_a_broken_selector_is_caught(broken, caught_by, tmp_path):
    assert_caught(SelectorContract, broken, caught_by, tmp_path)


async def invents_a_rule(discover, context, rules):
    return Discovery(("invented",))


async def finds_nothing(discover, context, rules):
    return Discovery()


async def trusts_the_model(judge, case, models):
    return frozenset((await models.ask(case, Matches)).matched)


async def matches_nothing_on_failure(judge, case, models):
    try:
        return await judge(case, models)
    except ModelError:
        return frozenset()


async def forgets_standing_rules(judge, case, models):
    return await judge(case, models) & {rule.id for rule in case.candidates}


@pytest.mark.parametrize(
    ("method", "fault", "caught_by"),
    [
        ("discover", invents_a_rule, "only_rules_that_exist"),
        ("discover", finds_nothing, "a_message_is_about"),
        ("judge", forgets_standing_rules, "both_judged"),
        ("judge", trusts_the_model, "not_asked_about"),
        ("judge", matches_nothing_on_failure, "does_not_guess"),
    ],
)
def test_a_broken_matcher_is_caught(method, fault, caught_by, tmp_path):
    broken = faulty(lambda: installed("rule_matchers", "batched"), method, fault)
    assert_caught(RuleMatcherContract, broken, caught_by, tmp_path)
