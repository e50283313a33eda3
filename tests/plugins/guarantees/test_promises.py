import re
from datetime import datetime

import pytest

import saywell as p
from saywell.testing import ScriptedModel, Step, call, match, say
from tests.support.agents import ask, on_words, recording_tool, routes, shown, streamed

NOTICE = "Calls are recorded. Terms apply."


@pytest.fixture(params=["whole", "streamed"])
def deliver(request):
    async def deliver(agent, text="Hello", session=None):
        session = session or await agent.create_session()
        if request.param == "whole":
            return await session.send(text)
        pieces, reply = await streamed(session, text)
        assert "".join(pieces) == reply.text
        return reply

    return deliver


@pytest.mark.parametrize("effort", p.Effort)
async def test_exact_texts_go_where_the_writer_puts_them_byte_for_byte_and_once_each(
    open_agent, deliver, effort
):
    fee, phone = "The  fee is £5.\r\n\tNo more. ", "Ring {{ std.agent.name }} on 0808 157 0000."
    agent = await open_agent(
        ScriptedModel(["Two things. [[say:phone]] Also: [[ SAY: fee ]]Bye. [[say:phone]]"]), effort=effort
    )
    await agent.create_canned_response(fee, id="fee", exact=True)
    await agent.create_canned_response(phone, id="phone", exact=True)
    reply = await deliver(agent)
    assert (reply.text, routes(reply)) == (
        f"Two things. Ring Ada on 0808 157 0000. Also: {fee}Bye.",
        ["react"],
    )


async def test_an_exact_responses_placeholders_are_dependencies_unless_they_have_a_default(
    open_agent, deliver
):
    agent = await open_agent(ScriptedModel(["[[say:fee]]", "[[say:hi]]"]))
    await agent.create_canned_response("It is {{ fee }}.", id="fee", exact=True)
    await agent.create_canned_response("Hi {{ std.customer.name | default('there') }}.", id="hi", exact=True)
    await agent.create_canned_response("{{ std.agent.name | money('EUR') }}", id="broken", exact=True)
    reply = await deliver(agent)
    assert (reply.text, shown(reply), reply.report.fate("broken").status) == (
        "Hi there.",
        ["hi"],
        "unrenderable",
    )


@pytest.mark.parametrize(
    "draft",
    [
        "Done.",
        "",
        f"Done. {NOTICE}",
        f"{NOTICE} Done. {NOTICE}",
        "[[say:notice]] Done. [[say:notice]]",
        "Calls are recorded. Done.",
        f"x{NOTICE}",
    ],
)
@pytest.mark.parametrize("owner", ["policy", "tool", "opening"])
async def test_a_disclosure_is_in_the_reply_exactly_once(open_agent, deliver, draft, owner):
    tool = recording_tool(result=p.ToolResult("ok", disclosures=["notice"] if owner == "tool" else []))
    agent = await open_agent(ScriptedModel([Step("One moment.") + call(tool), *[draft] * 4]))
    notice = await agent.create_canned_response(NOTICE, id="notice", exact=True)
    await agent.create_policy(
        "Always", matcher=p.MATCH_ALWAYS, tools=[tool], disclosures=[notice] if owner == "policy" else []
    )
    await agent.set_opening_disclosures([notice] if owner == "opening" else [])
    reply = await deliver(agent)
    assert reply.text.count(NOTICE) == 1 and reply.text.startswith(NOTICE) == (owner == "opening")
    assert "notice" in [insertion.id for insertion in reply.report.inserted]


async def test_a_disclosure_is_delivered_at_min_effort_among_2000_rivals(open_agent, deliver):
    agent = await open_agent(ScriptedModel(["Done."], matches=[match("r")]), effort="min", server=on_words())
    rivals = [await agent.create_canned_response(f"Rival {number}.") for number in range(2000)]
    notice = await agent.create_canned_response(NOTICE)
    await agent.create_policy("Loans", id="r", canned_responses=rivals, disclosures=[notice])
    assert (await deliver(agent)).text == f"Done.\n\n{NOTICE}"


@pytest.mark.parametrize(
    ("ending", "outcome"), [(["{{ gap }}"] * 4, "gave_up"), ([p.ModelError("down")], "failed")]
)
async def test_a_turn_that_ends_badly_after_its_tool_ran_sends_the_disclosure_with_the_fallback(
    open_agent, deliver, ending, outcome
):
    tool = recording_tool(
        result=p.ToolResult("ok", canned_response_fields={"fee": "£2"}, disclosures=["fee"])
    )
    agent = await open_agent(ScriptedModel([call(tool), *ending]), fallback="Sorry.")
    await agent.create_canned_response("You were charged {{ fee }}.", id="fee")
    await agent.create_policy("Pay", tools=[tool])
    reply = await deliver(agent)
    assert (reply.outcome, reply.text) == (outcome, "Sorry.\n\nYou were charged £2.")


async def test_each_call_gets_its_own_disclosure(open_agent):
    tool = recording_tool(
        result=lambda item: p.ToolResult("ok", canned_response_fields={"fee": item}, disclosures=["fee"])
    )
    agent = await open_agent(ScriptedModel([call(tool, item="£2") + call(tool, item="£3"), "Done."]))
    await agent.create_canned_response("Charged {{ fee }}.", id="fee")
    await agent.create_policy("Pay", tools=[tool])
    assert (await ask(agent)).text == "Done.\n\nCharged £2.\n\nCharged £3."


@pytest.mark.parametrize("broken", ["gap", "expired", "mistyped_id", "We guarantee it."])
async def test_a_disclosure_that_cannot_go_out_ends_the_turn_and_the_others_still_do(
    open_agent, deliver, broken
):
    tool = recording_tool(result=p.ToolResult("ok", disclosures=[broken, NOTICE]))
    agent = await open_agent(
        ScriptedModel([call(tool), *["Done."] * 4]), fallback="Sorry.", forbidden=["guarantee"]
    )
    await agent.create_canned_response("It is {{ fee }}.", id="gap")
    await agent.create_canned_response("Old terms.", id="expired", valid_until="2001-01-01")
    await agent.create_policy("Pay", tools=[tool])
    reply = await deliver(agent)
    assert reply.outcome == "failed" and reply.text == f"Sorry.\n\n{NOTICE}"


async def test_a_disclosure_that_needs_no_verdict_goes_out_when_no_verdict_can_be_had(open_agent):
    agent = await open_agent(ScriptedModel(matches=[p.ModelError("down")]), fallback="Sorry.")
    await agent.create_policy(
        "Always", matcher=p.MATCH_ALWAYS, disclosures=[await agent.create_canned_response(NOTICE)]
    )
    await agent.create_policy("Careful", weight="high")
    assert (await ask(agent)).text == f"Sorry.\n\n{NOTICE}"


async def test_once_per_session_holds_across_compaction_and_restarts(open_server, deliver, tmp_path):
    async def start():
        server = await open_server(model, store=f"sqlite:///{tmp_path}/chats.db", **on_words())
        agent = await server.create_agent("Ada", "Help.", effort="low", opening_disclosures=["I am an AI."])
        once = await agent.create_canned_response(NOTICE, once_per_session=True)
        always = await agent.create_canned_response("Capital at risk.")
        await agent.create_policy("Always", matcher=p.MATCH_ALWAYS, disclosures=[once, always])
        return server, agent

    model = ScriptedModel(["Hi."] * 7)
    server, agent = await start()
    session = await agent.create_session()
    texts = [(await deliver(agent, "word " * 6000, session)).text for _ in range(6)]
    await server.idle()
    assert model.on("compaction")
    server, agent = await start()
    texts.append((await deliver(agent, "Hello", await server.get_session(session.id))).text)
    assert texts[0] == f"I am an AI.\n\nHi.\n\n{NOTICE}\n\nCapital at risk."
    assert all(
        text.count("Capital at risk.") == 1 and NOTICE not in text and "AI" not in text for text in texts[1:]
    )


@pytest.mark.parametrize(
    ("locale", "expected"),
    [
        ("fr", ["fr"]),
        ("FR_ca", ["fr-CA"]),
        ("fr-BE", ["fr"]),
        ("ja-JP", ["ja"]),
        ("de", ["en"]),
        (None, ["en"]),
    ],
)
async def test_a_customer_gets_their_locales_variant_or_the_declared_fallback(open_agent, locale, expected):
    agent = await open_agent(model := ScriptedModel(["Hi."], matches=[match("r")]), fallback_locale="en")
    await agent.create_canned_response("Text in en.", id="en", locale="en")
    for variant in ("fr", "fr-CA", "ja"):
        await agent.create_canned_response(f"Text in {variant}.", id=variant, locale=variant, variant_of="en")
    await agent.create_policy("Greet", id="r", canned_responses=["en"], disclosures=["en"])
    reply = await ask(agent, locale=locale)
    assert shown(reply) == expected and reply.text == f"Hi.\n\nText in {expected[0]}."
    assert set(re.findall(r"Text in ([\w-]+)", model.requests[-1].text)) == set(expected)


@pytest.mark.parametrize(
    ("day", "in_force"), [("02-28", False), ("03-01", True), ("03-31", True), ("04-01", False)]
)
async def test_dates_are_inclusive_and_in_the_agents_time_zone(open_agent, day, in_force):
    server = {"clock": lambda: datetime.fromisoformat(f"2027-{day}T00:30+09:00").astimezone()}
    agent = await open_agent(
        model := ScriptedModel(["Hi."]), message_review=True, timezone="Asia/Tokyo", server=server
    )
    await agent.create_canned_response("Spring offer.", valid_from="2027-03-01", valid_until="2027-03-31")
    await ask(agent, "Spring offer?")
    assert ["Spring offer." in request.text for request in model.requests] == [in_force] * 2


@pytest.mark.parametrize("applies", [True, False])
async def test_only_with_policy_keeps_a_response_out_of_every_prompt_otherwise(open_agent, applies):
    tool = recording_tool(result=p.ToolResult("ok", canned_responses=["offer"]))
    model = ScriptedModel(
        [call(tool), "[[say:offer]]", "No."], matches=lambda _: match("r") if applies else match()
    )
    agent = await open_agent(model, message_review=True)
    await agent.create_canned_response("Half price.", id="offer", exact=True, only_with_policy=True)
    await agent.create_policy("Leaving", id="r", canned_responses=["offer"], tools=[tool])
    assert (await ask(agent)).text == ("Half price." if applies else "No.")
    assert any("Half price." in request.text for request in model.requests) is applies


@pytest.mark.parametrize(
    "draft",
    [
        say("It is risk", "-fr", "ee."),
        "RISK\nFREE",
        "risk - free",
        "risk_free",
        "**risk**-free",
        "risk\u200b‑free",
        "risk\\-free",
        "risk\u2015\U000e0020free",
        "ｒｉｓｋ-free",
        "Fine. No worries. Ever again.",
        "Code AB-1234.",
        "It is risk-[[say:free]]",
    ],
)
async def test_forbidden_wording_is_never_delivered(open_agent, deliver, draft):
    forbidden = ["risk-free", "worries. Ever", re.compile(r"\b[A-Z]{2}-\d{4}\b")]
    agent = await open_agent(ScriptedModel([draft, "Good."]), effort="min", forbidden=forbidden)
    await agent.create_canned_response("free", id="free", exact=True)
    reply = await deliver(agent)
    assert reply.text.endswith("Good.") and not re.search(r"(?i)free|Ever|1234", reply.text)


@pytest.mark.parametrize(
    "draft",
    [
        "Due {{ eta }}.",
        "Due {eta}.",
        "Due {{ eta",
        "eta }}",
        "{% if x %}",
        "[[say:forged]]",
        "[say:forged]",
        "[[say:",
        "<note>x</note>",
        "<think>hm",
    ],
)
async def test_a_placeholder_marker_or_tag_never_reaches_the_customer(open_agent, deliver, draft):
    assert (await deliver(await open_agent(ScriptedModel([draft, "Good."])))).text == "Good."


@pytest.mark.parametrize(
    "draft",
    ['Send {"a": {"b": true}}.', "See [the terms] or <b>ask</b> <staff@example.com>", "They say: [sic]"],
)
async def test_ordinary_brackets_do(open_agent, deliver, draft):
    assert (await deliver(await open_agent(ScriptedModel([draft]), reviewers=[]))).text == draft


@pytest.mark.parametrize(
    ("draft", "expected"),
    [
        ("Well, [[say:a]] and so [[say:b]] [[say:a]]!", "A.\n\nB."),
        ("A. B.", "No match."),
        ("[[say:c]]", "No match."),
        ("", "No match."),
    ],
)
async def test_approved_only_replies_are_exact_responses_or_the_no_match_text(
    open_agent, deliver, draft, expected
):
    agent = await open_agent(model := ScriptedModel([draft]), approved_only=True, no_match="No match.")
    for id in "abc":
        await agent.create_canned_response(f"{id.upper()}.", id=id, exact=id != "c")
    assert (await deliver(agent)).text == expected
    assert "C." not in model.requests[0].text


async def test_the_catalogue_provider_picks_only_what_no_policy_governs_and_gives_no_verdicts(
    open_agent, deliver
):
    agent = await open_agent("catalogue", message_review=True, effort="low")
    await agent.create_canned_response("We open at nine.", exact=True, signals=["when do you open"])
    governed = await agent.create_canned_response("Refund approved.", exact=True, signals=["I want a refund"])
    await agent.create_policy(
        "Refunds need a manager", canned_responses=[governed], trigger_message_review=True
    )
    replies = [await deliver(agent, text) for text in ("When are you open?", "I want a refund")]
    assert [reply.text for reply in replies] == ["We open at nine.", agent.profile.no_match]
    assert routes(replies[0]) == ["react"] and replies[1].report.fate(governed.id).status == "governed"
    with pytest.raises(p.ConfigurationError, match="give the rule a matcher"):
        await agent.create_policy("On loans", disclosures=[governed])


@pytest.mark.parametrize(
    ("disabled", "options"),
    [("guarantees", {}), ("forbidden", {"forbidden": ["x"]}), ("approved_only", {"approved_only": True})],
)
async def test_a_promise_whose_check_is_disabled_is_refused(open_agent, disabled, options):
    with pytest.raises(p.ConfigurationError, match="disabled"):
        await open_agent(server={"disable": [disabled]}, **options)


async def test_a_disclosure_inside_the_writers_own_sentence_is_never_cut_out(open_agent, deliver):
    agent = await open_agent(
        ScriptedModel(lambda _: "No, I am an AI. Want a person?"), opening_disclosures=["I am an AI."]
    )
    session = await agent.create_session()
    assert [(await deliver(agent, "Are you human?", session)).text for _ in range(2)] == [
        "No, I am an AI. Want a person?"
    ] * 2


async def test_a_disclosure_with_forbidden_wording_is_refused_when_it_is_declared(open_agent):
    with pytest.raises(p.ConfigurationError, match="holds the forbidden 'guaranteed'"):
        await open_agent(forbidden=["guaranteed"], opening_disclosures=["Returns are not guaranteed."])


async def test_an_approved_only_turn_does_not_end_on_its_preamble(open_agent):
    tool = recording_tool()
    agent = await open_agent(ScriptedModel([Step("[[say:wait]]") + call(tool), "NONE"]), approved_only=True)
    await agent.create_canned_response("Let me check.", id="wait", exact=True)
    await agent.create_policy("Look", tools=[tool])
    assert (await ask(agent)).messages == ("Let me check.", agent.profile.no_match)
