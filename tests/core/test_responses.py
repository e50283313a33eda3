import pytest

import saywell as p
from saywell.testing import ScriptedModel, call, match
from tests.support.agents import WordEmbedder, ask, on_words, recording_tool, shown

TOPICS = "refund parcel password invoice warranty voucher address delivery size colour battery manual".split()  # noqa: SIM905


async def stock(agent, topics=TOPICS):
    return [
        await agent.create_canned_response(f"About your {topic}: we can help.", id=topic) for topic in topics
    ]


async def test_both_readers_see_examples_and_the_customer_gets_the_models_words(open_agent):
    agent = await open_agent(model := ScriptedModel(["In my own words."]), message_review=True)
    await agent.create_canned_response(
        "It is on its way.", note="Never name an hour.", signals=["wheres my stuff"]
    )
    await agent.create_canned_response("Goodbye for now.")
    assert (await ask(agent)).text == "In my own words."
    writer, reviewer = model.requests
    for request in (writer, reviewer):
        assert "<example>It is on its way.<note>Never name an hour.</note></example>" in request.text
        assert "<example>Goodbye for now.</example>" in request.text
        assert "form and purpose" in request.system and "need not copy" in request.system
        assert "wheres my stuff" not in request.text


async def test_the_writer_gets_ten_for_the_message_and_the_reviewer_five_for_the_draft(open_agent):
    agent = await open_agent(ScriptedModel(["Your battery is covered."]), message_review=True)
    await stock(agent)
    reply = await ask(agent, "I forgot my password")
    assert (len(shown(reply)), shown(reply)[0]) == (10, "password")
    assert (len(shown(reply, "reviewer")), shown(reply, "reviewer")[0]) == (5, "battery")


async def test_signals_count_for_relevance_but_never_widen_eligibility(open_agent):
    agent = await open_agent()
    await stock(agent)
    await agent.create_canned_response("Certainly.", id="yes", signals=["can I bring my dog"])
    await agent.create_canned_response(
        "{{ pets }}", signals=["may I bring my dog?"], field_dependencies=["pets"]
    )
    found = await agent.shortlist("may I bring my dog?", limit=20)
    assert [found[0].id, len(found)] == ["yes", len(TOPICS) + 1]
    assert [item.score for item in found] == sorted((item.score for item in found), reverse=True)


async def test_earlier_turns_help_with_a_bare_yes(open_agent):
    agent = await open_agent()
    await stock(agent)
    history = [
        {"role": "customer", "text": "About the warranty"},
        {"role": "agent", "text": "Shall I check your warranty?"},
    ]
    assert (await agent.shortlist("yes please", history=history))[0].id == "warranty"


@pytest.mark.parametrize("applies", [True, False])
async def test_a_rules_responses_come_first_when_it_matches_and_are_in_scope_when_it_does_not(
    open_agent, applies
):
    agent = await open_agent(ScriptedModel(["Hi."], matches=[match("rule") if applies else match()]))
    await stock(agent)
    await agent.create_policy("When angry", id="rule", canned_responses=["battery", "manual", "password"])
    found = shown(await ask(agent, "refund for my password"))
    assert "password" in found
    assert (set(found[:3]) == {"battery", "manual", "password"}) is applies


async def test_the_first_tier_is_cut_by_relevance_too(open_agent):
    agent = await open_agent(ScriptedModel(["Hi."]))
    responses = await stock(agent)
    await agent.create_canned_response("Your manual is in the post.", id="outside")
    await agent.create_policy("Always", matcher=p.MATCH_ALWAYS, canned_responses=responses)
    reply = await ask(agent, "Is my manual in the post?")
    assert (len(shown(reply)), shown(reply)[0]) == (10, "manual")
    assert reply.report.fate("outside").status == "crowded_out"


@pytest.mark.parametrize("effort", [p.Effort.MIN, p.Effort.LOW])
async def test_low_efforts_take_the_first_twenty_by_precedence_embed_nothing_and_warn(
    open_agent, effort, caplog
):
    embedder, reviews = WordEmbedder(), effort is p.Effort.LOW
    server = {"models": {"embedding.*": embedder}}
    agent = await open_agent(ScriptedModel(["Hi."]), effort=effort, message_review=reviews, server=server)
    await stock(agent, [f"r{n}" for n in range(25)])
    await agent.create_canned_response("{{ x }}", field_dependencies=["x"])
    await agent.create_policy("Always", matcher=p.MATCH_ALWAYS, canned_responses=["r24"])
    reply = await ask(agent, "About r22")
    assert shown(reply) == ["r24", *(f"r{n}" for n in range(19))]
    assert not reviews or shown(reply, "reviewer") == shown(reply)[:5]
    assert embedder.texts == []
    assert "lost 5" in reply.report.warnings[0] and "lost 5" in caplog.text
    assert reply.report.fate("r22").status == "capped"


async def test_texts_from_tools_and_retrievers_come_first_word_for_word_and_are_not_templates(open_agent):
    async def retriever(context):
        return p.RetrieverResult(data={"hours": "nine to five"}, canned_responses=["From the retriever."])

    tool = recording_tool(result=p.ToolResult(canned_responses=["From the tool {{ 7 * 7 }}."]))
    agent = await open_agent(model := ScriptedModel([call(tool), "Hi."]), message_review=True)
    await stock(agent)
    await agent.attach_retriever(retriever)
    await agent.create_policy("Look", tools=[tool])
    reply = await ask(agent, "refund")
    for reader, limit in (("writer", 10), ("reviewer", 5)):
        texts = [example.text for example in reply.report.shortlist(reader).shown]
        assert (texts[:2], len(texts)) == (["From the tool {{ 7 * 7 }}.", "From the retriever."], limit)
    for request in model.requests[1:]:
        assert "From the tool {{ 7 * 7 }}.<note>Use this word for word.</note>" in request.text
        assert "nine to five" in request.text


@pytest.mark.parametrize(("effort", "writer"), [(p.Effort.MEDIUM, 3), (p.Effort.LOW, 4)])
async def test_the_caps_are_set_at_start_up(open_agent, effort, writer):
    async def initialize(container: p.Container):
        container[p.Responder].max_canned_responses = 3
        container[p.Responder].max_unranked_canned_responses = 4
        container[p.Reviewer].max_canned_responses = 2

    server = {"initialize_container": initialize, **on_words()}
    agent = await open_agent(ScriptedModel(["Hi."]), effort=effort, message_review=True, server=server)
    await stock(agent)
    reply = await ask(agent)
    assert (len(shown(reply)), len(shown(reply, "reviewer"))) == (writer, 2)


def test_a_cap_must_be_a_whole_number_and_spelt_right():
    with pytest.raises(p.ConfigurationError, match="max_canned_responses"):
        p.Container()[p.Responder].max_canned_responses = "ten"
    with pytest.raises(AttributeError):
        p.Container()[p.Reviewer].max_canned = 1
