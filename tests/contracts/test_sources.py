import asyncio

import pytest

from saywell import RetrieverResult
from saywell.testing import FieldProviderContract, RetrieverContract, installed
from tests.contracts.judging import assert_caught


class TestStd(FieldProviderContract):
    def make(self, tmp_path):
        return installed("field_providers", "std")


class TestKnowledge(RetrieverContract):
    question = "How long do returns take?"

    def make(self, tmp_path):
        (tmp_path / "returns.md").write_text("# Returns\n\nReturns take five days.")
        return installed("retrievers", "knowledge", settings={"folder": tmp_path})


def giving(result):
    async def source(context):
        return result(context)

    return lambda: source


def remembering_the_first(wrap):
    seen = {}
    return giving(lambda context: wrap(seen.setdefault("fields", {"name": context.customer.name})))


class SharingAnAttribute:
    async def __call__(self, context):
        self.name = context.customer.name
        await asyncio.sleep(0)
        return {"name": self.name}


@pytest.mark.parametrize(
    ("broken", "caught_by", "error"),
    [
        (giving(lambda context: None), "gives_something", AssertionError),
        (giving(lambda context: [("plan", "gold")]), "gives_something", AssertionError),
        (giving(lambda context: {"order id": 7}), "gives_something", AssertionError),
        (lambda: lambda context: {"plan": "gold"}, "gives_something", TypeError),
        (giving(lambda context: {"language": context.locale[:2]}), "any_turn", TypeError),
        (giving(lambda context: context.variables.update(seen=True)), "any_turn", AssertionError),
        (remembering_the_first(dict), "reaches_another", AssertionError),
        (SharingAnAttribute, "reaches_another", AssertionError),
    ],
)
def test_a_broken_field_provider_is_caught(broken, caught_by, error, tmp_path):
    assert_caught(FieldProviderContract, broken, caught_by, tmp_path, error)


@pytest.mark.parametrize(
    ("broken", "caught_by", "error"),
    [
        (giving(lambda context: "Five days."), "gives_something", AssertionError),
        (giving(lambda context: RetrieverResult([])), "gives_something", AssertionError),
        (giving(lambda context: RetrieverResult([object()])), "gives_something", AssertionError),
        (giving(lambda context: RetrieverResult("x", [{"text": "Hi"}])), "gives_something", AssertionError),
        (giving(lambda context: RetrieverResult(context.text.split()[0])), "any_turn", IndexError),
        (remembering_the_first(RetrieverResult), "reaches_another", AssertionError),
    ],
)
def test_a_broken_retriever_is_caught(broken, caught_by, error, tmp_path):
    assert_caught(RetrieverContract, broken, caught_by, tmp_path, error)
