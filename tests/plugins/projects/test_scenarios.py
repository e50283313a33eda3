"""`saywell test`."""

import asyncio
import json
import os
from importlib.resources import files
from pathlib import Path
from textwrap import dedent
from xml.etree import ElementTree

import pytest

from saywell.testing import ScriptedModel
from saywell.testing.scripted import call, match
from saywell_plugins.projects import open_project
from tests.support import authoring
from tests.support.authoring import append, on, replace, saywell
from tests.support.wire import Answer, Call, Wire

shop, wire_key = authoring.shop, authoring.wire_key

TRACKING = """
    - name: tracking
      mocks:
        find_order:
          - {when: {number: 8}, failed: true}
          - {when: {number: 7}, data: {due: Friday}, fields: {eta: on Friday}}
      turns:
        - customer: where is order 7
          expect:
            rules: [track]
            not_rules: [credit]
            tools: [{name: find_order, arguments: {number: 7}}]
            writer: [on-its-way]
            inserted: [delivery]
            says: [DUE ON friday, {pattern: 'free\\.$'}]
            never_says: [Monday]
"""


def clerk(request):
    """Looks the order up, and passes on what it is told."""
    if request.schema:
        return {"matched": ["track"]} if "matched" in request.schema["properties"] else {"violations": []}
    if not request.tool_outputs:
        return Answer(calls=[Call("find_order", {"number": "7"})])
    day = "Friday" if "Friday" in request.tool_outputs[-1] else "Monday"
    return f"It's due on {day}. [[say:delivery]]"


def run(shop, scenarios, *options):
    (shop / "scenarios.yaml").write_text(dedent(scenarios), encoding="utf-8")
    return saywell("test", shop, *options)


def test_the_starter_passes_with_no_model_and_its_conversation_waits_for_one():
    starter = files("saywell_plugins") / "commands/starters/agent"
    done = saywell("test", starter)
    assert done.exit_code == 0 and "3 passed, 0 failed, 0 not run" in done.stdout
    assert saywell("test", starter, "-f", starter / "conversations.yaml").exit_code == 3


def test_the_selection_scenarios_of_the_demo_pass_with_no_model():
    done = saywell("test", files("saywell_plugins") / "projects/demo", "--json")
    results = json.loads(done.stdout)["scenarios"]
    assert [result["status"] for result in results[:3]] == ["passed"] * 3
    assert {result["status"] for result in results[3:]} == {"not run"}
    assert done.exit_code == 3


def test_a_failure_says_where_and_what_to_change(shop):
    scenarios = """
        - name: good
          turns: [{customer: postage free, agent: It is., expect: {first: delivery, reviewer: [delivery]}}]
        - name: bad
          turns:
            - customer: can I send it back
              expect: {first: delivery, writer: [on-its-way], not_writer: [returns]}
        - name: misspelt
          turns: [{customer: hi, expect: {not_writer: [retruns]}}]
    """
    done = run(shop, scenarios)
    assert done.exit_code == 1
    for words in (
        "scenarios.yaml, line 6: can I send it back",
        "not shown on-its-way: It needs eta",
        "The writer was shown returns.",
        "First came returns, not delivery",
        "did you mean 'returns'",
        "Exact responses that no passing scenario covers: returns.",
        "Disclosures that no passing scenario covers: credit-terms.",
        "1 passed, 2 failed, 0 not run.",
    ):
        assert words in done.stdout
    assert saywell("test", shop, "-k", "GOOD").exit_code == 0
    assert saywell("test", shop, "-k", "nothing").exit_code == 1


def test_a_conversation_runs_on_mocks_and_touches_nothing_real(shop):
    with Wire(clerk) as wire:
        done = run(shop, TRACKING, *on(wire), "--repeats", "3")
    assert done.exit_code == 0 and "3 of 3 runs passed" in done.stdout
    assert not (shop / "the-tool-ran").exists()
    assert not list(Path(os.environ["SAYWELL_HOME"]).rglob("sessions.db"))


def test_each_expectation_of_a_conversation_can_fail(shop):
    scenarios = """
        - name: all wrong
          mocks: {find_order: {data: Monday}}
          turns:
            - customer: where is order 7
              expect:
                rules: [credit]
                not_rules: [track]
                tools: [{name: find_order, arguments: {number: 8}}]
                not_tools: [find_order]
                inserted: [returns]
                not_inserted: [delivery]
                says: [Friday]
                never_says: [monday]
        - name: no mock
          turns: [{customer: where is order 7, expect: {never_says: [refund]}}]
    """
    with Wire(clerk) as wire:
        wrong, unmocked = json.loads(run(shop, scenarios, *on(wire), "--json").stdout)["scenarios"]
    _, *problems, _ = wrong["failures"][0].splitlines()
    assert len(problems) == 8
    assert 'find_order({"number":"7"}) has no mock' in unmocked["failures"][0]
    assert not (shop / "the-tool-ran").exists()


def test_one_bad_run_fails_and_an_outage_passes_nothing_and_pages_nobody(shop):
    append(shop / "tools.py", "async def page(_):\n    Path(__file__).with_name('paged').touch()")
    append(shop / "agent.yaml", "on_giving_up: tools:page")
    replace(shop / "agent.yaml", "    canned_responses: [on-its-way]\n", "    matcher: always\n")
    replace(shop / "agent.yaml", "    disclosures: [credit-terms]\n", "    matcher: always\n")
    scenarios = "- {name: polite, repeats: 3, turns: [{customer: hi, expect: {never_says: [rude]}}]}"
    with Wire() as wire:
        wire.script("Hello.", "How rude.", Answer(fault=404))
        done = run(shop, scenarios, *on(wire), "--jobs", "1")
    assert done.exit_code == 1 and "1 of 3 runs passed" in done.stdout
    assert "The outcome was failed, not delivered." in done.stdout
    assert not (shop / "paged").exists()


def test_each_scenario_has_its_own_day(shop):
    replace(shop / "responses.yaml", "approved_by: Legal", "valid_until: 2030-06-30")
    append(shop / "agent.yaml", "timezone: Pacific/Kiritimati")
    scenarios = """
        - {name: a, today: 2030-06-30, turns: [{customer: can I send it back, expect: {inserted: [returns]}}]}
        - {name: b, today: 2030-07-01, turns: [{customer: can I send it back, expect: {says: [sorry]}}]}
        - {name: c, today: 2030-07-01, turns: [{customer: send it back, expect: {not_writer: [returns]}}]}
    """
    assert "3 passed" in run(shop, scenarios, "--model", "catalogue").stdout


@pytest.mark.parametrize("models", ["", "model: anthropic"])
def test_what_cannot_run_is_not_a_pass_and_junit_is_valid_whatever_the_text(shop, tmp_path, models):
    append(shop / "agent.yaml", models)
    odd = r"""
    - name: "<a> & \0 \e \uFFFE ]]>"
      turns: [{customer: "\e[2J <b>", expect: {writer: [on-its-way]}}]
    """
    assert run(shop, TRACKING).exit_code == 3
    assert run(shop, TRACKING + odd, "--junit", tmp_path / "out" / "junit.xml").exit_code == 1
    suite = ElementTree.parse(tmp_path / "out" / "junit.xml").find("testsuite")
    assert [suite.get(name) for name in ("tests", "failures", "errors")] == ["2", "1", "1"]
    assert [case[0].tag for case in suite] == ["error", "failure"]


@pytest.mark.parametrize(
    ("scenario", "words"),
    [
        ("{name: a, turns: [hi]}", "could never fail"),
        ("{name: a, turns: [{customer: hi, expect: {say: [x]}}]}", "did you mean 'says'"),
        ("{name: a, turns: [{customer: hi, expect: {says: ['']}}]}", "blank"),
        ("{name: a, turns: [{customer: hi, expect: {reviewer: [x]}}]}", "give it in `agent`"),
        (
            "{name: a, turns: [{customer: hi, suppose: {rules: [x]}, expect: {says: [x]}}]}",
            "remove `suppose`",
        ),
        ("{name: a, repeats: 0, turns: [{customer: hi, expect: {says: [x]}}]}", "`repeats`"),
    ],
)
def test_a_scenario_that_makes_no_sense_is_refused_with_its_line(shop, scenario, words):
    done = run(shop, f"- {scenario}")
    assert done.exit_code == 1 and "scenarios.yaml, line 1" in done.stderr and words in done.stderr


def test_a_stored_session_becomes_a_scenario_that_replays_with_no_real_tool(shop):
    replace(
        shop / "tools.py", '{"due": "Monday"}', '{"due": "Monday", "code": "1e5", "lines": [1.5, None, "no"]}'
    )

    async def talk():
        replies = [call("find_order", number="7"), "It's due on Monday. [[say:delivery]]"]
        model = ScriptedModel(replies, matches=lambda _: match("track"))
        async with open_project(shop, models={"*": model}) as project:
            session = await project.agent.create_session(await project.server.create_customer("Pat"))
            await session.send("order: {{ 7 }}\n# it's late")
            await session.say("A person here.")
            await session.send("hello?")
            return session.id

    printed = saywell("test", shop, "--from-session", asyncio.run(talk()))
    assert "personal data" in printed.stderr and "hand-off: 1" in printed.stderr
    (shop / "the-tool-ran").unlink()
    with Wire(clerk) as wire:
        assert run(shop, printed.stdout, *on(wire)).exit_code == 0
    assert any('"code":"1e5","lines":[1.5,null,"no"]' in request.text for request in wire.requests)
    assert not (shop / "the-tool-ran").exists()
