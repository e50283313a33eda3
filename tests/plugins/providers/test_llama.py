"""A real server and a real model, too small to follow instructions: the guarantees must hold anyway."""

import json

import pytest
from attrs import evolve

import saywell as p
from saywell.records import Text, UserMessage
from tests.plugins.providers.asking import QUESTION, VERDICT, ask
from tests.plugins.providers.talking import FALLBACK, say
from tests.support.llama import SENTENCE

pytestmark = pytest.mark.xdist_group("llama")


def question(text):
    return evolve(QUESTION, messages=(UserMessage((Text(text),)),))


async def test_an_answer_is_whole_or_an_error(llama, open_model, provider, streamed):
    model = await open_model(llama.config(provider, stop=SENTENCE))
    completion = await ask(model, question("What is the capital of France?"), streamed)
    assert "Paris" in completion.text and completion.usage.output_tokens > 0
    model = await open_model(llama.config(provider, max_output_tokens=4))
    with pytest.raises(p.UnusableAnswerError, match="cut off"):
        await ask(model, question("Write a long story."), streamed)


async def test_a_structured_answer_keeps_to_its_schema(llama, open_model):
    completion = await ask(
        await open_model(llama.config("compatible")), evolve(QUESTION, answer_format=VERDICT)
    )
    assert json.loads(completion.text).keys() == {"passed", "score"}


@pytest.mark.parametrize("review", [False, True], ids=["unreviewed", "reviewed"])
async def test_a_conversation(llama, open_server, provider, review):
    reviewer = llama.config(provider, max_output_tokens=16)
    server = await open_server(llama.config(provider, stop=SENTENCE), models={"review.*": reviewer})
    agent = await server.create_agent(
        "Ada", "Help with deliveries.", effort=p.Effort.LOW, message_review=review, fallback=FALLBACK
    )
    session = await agent.create_session()
    replies = [await say(session, "Hello", streamed=False), await say(session, "Thank you", streamed=True)]

    for reply in replies:
        calls = reply.report.calls
        assert all(call.status == "completed" or "cut off" in call.error for call in calls)
        if reply.outcome == "delivered":
            assert reply.text and "</" not in reply.text and reply.report.drafts[-1].passed
            assert not review or (calls[-1].route, calls[-1].status) == ("review.message", "completed")
        else:
            assert reply.text.endswith(FALLBACK)
    if review:
        assert "review.message" in [call.route for reply in replies for call in reply.report.calls]
    else:
        assert "delivered" in [reply.outcome for reply in replies]
