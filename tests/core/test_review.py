import asyncio

import pytest

import saywell as p
from saywell.records import PASS
from saywell.testing import ScriptedModel, Step, call, match, reject
from tests.support.agents import ask, plugin, ran, recording_tool, routes, streamed


class Moderator:
    def __init__(self, delay=0):
        self.texts, self.delay = [], delay

    async def moderate(self, text):
        self.texts.append(text)
        await asyncio.sleep(self.delay)
        return ["harassment"] if "vile" in text else []


class Judge:
    role = "judge"

    def __init__(self, answer):
        self.answer, self.cases = answer, []

    async def review(self, case, models):
        self.cases.append(case)
        if isinstance(self.answer, Exception):
            raise self.answer
        return self.answer


async def test_one_call_sees_everything_however_many_policies_there_are(open_agent):
    async def retriever():
        return p.RetrieverResult({"leaflet": "Returns are free"})

    tool = recording_tool(result={"state": "in transit"})
    agent = await open_agent(
        model := ScriptedModel(["Earlier reply.", call(tool), "The draft."]), message_review=True
    )
    for number in range(10):
        await agent.create_policy(f"Policy number {number}.", tools=[tool])
    await agent.attach_retriever(retriever)
    session = await agent.create_session()
    await session.send("Earlier question")
    assert routes(await session.send("Where is it?")) == ["react", "react", "review.message"]
    seen = [
        "Help with deliveries.",
        "Earlier question",
        "Earlier reply.",
        "Where is it?",
        "in transit",
        "Returns are free",
    ]
    for part in [*seen, "<draft>The draft.</draft>", *(f"Policy number {number}." for number in range(10))]:
        assert part in model.requests[-1].text


async def test_the_reviewer_is_told_the_five_kinds_and_not_to_quibble(open_agent):
    await ask(await open_agent(model := ScriptedModel(["Hi."]), message_review=True))
    review = model.requests[-1]
    violation = review.answer_format.schema["properties"]["violations"]["items"]
    kinds = ["policy", "action", "fact", "context", "style"]
    assert review.answer_format.schema["required"] == ["violations", "corrected_reasoning"]
    assert (violation["required"], violation["properties"]["kind"]["enum"]) == (
        ["kind", "rule", "quote"],
        kinds,
    )
    assert all(f"- {kind}: " in review.system for kind in kinds)
    assert "Any workable, compliant reply passes" in review.system and "quibble" in review.system


@pytest.mark.parametrize(
    ("effort", "applies", "reviewed"), [("low", True, True), ("low", False, False), ("min", True, False)]
)
async def test_a_matched_rule_asks_for_review_but_never_at_min(open_agent, effort, applies, reviewed):
    agent = await open_agent(
        ScriptedModel(["Hi."], matches=[match("r") if applies else match()]), effort=effort
    )
    await agent.create_policy("Careful", id="r", trigger_message_review=True)
    assert ("review.message" in routes(await ask(agent))) is reviewed


@pytest.mark.parametrize(
    "verdict",
    [
        '```json\n{"violations": [], "corrected_reasoning": ""}\n```',
        'Here it is:\n```\n{"violations": [],}\n```',
        '{"violations": [], "corrected_reasoning": null}',
    ],
)
async def test_a_sloppy_pass_is_read_without_another_call(open_agent, verdict):
    reply = await ask(await open_agent(ScriptedModel(["Hi."], reviews=[verdict]), message_review=True))
    assert (reply.text, routes(reply)) == ("Hi.", ["react", "review.message"])


@pytest.mark.parametrize(
    "verdict",
    [
        "",
        "{}",
        "[]",
        "null",
        "Looks fine to me.",
        '{"violations": [',
        '{"violations": []',
        '{"violations": null}',
        '{"violations": ""}',
        '{"violations": {}}',
        '{"violations": [], "passed": false}',
        '{"violations": [{"kind": "rude"}]}',
        '{"violations": [{"kind": "fact", "rule": "", "quote": ""}], "violations": []}',
        'It is wrong, so not {"violations": []}',
        "[" * 5000,
        p.UnusableAnswerError("cut off"),
    ],
    ids=lambda verdict: repr(verdict)[:40],
)
async def test_an_unreadable_verdict_is_never_a_pass(open_agent, verdict):
    agent = await open_agent(ScriptedModel(lambda _: "Hi.", reviews=lambda _: verdict), message_review=True)
    reply = await ask(agent)
    assert (reply.outcome, reply.text) == ("gave_up", agent.profile.fallback)
    assert "no usable verdict" in reply.error


async def test_rejected_text_reaches_nobody_and_the_tool_is_not_run_again(open_agent):
    tool = recording_tool()
    script = [call(tool, item="A"), "Rejected one. Rejected two.", call(tool, item="A"), "Good.", "Next."]
    model = ScriptedModel(script, reviews=[reject("Say it is only estimated.", rule="r", quote="one")])
    agent = await open_agent(model, message_review=True)
    await agent.create_policy("Dates are estimates", tools=[tool], id="r")
    session = await agent.create_session()
    pieces, reply = await streamed(session)
    await session.send("Thanks")
    retry, next_turn = model.on("react")[2], model.on("react")[-1]
    assert (pieces, reply.report.retries, ran(tool)) == (["Good."], 1, ["A"])
    assert "Say it is only estimated." in retry.text and "breaks the rule: Dates are estimates" in retry.text
    assert "Rejected" not in retry.text + next_turn.text + repr(await session.events())
    assert "only estimated" not in next_turn.text


@pytest.mark.parametrize(
    ("options", "consequential", "reviewed"),
    [
        ({}, False, False),
        ({"tool_review": True}, False, True),
        ({}, True, True),
        ({"effort": "min"}, True, True),
        ({"reviewers": ["grounding"]}, True, True),
    ],
)
async def test_calls_are_reviewed_before_they_run(open_agent, options, consequential, reviewed):
    tool = recording_tool(consequential=consequential)
    model = ScriptedModel([call(tool, item="A"), "Shall I?"], tool_reviews=[reject("Ask first.")])
    agent = await open_agent(model, **options)
    await agent.create_policy("Ask before acting", tools=[tool])
    assert ((await ask(agent)).text, ran(tool)) == ("Shall I?", [] if reviewed else ["A"])
    assert not reviewed or '<tool_call>look_up {"item":"A"}' in model.on("review.tools")[0].text


async def test_a_rule_can_trigger_tool_review(open_agent):
    tool = recording_tool()
    agent = await open_agent(ScriptedModel([call(tool), "Hi."], matches=[match("r")]))
    await agent.create_policy("Careful", id="r", tools=[tool], trigger_tool_review=True)
    assert "review.tools" in routes(await ask(agent))


async def test_all_checks_draw_on_one_budget(open_agent):
    tool = recording_tool(consequential=True)
    model = ScriptedModel(
        ["Rejected.", call(tool), "Something vile.", "{{ gap }}", "Never asked for."],
        reviews=[reject("No.")],
        tool_reviews=[reject("No.")],
    )
    server = {"models": {"moderation.agent": Moderator()}}
    agent = await open_agent(model, message_review=True, fallback="Please ring us.", server=server)
    await agent.create_policy("Act", tools=[tool])
    session = await agent.create_session()
    reply = await session.send("Hi")
    assert (reply.outcome, reply.text, len(model.on("react")), ran(tool)) == (
        "gave_up",
        "Please ring us.",
        4,
        [],
    )
    assert [draft.passed for draft in reply.report.drafts] == [False] * 4
    assert (await session.events())[-1].status == "ready"


async def test_outbound_moderation_holds_the_draft_whole(open_agent):
    server = {"models": {"moderation.*": (moderator := Moderator())}}
    agent = await open_agent(
        ScriptedModel(["Fine. Then vile. More.", "Fine. Good."]), effort="min", server=server
    )
    assert (await streamed(await agent.create_session()))[0] == ["Fine. Good."]
    assert moderator.texts == ["Hello", "Fine. Then vile. More.", "Fine. Good."]


async def test_a_flagged_message_reaches_no_model_and_no_tool_runs_while_it_is_checked(open_agent):
    tool = recording_tool()
    server = {"models": {"moderation.customer": Moderator(delay=0.05)}}
    agent = await open_agent(
        model := ScriptedModel([call(tool), "I can't help with that.", "Hello."]), server=server
    )
    await agent.create_policy("Refund at once", tools=[tool], weight="high")
    session = await agent.create_session()
    assert (await session.send("Something vile")).text == "I can't help with that."
    await session.send("Sorry")
    assert ran(tool) == []
    assert not any("vile" in request.text for request in model.requests)
    assert "harassment" in model.requests[-1].text and model.requests[-1].tools


async def test_a_message_that_moderation_failed_on_is_moderated_before_a_later_turn_shows_it(open_agent):
    class Flaky(Moderator):
        async def moderate(self, text):
            categories = await super().moderate(text)
            if len(self.texts) == 1:
                raise p.ModelError("down")
            return categories

    agent = await open_agent(
        model := ScriptedModel(["Hi."]), server={"models": {"moderation.customer": Flaky()}}
    )
    session = await agent.create_session()
    assert [(await session.send(text)).outcome for text in ("Something vile", "Hello?")] == [
        "failed",
        "delivered",
    ]
    assert "vile" not in model.requests[0].text


@pytest.mark.parametrize("script", ["replies", "reviews"])
@pytest.mark.parametrize(
    "error", [p.ModelError("the provider is down"), RuntimeError("the provider is down")]
)
async def test_an_outage_ends_in_the_fallback_and_the_session_goes_on(open_agent, script, error):
    scripts = {"replies": ["Unreviewed.", "Back."], "reviews": []} | {
        script: [error, "Back."][: 1 + (script == "replies")]
    }
    agent = await open_agent(ScriptedModel(**scripts), message_review=True)
    session = await agent.create_session()
    reply = await session.send("Hi")
    assert (reply.outcome, reply.text) == ("failed", agent.profile.fallback)
    assert "the provider is down" in reply.error and "is down" not in repr(await session.events())
    assert (await session.send("Hi")).text == "Back."


@pytest.mark.parametrize(
    ("answer", "text", "mode"),
    [
        (None, "Fallback.", "agent"),
        ("Ring us instead.", "Ring us instead.", "agent"),
        ("We guarantee it.", "Fallback.", "agent"),
        (p.HandOff(), "Fallback.", "staff"),
        (p.HandOff("A colleague will join."), "A colleague will join.", "staff"),
        (RuntimeError(), "Fallback.", "agent"),
    ],
)
async def test_the_application_can_take_over_when_the_agent_gives_up(open_server, answer, text, mode):
    async def on_giving_up(giving_up):
        told.append((giving_up.outcome, giving_up.context.text))
        if isinstance(answer, Exception):
            raise answer
        return answer

    told = []
    server = await open_server(ScriptedModel(lambda _: ""))
    agent = await server.create_agent(
        "Ada", "Help.", fallback="Fallback.", forbidden=["guarantee"], on_giving_up=on_giving_up
    )
    session = await agent.create_session()
    reply = await session.send("Hi")
    assert (reply.outcome, reply.text, told) == ("gave_up", text, [("gave_up", "Hi")])
    assert (await server.get_session(session.id)).info.mode == mode


async def test_words_before_a_tool_call_are_a_message_like_any_other(open_agent):
    tool = recording_tool()
    script = [Step("Refunded!") + call(tool, item="A"), Step("Let me check.") + call(tool, item="B"), "Done."]
    agent = await open_agent(
        model := ScriptedModel(script, reviews=[reject("Not yet.")]), message_review=True
    )
    await agent.create_canned_response("One moment.")
    await agent.create_policy("Look", tools=[tool])
    session = await agent.create_session()
    pieces, reply = await streamed(session)
    assert (reply.messages, "".join(pieces), ran(tool)) == (("Let me check.", "Done."), reply.text, ["B"])
    assert "<example>One moment." in model.on("review.message")[0].text
    kinds = [event.kind for event in await session.events()]
    assert kinds == ["message", "message", "tool_started", "tool_finished", "message", "status"]


@pytest.mark.parametrize("answer", [RuntimeError("broken"), None, True, asyncio.CancelledError])
async def test_a_reviewer_that_fails_never_lets_a_draft_through(open_agent, answer):
    class Cancelled(Judge):
        async def review(self, case, models):
            raise asyncio.CancelledError

    judge = Cancelled(None) if answer is asyncio.CancelledError else Judge(answer)
    server = {"plugins": [plugin("reviewers", "mine", judge)]}
    agent = await open_agent(ScriptedModel(["Hi."]), message_review=True, reviewers=["mine"], server=server)
    reply = await ask(agent)
    assert (reply.outcome, reply.text) == ("failed", agent.profile.fallback)


async def test_reviewers_are_heard_in_order_until_one_objects(open_agent):
    judges = {"yes": Judge(PASS), "no": Judge(reject("No.")), "late": Judge(PASS)}
    server = {"plugins": [plugin("reviewers", name, judges[name]) for name in sorted(judges)]}
    agent = await open_agent(
        ScriptedModel(lambda _: "Hi."), message_review=True, reviewers=list(judges), server=server
    )
    reply = await ask(agent)
    assert (reply.outcome, reply.report.drafts[0].reviewers, judges["late"].cases) == (
        "gave_up",
        ("yes", "no"),
        [],
    )
