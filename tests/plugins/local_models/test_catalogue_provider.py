import pytest

from saywell import Effort, ModelError
from saywell.records import Entry, Offer, Query, Request, Route
from saywell_plugins.local_models.catalogue import CatalogueModel, CatalogueSettings
from tests.support.relevance import faq_entries, index_of
from tests.support.shop_faq import FAQ, UNANSWERED


def request(route=Route.REACT, **more):
    return Request(route=route, effort=Effort.MEDIUM, system="", messages=(), **more)


async def answers(index, question, **settings):
    async def search(text):
        hits = await index.rank(Query(text=text, limit=10))
        return [Offer(hit.id, hit.score, hit.similarity) for hit in hits]

    pieces = []
    model = CatalogueModel(CatalogueSettings(**settings))
    completion = await model.generate(request(question=question, search=search), pieces.append)
    assert "".join(pieces) == completion.text
    return completion.text.split()


@pytest.mark.parametrize(("signals", "share"), [(0, 0.55), (2, 0.8), (5, 0.85)])
async def test_it_answers_an_faq_and_abstains_on_the_rest(signals, share):
    index = await index_of(faq_entries(signals))
    given = [(await answers(index, question), faq.id) for faq in FAQ for question in faq.questions]
    assert sum(answer == [id] for answer, id in given) >= share * len(given)
    assert sum(answer not in ([id], []) for answer, id in given) <= 2
    assert sum([bool(await answers(index, question)) for question in UNANSWERED]) <= 2


async def test_a_lone_response_is_not_the_answer_to_everything():
    index = await index_of(faq_entries()[:1])
    assert await answers(index, "When are you open?") == ["hours"]
    assert await answers(index, "Where is my refund?") == []


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("what's the delivery fee, and what's your phone number?", ["delivery-fee", "phone"]),
        ("What's your phone number? Also how much is delivery?", ["phone", "delivery-fee"]),
        ("What's your phone number? Is there a number I can ring?", ["phone"]),
        ("Hello there! Who won the match last night, and when do you close?", ["hours"]),
        ("do you take visa and american express", ["payment"]),
    ],
)
async def test_each_part_of_a_question_is_answered_once(question, expected):
    assert await answers(await index_of(faq_entries(3)), question) == expected


async def test_it_does_not_guess_between_rivals_unless_told_to():
    index = await index_of(
        [Entry("gold", "The gold card costs £5."), Entry("blue", "The blue card costs £5.")]
    )
    assert await answers(index, "What does the card cost?") == []
    assert await answers(index, "What does the gold card cost?") == ["gold"]
    assert await answers(index, "What does the card cost?", min_lead=0, min_confidence=0)


async def test_it_abstains_with_nothing_to_offer():
    assert await answers(await index_of([]), "When are you open?") == []


async def test_it_gives_no_verdicts():
    with pytest.raises(ModelError, match=r"cannot serve review\.message"):
        await CatalogueModel(CatalogueSettings()).generate(request(Route.REVIEW_MESSAGE))
