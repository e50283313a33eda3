import random

import pytest

from saywell.records import Entry, Query
from saywell_plugins.selection import scoring
from saywell_plugins.selection.texts import without_syntax
from tests.support.relevance import faq_entries, index_of, messages, ranked_ids
from tests.support.shop_faq import FAQ


@pytest.mark.parametrize(("signals", "share"), [(0, 0.85), (3, 0.92)])
async def test_full_sentence_answers_are_found(signals, share):
    index = await index_of(faq_entries(signals))
    right = [await ranked_ids(index, question, 1) == [faq.id] for faq in FAQ for question in faq.questions]
    assert sum(right) >= share * len(right)


async def test_responses_without_signals_are_not_buried():
    index = await index_of(faq_entries()[::2] + faq_entries(5)[1::2])
    right = [
        await ranked_ids(index, question, 1) == [faq.id] for faq in FAQ[::2] for question in faq.questions
    ]
    assert sum(right) >= 0.84 * len(right)


async def test_an_entry_that_comes_near_the_signals_of_others_is_marked_down(monkeypatch):
    async def scores():
        broad = Entry("broad", "Ask us anything.", tuple(faq.signals[4] for faq in FAQ[:6]))
        index = await index_of([*faq_entries(4), broad])
        return {hit.id: hit.score for hit in await index.rank(Query(text="Can you help?", limit=99))}

    marked = await scores()
    monkeypatch.setattr(scoring, "CROWDING", 0)
    plain = await scores()
    assert min(plain, key=lambda id: marked[id] - plain[id]) == "broad"


async def test_a_message_that_repeats_a_signal_gets_its_response():
    odd = Entry("odd", "Ask in any shop.", (*FAQ[0].signals, "is my refund on the way"))
    assert await ranked_ids(await index_of([*faq_entries(5), odd]), "Is my refund on the way", 1) == ["odd"]


async def test_a_bare_yes_takes_its_subject_from_the_conversation():
    earlier = messages("I ordered the wrong thing", "Would you like to cancel the order?")
    index = await index_of(faq_entries(3))
    assert await ranked_ids(index, "yes please", 1, earlier=earlier) == ["cancel"]
    assert await ranked_ids(index, "yes please", 1) != ["cancel"]


@pytest.mark.parametrize("purpose", ["writer", "rules"])
async def test_a_change_of_subject_outweighs_the_conversation(purpose):
    earlier = messages("where is my refund", FAQ[5].answer, "how long do refunds take", FAQ[5].answer)
    index = await index_of(faq_entries(3))
    assert await ranked_ids(index, "When are you open?", 1, earlier=earlier, purpose=purpose) == ["hours"]


async def test_a_change_of_subject_is_seen_among_entries_that_are_much_alike():
    goods = ("books", "toys", "shoes", "lamps", "tents", "phones")
    index = await index_of([Entry(f"{faq.id} {n}", f"{faq.answer} ({n})") for faq in FAQ for n in goods])
    earlier = messages("where is my refund", FAQ[5].answer, "how long do refunds take", FAQ[5].answer)
    (found,) = await ranked_ids(index, "When are you open?", 1, earlier=earlier, purpose="rules")
    assert found.startswith("hours")


async def test_a_draft_is_compared_with_templates_and_not_signals():
    done = Entry(
        "done", "Your transfer has gone through.", ("yes", "that's right", "go ahead", "ok", "correct")
    )
    rivals = [
        Entry(f"ask{n}", f"Please give reference {n}.", ("has my transfer gone through",)) for n in range(60)
    ]
    index = await index_of([done, *rivals])
    assert await ranked_ids(index, "The transfer went through.", 1, purpose="reviewer") == ["done"]


async def test_spelling_tells_apart_what_the_embedder_cannot_read():
    index = await index_of([Entry("refund", "返金"), Entry("hours", "営業"), Entry("delivery", "配送")])
    assert await ranked_ids(index, "営業は何時までですか", 1) == ["hours"]
    assert await ranked_ids(index, "配送について", 1) == ["delivery"]


async def test_similarity_is_the_plain_cosine_of_the_message_alone():
    query = Query(text=FAQ[0].signals[1], limit=1, earlier=messages("hello", "Hello!"))
    (hit,) = await (await index_of(faq_entries(3))).rank(query)
    assert hit.similarity == pytest.approx(1, abs=1e-5)


async def test_tiers_limits_and_exclusions_hold():
    entries = [Entry(f"{faq.id}{n}", faq.answer, faq.signals[: n % 3]) for faq in FAQ for n in range(9)]
    index, ids, choose = await index_of(entries), [entry.id for entry in entries], random.Random(0)
    for _ in range(200):
        preferred, excluded = (
            frozenset(choose.sample([*ids, "gone"], choose.choice([0, 3, 60, 140]))) for _ in "ab"
        )
        limit, purpose = choose.choice([0, 1, 10, 500]), choose.choice(["writer", "reviewer"])
        query = Query(text="refund?", limit=limit, preferred=preferred, excluded=excluded, purpose=purpose)
        hits = await index.rank(query)

        eligible, given = set(ids) - excluded, {hit.id for hit in hits}
        assert given <= eligible
        assert len(hits) == len(given) == min(limit, len(eligible))
        assert len(given & preferred) == min(limit, len(eligible & preferred))
        assert list(hits) == sorted(hits, key=lambda hit: (hit.id not in preferred, -hit.score))


@pytest.mark.parametrize("text", ["", " ", "?", "\ud83d", "why " * 50_000], ids=len)
async def test_any_text_can_be_indexed_and_asked(text):
    index = await index_of([Entry("odd", text, (text,)), Entry("field", "{{ 1 }}")])
    hits = await index.rank(Query(text=text, limit=5, earlier=messages(text, text)))
    assert sorted(hit.id for hit in hits if -2 < hit.score < 2) == ["field", "odd"]


@pytest.mark.parametrize(
    ("template", "words"),
    [
        ("Due {{ order.due_date | date('long') }}.", "Due order due date."),
        ("Hi {{ std.customer.name }} {# be kind #}there", "Hi there"),
        ("{% if late %}Sorry.{% else %}Good.{% endif %}", "Sorry. Good."),
        ("Your {{- std.variables.plan }} plan", "Your plan plan"),
    ],
)
def test_template_syntax_is_not_embedded(template, words):
    assert without_syntax(template) == words
