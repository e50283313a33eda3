import asyncio
import re
from copy import copy
from datetime import timedelta

import pytest

import saywell as p
from saywell.testing import ScriptedModel, call, match, reject
from tests.support.agents import WordEmbedder, ask, recording_tool, shown


async def test_with_no_model_the_server_fails_at_start_and_names_the_ways_to_set_one():
    with pytest.raises(p.NoModelError) as error:
        async with p.Server(store="memory"):
            pass
    for way in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "compatible", "catalogue"):
        assert way in str(error.value)


async def test_one_key_in_the_environment_is_enough(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "not-a-real-key")
    async with p.Server(store="memory") as server:
        assert not (await server.create_agent("Ada", "Help.")).profile.approved_only


async def test_start_up_makes_no_generation_call(open_agent):
    agent = await open_agent(model := ScriptedModel(), message_review=True)
    response = await agent.create_canned_response("On its way.", signals=["where is it"])
    await agent.create_policy("When asked about a parcel, be brief", canned_responses=[response])
    await agent.prepare()
    assert [item.id for item in await agent.shortlist("where is it?")] == [response.id]
    assert model.requests == []


async def test_the_default_store_is_a_file_under_the_home_and_outlives_the_server(tmp_path):
    async with p.Server(models={"*": ScriptedModel(["Hello."])}) as server:
        session = await (await server.create_agent("Ada", "Help.")).create_session()
        await session.send("Hi")
    assert any((tmp_path / "saywell-home").iterdir())
    async with p.Server(models={"*": (model := ScriptedModel(["Still here."]))}) as server:
        await server.create_agent("Ada", "Help.")
        again = await server.get_session(session.id)
        await again.send("Are you there?")
        assert [event.kind for event in await again.events()] == ["message", "message", "status"] * 2
    assert "Hello." in model.requests[0].text


async def test_a_memory_store_leaves_nothing_on_disk(open_agent, tmp_path):
    agent = await open_agent(ScriptedModel(["Hello."]))
    await agent.create_canned_response("Hello there.")
    await ask(agent)
    assert not list(tmp_path.iterdir())


async def test_ids_come_from_names_and_content_but_sessions_and_customers_get_random_ones(open_server):
    ids = []
    for server in (await open_server(), await open_server()):
        agent = await server.create_agent("Ada Lovelace", "Help.")
        things = [agent, await agent.create_canned_response("Hi."), await agent.create_policy("Be kind")]
        ids.append(
            [
                thing.id
                for thing in (*things, await agent.create_session(), await server.create_customer("Jo"))
            ]
        )
    assert ids[0][:3] == ids[1][:3]
    assert ids[0][0] == "ada-lovelace"
    assert ids[0][3] != ids[1][3] and ids[0][4] != ids[1][4]


async def test_nothing_is_silently_overwritten(open_server):
    server = await open_server()
    agent = await server.create_agent("Ada", "Help.")
    first = await agent.create_canned_response("Hi.")
    assert await agent.create_canned_response("Hi.") == first
    assert (await agent.create_canned_response("Hi.", note="Mornings only.")).id != first.id
    with pytest.raises(p.ConfigurationError, match="already has the id"):
        await agent.create_canned_response("Bye.", id=first.id)
    with pytest.raises(p.ConfigurationError, match="already an agent"):
        await server.create_agent("Ada", "Other.")


async def test_only_what_this_run_declares_is_live(open_server, tmp_path):
    store = f"sqlite:///{tmp_path}/chats.db"
    before = await (await open_server(ScriptedModel(["Hi."]), store=store)).create_agent("Ada", "Help.")
    await before.create_canned_response("The old wording.", id="old")
    reply = await ask(before)
    server = await open_server(model := ScriptedModel(["Hi."]), store=store)
    await ask(await server.create_agent("Ada", "Help."))
    assert "The old wording." not in model.requests[0].text
    assert (await server.get_report(reply.report.turn_id)).catalogue.responses[
        "old"
    ].template == "The old wording."


async def test_a_turn_sees_one_version_and_the_next_turn_sees_the_change_whole(open_agent):
    async def edit(item: str = ""):
        async with agent.editing(clear=True):
            await agent.create_canned_response("New wording.", id="new")

    agent = await open_agent(model := ScriptedModel([call("edit"), "One.", "Two."]))
    await agent.create_canned_response("Old wording.", id="old")
    await agent.create_policy("An old rule", tools=[edit])
    session = await agent.create_session()
    assert shown(await session.send("Hi")) == ["old"]
    assert shown(await session.send("Hi")) == ["new"]
    assert "An old rule" not in model.requests[-1].text
    assert model.requests[-1].tools == ()


async def test_an_edit_that_fails_changes_nothing_and_is_never_seen_half_done(open_agent):
    agent = await open_agent()
    await agent.create_canned_response("Kept.", id="kept")
    with pytest.raises(p.ConfigurationError):
        async with agent.editing(clear=True):
            await agent.create_canned_response("Lost.")
            assert list(agent.catalogue.responses) == ["kept"]
            await agent.create_canned_response("{{ broken")
    assert list(agent.catalogue.responses) == ["kept"]


async def test_a_response_can_be_changed_and_deleted_but_not_from_under_a_rule(open_agent):
    agent = await open_agent()
    response = await agent.create_canned_response("Due {{ eta }}.", note="No hours.")
    rule = await agent.create_policy("Be brief", canned_responses=[response.id])
    changed = await agent.update_canned_response(response, template="Due soon.")
    assert (changed.id, changed.note, changed.placeholders) == (response.id, "No hours.", ())
    assert changed.version != response.version
    with pytest.raises(p.ConfigurationError, match=rule.id):
        await agent.delete_canned_response(response)
    await agent.delete_rule(rule)
    await agent.delete_canned_response(response)
    assert not agent.catalogue.responses


async def test_review_alone_takes_a_draft_and_history_from_anywhere(open_agent):
    agent = await open_agent(model := ScriptedModel(reviews=[reject("Not refunded.", kind="action")]))
    await agent.create_policy("Never promise refunds")
    history = [
        {"role": "customer", "text": "Refund me"},
        {"role": "tool", "name": "find_order", "arguments": {"id": "A"}, "result": {"state": "shipped"}},
    ]
    verdict = await agent.review("I have refunded you.", history=history, today="2027-03-01")
    assert not verdict.passed and verdict.violations[0].kind == "action"
    (request,) = model.requests
    for part in ("Never promise refunds", "Refund me", "shipped", "2027-03-01", "I have refunded you."):
        assert part in request.text
    assert (await agent.review("Let me see.")).passed


async def test_ids_serve_wherever_an_object_does(open_agent):
    tool = recording_tool(result=p.ToolResult(canned_responses=["b"], disclosures=["c"]))
    agent = await open_agent(ScriptedModel([call(tool), "Done."], matches=[match("rule")] * 2))
    for id in "xabc":
        await agent.create_canned_response(f"Text {id}.", id=id)
    await agent.create_policy("Always", id="rule", tools=[tool], canned_responses=["a"])
    reply = await ask(agent)
    assert shown(reply)[:2] == ["b", "a"]
    assert reply.text == "Done.\n\nText c."


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda s, a: a.create_canned_response("Hi {{ name"), "does not parse on line 1"),
        (lambda s, a: a.create_canned_response("{{ fee | mony }}"), "did you mean 'money'"),
        (lambda s, a: a.create_canned_response("{% include 'x' %}"), "cannot use other templates"),
        (lambda s, a: a.create_canned_response(" "), "not empty"),
        (lambda s, a: a.create_canned_response("x" * 30_000), "limit is 20,000"),
        (lambda s, a: a.create_canned_response("Hi", signals="hello"), "signals: expected a list"),
        (lambda s, a: a.create_canned_response("Hi", exact="false"), "exact: expected true or false"),
        (lambda s, a: a.create_canned_response("Hi", signal=["x"]), "did you mean 'signals'"),
        (lambda s, a: a.create_canned_response("Hi", locale="French"), "not a locale"),
        (lambda s, a: a.create_canned_response("Hi", valid_until="01/02/2027"), "2027-01-31"),
        (lambda s, a: a.create_canned_response("Hi", field_dependencies=["{{ eta }}"]), "not a field's name"),
        (lambda s, a: a.create_policy("Be kind", canned_responses=["greting"]), "did you mean 'greeting'"),
        (lambda s, a: a.create_policy("Be kind", canned_responses="greeting"), "put it in brackets"),
        (lambda s, a: a.create_policy("Be kind", matcher=lambda context: True), "async def"),
        (lambda s, a: a.create_policy("Be kind", trigger_effort="huge"), "one of min, low"),
        (lambda s, a: a.create_session("nobody"), "nobody"),
        (lambda s, a: a.shortlist("hi", history=[{"role": "user", "text": "x"}]), "history[0]"),
        (lambda s, a: a.review("hi", history=None), "`history` is a list"),
        (lambda s, a: a.preview("hi", history={"role": "customer", "text": "x"}), "history[0]"),
        (lambda s, a: a.preview("hi", customer="nobody"), "No customer has the id 'nobody'"),
        (lambda s, a: a.preview("hi", locale="French"), "not a locale"),
        (lambda s, a: a.preview("hi", fields=["eta"]), "`fields`: expected a mapping"),
        (lambda s, a: a.preview("hi", draft=3), "`draft`: expected text"),
        (lambda s, a: s.usage(since="last week"), "2027-01-31"),
        (lambda s, a: s.get_session("nothing"), "nothing"),
        (lambda s, a: s.get_agent("adda"), "did you mean 'ada'"),
        (lambda s, a: s.create_agent("B", "Help.", models={"*": "antropic"}), "did you mean 'anthropic'"),
        (lambda s, a: s.create_agent("B", "Help.", models={"*": "gpt-6-sol"}), "PROVIDER:gpt-6-sol"),
        (lambda s, a: s.create_agent("B", "Help.", models={"*": "openai"}), "OPENAI_API_KEY"),
        (lambda s, a: s.create_agent("B", "Help.", models="openai"), "models={'*': ...}"),
        (lambda s, a: s.create_agent("B", "Help.", reviewers=["groundng"]), "did you mean 'grounding'"),
        (lambda s, a: s.create_agent("B", "Help.", reviewers=[], message_review=True), "no reviewer"),
        (lambda s, a: s.create_agent("B", "Help.", timezone="Mars/Base"), "not a time zone"),
        (lambda s, a: s.create_agent("B", "Help.", forbidden=["sorry"]), "fallback text holds the forbidden"),
    ],
)
async def test_a_mistake_gets_one_line_that_names_it(open_server, mistake, message):
    server = await open_server()
    agent = await server.create_agent("Ada", "Help.")
    await agent.create_canned_response("Hello.", id="greeting")
    with pytest.raises(p.SaywellError, match=re.escape(message)) as error:
        await mistake(server, agent)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize("text", ["", " \n", "x" * 32_001, None])
async def test_a_bad_message_is_refused_and_not_stored(open_agent, text):
    session = await (await open_agent()).create_session()
    with pytest.raises(p.InvalidInputError):
        await session.send(text)
    assert await session.events() == []


async def test_a_key_or_author_that_is_not_text_is_refused_and_leaves_the_session_whole(open_agent):
    session = await (await open_agent(ScriptedModel(["Hi."]))).create_session()
    with pytest.raises(p.InvalidInputError, match="`idempotency_key`: expected text, not int"):
        await session.send("Hello", idempotency_key=4471)
    with pytest.raises(p.InvalidInputError, match="`author`: expected text, not int"):
        await session.say("Hello", author=7)
    assert await session.events() == []
    assert (await session.send("Hello", idempotency_key="4471")).text == "Hi."


async def test_a_preview_takes_a_customers_id(open_server):
    server = await open_server()
    agent, jo = await server.create_agent("Ada", "Help."), await server.create_customer("Jo")
    await agent.create_canned_response("Hello {{ std.customer.name }}.")
    assert (await agent.preview("Hi", customer=jo.id)).shortlist().shown[0].text == "Hello Jo."


async def test_a_server_must_be_open():
    with pytest.raises(p.SaywellError, match="async with"):
        await p.Server(models={"*": "catalogue"}).create_agent("Ada", "Help.")


async def test_a_model_that_is_opened_on_first_use_is_closed_with_the_server():
    class Connected(ScriptedModel):
        async def __aenter__(self):
            steps.append("opened")

        async def __aexit__(self, *_):
            steps.append("closed")

    steps = []
    async with p.Server(models={"*": Connected(["Hi."])}, store="memory") as server:
        await ask(await server.create_agent("Ada", "Help."))
    assert steps == ["opened", "closed"]


async def test_a_replacement_agent_takes_over_only_once_it_is_whole(open_server):
    server = await open_server(ScriptedModel(lambda _: "Hi."))
    session = await (await server.create_agent("Ada", "Help.")).create_session()
    async with server.replacing_agent("Ada", "Help more.") as agent:
        await agent.create_canned_response("New.", id="new")
        assert shown(await session.send("Hi")) == []
    assert shown(await session.send("Hi")) == ["new"]


async def test_another_tasks_edit_survives_a_batch_that_fails(open_agent):
    async def failing():
        async with agent.editing():
            await asyncio.sleep(0.01)
            raise KeyError

    agent = await open_agent()
    _, policy = await asyncio.gather(failing(), agent.create_policy("Kept"), return_exceptions=True)
    assert list(agent.catalogue.rules) == [policy.id]


async def test_clearing_the_catalogue_keeps_the_agents_own_opening(open_agent):
    agent = await open_agent(ScriptedModel(["Hello."]), opening_disclosures=["I am an AI."])
    async with agent.editing(clear=True):
        pass
    assert (await ask(agent)).text == "I am an AI.\n\nHello."


async def test_start_up_does_not_load_the_embedder(open_server):
    class Unloadable(WordEmbedder):
        identity = property(lambda self: pytest.fail("It was loaded."))

    assert (await open_server(models={"embedding.*": Unloadable()})).agents == []


async def test_metadata_changed_at_once_through_two_objects_is_merged(open_agent):
    session = await (await open_agent()).create_session(metadata={"kept": None, "old": 1, "tier": "a"})
    twin = copy(session)
    await asyncio.gather(session.update(metadata={"old": None, "x": 0}), twin.update(metadata={"tier": "b"}))
    await session.update(title="Parcel")
    assert session.info.metadata == {"kept": None, "tier": "b", "x": 0}


async def test_a_variable_gives_back_what_was_set_for_that_customer(open_server):
    server = await open_server()
    plan = await (await server.create_agent("Ada", "Help.")).create_variable("plan")
    jo, sam = await server.create_customer("Jo"), await server.create_customer("Sam")
    await plan.set_value(jo, "gold")
    assert (await plan.get_value(jo), await plan.get_value(sam)) == ("gold", None)


def test_a_retention_of_nothing_is_refused():
    with pytest.raises(p.ConfigurationError, match="would delete every session"):
        p.Server(retention=timedelta(0))
