import asyncio

import pytest

from saywell import ModelError
from saywell.records import Entry
from saywell_plugins.selection.embedding import BATCH
from saywell_plugins.selection.selector import RelevanceSelector
from saywell_plugins.vector_stores.exact import ExactStore
from tests.support.relevance import WatchedEmbedder, faq_entries, index_of, messages, ranked_ids
from tests.support.shop_faq import FAQ


async def embedded_for(entries, path, identity="first"):
    embedder = WatchedEmbedder(identity)
    async with ExactStore(path) as store:
        await index_of(entries, embedder, store)
    assert all(len(batch) <= BATCH for batch in embedder.batches)
    return embedder.texts


async def test_only_what_is_new_is_embedded(tmp_path):
    entries, path = faq_entries(4), tmp_path / "vectors"
    assert len(await embedded_for(entries, path)) == 80
    assert await embedded_for(entries, path) == []
    entries[0] = Entry("hours", "We never close.", entries[0].signals)
    assert await embedded_for(entries, path) == ["We never close."]
    assert len(await embedded_for(entries, path, identity="second")) == 80


async def test_an_older_index_keeps_its_answers():
    selector, embedder, store = RelevanceSelector(), WatchedEmbedder(), ExactStore(None)
    refunds, hours = "Refunds take a week.", "We open at nine."
    older = await selector.index("same", [Entry("a", refunds), Entry("b", hours)], embedder, store)
    newer = await selector.index("same", [Entry("a", hours), Entry("c", refunds)], embedder, store)
    assert await ranked_ids(older, "opening times") == ["b", "a"]
    assert await ranked_ids(newer, "opening times") == ["a", "c"]


async def test_the_store_finds_the_candidates_and_is_given_nothing_of_customers():
    class Narrow(ExactStore):
        async def search(self, namespace, vector, limit, among=None):
            return await super().search(namespace, vector, 2, among)

    store = Narrow(None)
    index = await index_of(faq_entries(), store=store)
    store.upsert = lambda *_: pytest.fail("a query wrote to the store")
    assert len(await ranked_ids(index, "my secret", earlier=messages("hello", "Hello!"))) == 2


async def test_a_message_is_embedded_once_for_all_indexes_and_turns():
    selector, embedder, store = RelevanceSelector(), WatchedEmbedder(), ExactStore(None)
    indexes = [
        await selector.index(name, faq_entries()[:2], embedder, store) for name in ("rules", "responses")
    ]
    embedder.batches.clear()
    for index in indexes:
        await ranked_ids(index, "first")
    await ranked_ids(indexes[0], "second", earlier=messages("first", "answer"))
    assert embedder.texts == ["first", "second", "answer"]


async def test_a_long_draft_is_cut_short_and_not_embedded_again_as_a_reply():
    embedder, draft = WatchedEmbedder(), "Refunds take ten days. " * 50
    index = await index_of(faq_entries(), embedder)
    embedder.batches.clear()
    await ranked_ids(index, draft, purpose="reviewer")
    await ranked_ids(index, "why?", earlier=messages("why?", draft))
    assert [len(text) < 250 for text in embedder.texts] == [True, True]


class Estimating(WatchedEmbedder):
    async def estimate(self, texts):
        return await self._real.estimate(texts)


@pytest.mark.parametrize(
    ("draft", "is_embedded"), [(f"Of course! {FAQ[5].answer}", False), ("Give it a little while.", True)]
)
async def test_a_draft_is_embedded_only_if_it_follows_no_response_plainly(draft, is_embedded):
    embedder = Estimating()
    index = await index_of(faq_entries(3), embedder)
    embedder.batches.clear()
    found = await ranked_ids(index, draft, 1, purpose="reviewer")
    assert found == await ranked_ids(await index_of(faq_entries(3)), draft, 1, purpose="reviewer")
    assert embedder.texts == [draft] * is_embedded


@pytest.mark.parametrize(("question", "gold"), [("Can I cancel?", "cancel"), ("Are you open?", "hours")])
async def test_the_question_settles_a_vague_draft_but_not_a_plain_one(question, gold):
    embedder = Estimating()
    index = await index_of(faq_entries(3), embedder)
    embedder.batches.clear()
    asked = {"purpose": "reviewer", "earlier": messages(question)}
    assert await ranked_ids(index, "Certainly, that is possible.", 1, **asked) == [gold]
    assert await ranked_ids(index, FAQ[5].answer, 1, **asked) == [FAQ[5].id]
    assert embedder.texts == [question]


@pytest.mark.parametrize(
    ("purpose", "text", "gold", "is_embedded"),
    [
        ("writer", "yes", "cancel", False),
        ("rules", "yes", "cancel", True),
        ("rules", "Are you open?", "hours", False),
    ],
)
async def test_a_reply_is_embedded_only_to_find_rules_for_a_vague_message(purpose, text, gold, is_embedded):
    embedder, earlier = Estimating(), messages("I ordered the wrong thing", "Shall I cancel the order?")
    index = await index_of(faq_entries(3), embedder)
    assert await ranked_ids(index, text, 1, earlier=earlier, purpose=purpose) == [gold]
    assert (earlier[1].text in embedder.texts) == is_embedded


async def test_a_message_is_embedded_even_if_it_repeats_the_agents_words():
    embedder = Estimating()
    index = await index_of(faq_entries(3), embedder)
    embedder.batches.clear()
    await ranked_ids(index, "Cancel the order?", earlier=messages("Wrong size", "Cancel the order?"))
    assert embedder.texts == ["Cancel the order?", "Wrong size"]


async def test_an_embedder_that_declines_to_estimate_gets_one_call_for_a_query():
    embedder = WatchedEmbedder()
    embedder.estimate = lambda texts: asyncio.sleep(0)
    index = await index_of(faq_entries(), embedder)
    embedder.batches.clear()
    await ranked_ids(index, "yes", earlier=messages("hello", "Shall I?"), purpose="rules")
    assert embedder.batches == [["yes", "Shall I?", "hello"]]


async def test_the_same_query_is_not_searched_for_twice():
    store = ExactStore(None)
    index = await index_of(faq_entries(), store=store)
    first = await ranked_ids(index, "yes", earlier=messages("hello", "Shall I cancel the order?"))
    assert await ranked_ids(index, "yes", earlier=messages("hello", "Is it about a refund?")) != first
    store.search = lambda *_: pytest.fail("searched again")
    assert await ranked_ids(index, "yes", earlier=messages("hello", "Shall I cancel the order?")) == first


async def test_one_cancelled_query_does_not_fail_another():
    index = await index_of(faq_entries())
    cancelled, kept = (asyncio.create_task(ranked_ids(index, "opening times", 1)) for _ in "ab")
    await asyncio.sleep(0)
    cancelled.cancel()
    assert await kept == ["hours"]


@pytest.mark.parametrize("answer", [[], [[float("nan")] * 384], [[1.0], [1.0, 2.0]]])
async def test_a_wrong_answer_from_the_embedder_is_named_and_not_remembered(answer):
    embedder = WatchedEmbedder()
    index = await index_of(faq_entries(), embedder)
    embedder.embed = lambda texts: asyncio.sleep(0, answer)
    with pytest.raises(ModelError, match="watched must give one vector"):
        await ranked_ids(index, "opening times")
    del embedder.embed
    assert await ranked_ids(index, "opening times", 1) == ["hours"]
