import asyncio

import pytest

import saywell as p
from saywell.records import Discovery
from saywell.testing import ScriptedModel, Step, call, match, reject
from tests.support.agents import ask, matched, on_words, plugin, ran, recording_tool, routes, streamed


async def fill(agent, count=40):
    """Makes the catalogue too large to be shown whole."""
    for number in range(count):
        await agent.create_policy(f"Concerning topic{number} say phrase{number}.", id=f"r{number}")


def rules_in(request):
    return {number for number in range(100) if f"say phrase{number}." in request.text}


async def never(context):
    return False


async def test_a_small_catalogue_is_shown_whole_and_needs_no_verdict(open_agent):
    agent = await open_agent(model := ScriptedModel(["Hi."]))
    await fill(agent, 15)
    assert routes(await ask(agent)) == ["react"]
    assert rules_in(model.requests[0]) == set(range(15))


async def test_a_long_shot_stays_in_view_only_if_it_matched_or_its_tool_was_called(open_agent):
    class FourThenNone:
        async def discover(self, context, rules):
            found = ("r0", "r1", "r2", "r3") if context.text == "first" else ()
            return Discovery(found, long_shots=found[1:])

        async def judge(self, case, models):
            return frozenset({"r2"} if case.context.text == "first" else ())

    server = {"plugins": [plugin("rule_matchers", "four", FourThenNone())], "rule_matcher": "four"}
    model = ScriptedModel([call("tool3"), "Hi.", "Hi."])
    agent = await open_agent(model, server=on_words() | server)
    response = await agent.create_canned_response("Hello.")
    for number in range(30):
        await agent.create_policy(
            f"Just say phrase{number}.",
            id=f"r{number}",
            tools=[recording_tool(f"tool{number}")],
            canned_responses=[response],
        )
    session = await agent.create_session()
    await session.send("first")
    await session.send("second")
    assert rules_in(model.requests[0]) == {0, 1, 2, 3}
    assert rules_in(model.requests[-1]) == {0, 2, 3}


async def test_what_stays_in_view_is_decided_over_all_of_a_turns_steps(open_agent):
    class Fickle:
        async def discover(self, context, rules):
            if context.text != "first":
                return Discovery()
            if context.tool_results:
                return Discovery(("r0", "r2"), long_shots=("r0", "r2"))
            return Discovery(("r0", "r1", "r2"), long_shots=("r1", "r2"))

        async def judge(self, case, models):
            return frozenset({"r2"} if case.context.text == "first" and not case.context.tool_results else ())

    server = {"plugins": [plugin("rule_matchers", "fickle", Fickle())], "rule_matcher": "fickle"}
    model = ScriptedModel([call("look_up"), "Hi.", "Hi."])
    agent = await open_agent(model, server=on_words() | server)
    response = await agent.create_canned_response("Hello.")
    await agent.create_policy("Look things up.", tools=[recording_tool()])
    for number in range(30):
        await agent.create_policy(f"Just say phrase{number}.", id=f"r{number}", canned_responses=[response])
    session = await agent.create_session()
    await session.send("first")
    await session.send("second")
    assert rules_in(model.requests[-1]) == {0, 2}


async def test_a_review_from_outside_sees_every_rule_that_is_always_judged(open_agent):
    agent = await open_agent(model := ScriptedModel(), server=on_words())
    for number in range(80):
        await agent.create_policy(f"Just say phrase{number}.", trigger_message_review=True)
    await agent.review("Hello.")
    assert rules_in(model.requests[0]) == set(range(80))


async def test_discovery_finds_rules_and_keeps_them_for_the_session(open_agent):
    agent = await open_agent(model := ScriptedModel(["Hi."] * 3), server=on_words())
    await fill(agent)
    session = await agent.create_session()
    await session.send("topic7")
    await session.send("topic31")
    await ask(agent, "topic31")
    first, second, other_session = map(rules_in, model.requests)
    assert 7 in first and 31 not in first and len(first) < 8
    assert second >= first | {31}
    assert 31 in other_session and 7 not in other_session


async def test_a_rules_signals_help_discovery(open_agent):
    agent = await open_agent(model := ScriptedModel(["Hi."]), server=on_words())
    await fill(agent)
    await agent.create_policy("Then say phrase99.", signals=["my gran has died"])
    await ask(agent, "my gran has died")
    assert 99 in rules_in(model.requests[0])


async def test_one_call_judges_just_the_candidates_whose_match_has_an_effect(open_agent):
    agent = await open_agent(model := ScriptedModel(["Hi."], matches=[match("a")]))
    response = await agent.create_canned_response("Hello.")
    await agent.create_policy("With a response", id="a", canned_responses=[response])
    await agent.create_policy("With a trigger", id="b", trigger_tool_review=True)
    await agent.create_policy("With only a tool", tools=[recording_tool()])
    await agent.create_policy("With a matcher", matcher=never, canned_responses=[response])
    assert matched(await ask(agent)) == {"a"}
    (verdict,) = model.on("matching.rank")
    assert [words in verdict.text for words in ("a response", "a trigger", "only a tool", "a matcher")] == [
        True,
        True,
        False,
        False,
    ]


@pytest.mark.parametrize("applies", [True, False])
async def test_a_matcher_decides_in_code_whether_a_rule_and_its_tools_are_seen(open_agent, applies):
    async def is_vip(context):
        return context.text == "vip"

    agent = await open_agent(model := ScriptedModel(["Hi."]))
    await agent.create_policy("Offer a discount", matcher=is_vip, tools=[recording_tool()], id="vip")
    reply = await ask(agent, "vip" if applies else "other")
    (request,) = model.requests
    assert ["Offer a discount" in request.text, bool(request.tools), "vip" in matched(reply)] == [applies] * 3


@pytest.mark.parametrize(
    "option",
    [
        {"weight": p.Weight.HIGH},
        {"trigger_effort": "high"},
        {"trigger_message_review": True},
        {"disclosures": ["notice"]},
    ],
)
async def test_some_rules_are_judged_whatever_discovery_says(open_agent, option):
    agent = await open_agent(model := ScriptedModel(["Hi."], matches=[match("far")]), server=on_words())
    await agent.create_canned_response("A notice.", id="notice")
    await fill(agent)
    await agent.create_policy("Unrelated words entirely", id="far", **option)
    await agent.create_policy("Other unrelated words", canned_responses=["notice"])
    assert matched(await ask(agent, "Concerning topic3 say")) == {"far"}
    assert "Other unrelated" not in model.on("matching.rank")[0].text
    assert "Unrelated words entirely" in model.on("react")[0].text


@pytest.mark.parametrize(
    ("effort", "expected"), [("min", {"critical"}), ("low", {"critical"}), ("medium", {"critical", "plain"})]
)
async def test_rules_are_matched_again_after_tools(open_agent, effort, expected):
    def verdict(request):
        found = [id for id in ("critical", "plain") if f"{id}:" in request.text]
        return match(*found) if "refunded" in request.text else match()

    tool = recording_tool(result={"state": "refunded"})
    agent = await open_agent(ScriptedModel([call(tool), "Done."], matches=verdict), effort=effort)
    notice = await agent.create_canned_response("Refunds take a while.")
    await agent.create_policy("When a tool confirms it", id="critical", disclosures=[notice], tools=[tool])
    await agent.create_policy("When a tool agrees", id="plain", canned_responses=[notice])
    reply = await ask(agent)
    assert (matched(reply), reply.text) == (expected, "Done.\n\nRefunds take a while.")


async def test_a_rule_about_what_a_tool_returned_is_discovered(open_agent):
    tool = recording_tool(result={"account_status": "frozen"})
    agent = await open_agent(model := ScriptedModel([call(tool), "Hi."]))
    await fill(agent, 25)
    await agent.create_policy("When the account status is frozen, say phrase99.")
    await agent.create_policy("Look things up", tools=[tool])
    await ask(agent, "Concerning topic3 say phrase")
    assert [99 in rules_in(request) for request in model.on("react")] == [False, True]


@pytest.mark.parametrize("bad", [p.ModelError("down"), "", '{"matched": ["a"', {"matched": ["invented"]}])
async def test_without_a_needed_verdict_the_turn_fails_and_no_further_tool_runs(open_agent, bad):
    tool = recording_tool()
    model = ScriptedModel(
        lambda request: call(tool, item=str(len(request.messages))), matches=[match(), bad, bad]
    )
    agent = await open_agent(model)
    await agent.create_policy("Careful", weight="high", tools=[tool])
    reply = await ask(agent)
    assert (reply.outcome, reply.text, ran(tool)) == ("failed", agent.profile.fallback, ["1"])


async def test_a_matcher_that_raises_fails_the_turn(open_agent):
    async def broken(context):
        raise KeyError("tier")

    agent = await open_agent(model := ScriptedModel(["Hi."]))
    await agent.create_policy("Careful", matcher=broken, id="careful")
    reply = await ask(agent)
    assert (reply.outcome, model.requests) == ("failed", [])
    assert "'careful' raised KeyError" in reply.error


async def test_a_tool_is_offered_only_with_its_rule_and_stays_while_the_rule_does(open_agent):
    agent = await open_agent(model := ScriptedModel([call("tool20"), "No.", "Hi."]), server=on_words())
    tools = [recording_tool(f"tool{number}") for number in range(30)]
    for number, tool in enumerate(tools):
        await agent.create_policy(f"Concerning topic{number} say phrase{number}.", tools=[tool])
    session = await agent.create_session()
    await session.send("topic7")
    await session.send("topic7")
    for request in model.requests:
        assert {tool.name for tool in request.tools} == {f"tool{number}" for number in rules_in(request)}
        assert request.tools == model.requests[0].tools
    assert ran(tools[20]) == []


async def test_an_observation_triggers_but_instructs_nothing(open_agent):
    agent = await open_agent(model := ScriptedModel(["Hi."], matches=[match("upset")]))
    await agent.create_observation("The customer is upset", id="upset", trigger_message_review=True)
    assert routes(await ask(agent)) == ["matching.rank", "react", "review.message"]
    assert ["is upset" in request.text for request in model.requests] == [True, False, False]


@pytest.mark.parametrize(
    ("relations", "verdict", "expected", "hidden"),
    [
        (["a prioritize_over b"], "ab", "a", "b"),
        (["a prioritize_over b"], "b", "b", ""),
        (["a depend_on b"], "a", "", "a"),
        (["a depend_on b"], "ab", "ab", ""),
        (["a entail b", "b entail c"], "a", "abc", ""),
        (["a entail b", "b entail a"], "b", "ab", ""),
        (["a prioritize_over b", "b entail c"], "ab", "a", "b"),
        (["a prioritize_over b", "c depend_on b"], "abc", "a", "bc"),
        (["a prioritize_over b", "a depend_on c"], "ab", "b", "a"),
        (["a prioritize_over b", "a depend_on b"], "ab", "a", "b"),
    ],
)
async def test_relations(open_agent, relations, verdict, expected, hidden):
    agent = await open_agent(model := ScriptedModel(["Hi."], matches=[match(*verdict)]))
    rules = {id: await agent.create_policy(f"Rule {id}.", id=id, trigger_tool_review=True) for id in "abc"}
    for first, relation, second in map(str.split, relations):
        await getattr(rules[first], relation)(rules[second])
    assert matched(await ask(agent)) == set(expected)
    assert {id for id in "abc" if f"Rule {id}." not in model.on("react")[0].text} == set(hidden)


async def test_an_undiscovered_rule_that_outranks_one_in_view_is_judged(open_agent):
    agent = await open_agent(model := ScriptedModel(["Hi."], matches=[match("far")]), server=on_words())
    await fill(agent)
    await (await agent.create_policy("Unrelated words entirely", id="far")).prioritize_over("r3")
    reply = await ask(agent, "Concerning topic3 say")
    assert 3 not in rules_in(model.on("react")[0])
    fates = {fate.id: fate.reason for fate in reply.report.rule_fates()}
    assert (fates["r3"], fates["far"], len(fates)) == ("outranked", "model", 41)


async def test_a_circle_of_priorities_is_refused(open_agent):
    agent = await open_agent()
    a, b = await agent.create_policy("A"), await agent.create_policy("B")
    await a.prioritize_over(b)
    with pytest.raises(p.ConfigurationError, match="outrank itself"):
        await b.prioritize_over(a)


async def test_effort_is_the_highest_trigger_and_does_not_carry_over(open_agent):
    model = ScriptedModel(["Hi."] * 2, matches=[match("high", "max", "min"), match("min")])
    agent = await open_agent(model, effort="low", message_review=True)
    for level in ("high", "max", "min"):
        await agent.create_observation(level, id=level, trigger_effort=level)
    session = await agent.create_session()
    assert [(await session.send("Hi")).report.effort.name for _ in range(2)] == ["MAX", "LOW"]
    assert [request.effort.name for request in model.requests] == ["LOW", "MAX", "MAX", "LOW", "LOW", "LOW"]


@pytest.mark.parametrize(("effort", "retries"), list(zip(p.Effort, (1, 2, 3, 5, 10), strict=True)))
async def test_effort_sets_the_retries(open_agent, effort, retries):
    agent = await open_agent(model := ScriptedModel(lambda _: "{{ gap }}"), effort=effort)
    assert ((await ask(agent)).outcome, len(model.requests)) == ("gave_up", retries + 1)


async def test_requested_reviews_do_not_run_at_min_and_the_author_is_warned(open_agent):
    tool = recording_tool()
    with pytest.warns(p.SaywellWarning, match="MIN"):
        agent = await open_agent(
            ScriptedModel([call(tool), "Hi."]), effort="min", message_review=True, tool_review=True
        )
    await agent.create_policy("Look", tools=[tool])
    assert routes(await ask(agent)) == ["react", "react"]


class InARow:
    """Counts the model calls that had to wait for one another. Calls made side by side count once."""

    def __init__(self, model):
        self.model, self.depth = model, 0

    async def generate(self, request, on_text=None):
        depth = self.depth + 1
        completion = await self.model.generate(request, on_text)
        self.depth = max(self.depth, depth)
        return completion


@pytest.mark.parametrize("review", [False, True])
@pytest.mark.parametrize("guess_is_right", [True, False])
@pytest.mark.parametrize(("kind", "expected"), [("plain", 1), ("tool", 2), ("consequential", 3)])
async def test_model_calls_in_a_row(open_agent, kind, expected, guess_is_right, review):
    def write(request):
        return "Done." if kind == "plain" or "<tool_result>{" in request.text else call(tool)

    tool = recording_tool(consequential=kind == "consequential")
    model = InARow(
        ScriptedModel(write, matches=lambda _: match("refunds" if guess_is_right else "parcels"), delay=0.3)
    )
    agent = await open_agent(model, message_review=review)
    for topic in ("refunds", "parcels"):
        responses = [await agent.create_canned_response(f"On {topic}, point {n}.") for n in "abcdefghij"]
        await agent.create_policy(
            f"When the customer asks about {topic}", id=topic, canned_responses=responses, tools=[tool]
        )
    await agent.prepare()
    reply = await ask(agent, "I am asking about refunds")
    assert reply.report.early_starts[0] is guess_is_right
    assert (reply.text, model.depth) == ("Done.", expected + (not guess_is_right) + review)


@pytest.mark.parametrize("stream", [False, True])
async def test_nothing_of_a_wrong_guess_is_sent_or_run(open_agent, stream):
    async def slow_verdict(request):
        await asyncio.sleep(0.05)
        return match("upset")

    def write(request):
        return "Calm." if request.effort is p.Effort.HIGH else Step("Guess one. Guess two. ") + call(tool)

    tool = recording_tool()
    agent = await open_agent(model := ScriptedModel(write, matches=slow_verdict))
    await agent.create_observation("Fury", id="upset", trigger_effort="high")
    await agent.create_policy("Look", tools=[tool])
    session = await agent.create_session()
    reply = (await streamed(session))[1] if stream else await session.send("Hello")
    assert (reply.text, ran(tool), len(model.on("react"))) == ("Calm.", [], 2)
    assert "Guess" not in repr(await session.events())
    assert [c.status for c in reply.report.calls if c.route == "react"] == ["discarded", "completed"]


async def test_a_kept_guess_is_still_held_for_a_review_that_the_verdict_triggers(open_agent):
    drafts = iter(["Bad one. Bad two. Bad three.", "Good."])
    model = ScriptedModel(lambda _: next(drafts), matches=[match("upset")], reviews=[reject("No.")])
    agent = await open_agent(model)
    await agent.create_observation("Fury", id="upset", trigger_message_review=True)
    pieces, reply = await streamed(await agent.create_session())
    assert (pieces, reply.report.early_starts) == (["Good."], [True])


async def test_no_provider_runs_on_a_guess(open_agent):
    async def provider():
        runs.append(1)

    runs = []
    agent = await open_agent(ScriptedModel(lambda _: "Hi."))
    await agent.create_policy("When the customer asks about refunds", canned_response_field_provider=provider)
    assert ((await ask(agent, "I am asking about refunds")).text, runs) == ("Hi.", [])
