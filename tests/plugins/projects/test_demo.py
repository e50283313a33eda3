import os

from saywell.testing import ScriptedModel, call, match
from saywell_plugins.projects import open_project
from saywell_plugins.projects.commands.demo import DEMO, OFF_TOPIC, QUESTIONS
from tests.support import cli

ASKED = {
    QUESTIONS[0]: ["lost-card"],
    QUESTIONS[1]: ["fees-abroad"],
    QUESTIONS[2]: ["opening-hours", "phone-number"],
    OFF_TOPIC[0].partition(" (")[0]: [None],
    "hello there": ["greeting"],
    "many thanks": ["thanks"],
    "do you charge a monthly fee": ["account-fees"],
    "my card has gone missing": ["lost-card"],
    "when will my transfer arrive": ["send-money"],
    "how much can I take out of an ATM per day": ["cash-limit"],
    "are my savings protected": ["deposit-protection"],
    "my mum died and she banked with you": ["report-death"],
    "can I use apple pay": ["phone-payments"],
    "recipe for pancakes": [None],
    "I lost my dog": [None],
}


async def test_with_no_model_ordinary_questions_get_their_answers():
    async with open_project(DEMO, allow_no_model=True) as project:
        session = await project.agent.create_session()
        answered = {text: [i.id for i in (await session.send(text)).report.inserted] for text in ASKED}
    assert answered == ASKED


async def converse(*steps, matches=()):
    """One turn in which the writer takes these steps."""
    async with open_project(DEMO, models={"*": ScriptedModel(steps, matches=matches)}) as project:
        return await (await project.agent.create_session()).send("Yes, please go ahead.")


async def test_a_transfer_is_reviewed_moves_the_money_and_is_disclosed():
    reply = await converse(
        call("move_money", source="current", destination="savings", amount=50),
        call("get_balance", account="savings"),
        "Done.",
        matches=lambda request: match("own-transfers"),
    )
    assert reply.text.startswith("Done.\n\nYour transfer reference is T107.")
    assert {"review.tools", "review.message"} <= {made.route for made in reply.report.calls}
    assert str(reply.report.tools[1].data["balance"]) == "5250.00"
    moved = "I've moved £50.00 from your Everyday Account to your Rainy Day Saver."
    assert moved in [shown.text for shown in reply.report.shortlist().shown]


async def test_each_tool_works_and_its_disclosure_goes_out():
    reply = await converse(
        call("list_cards") + call("list_transactions") + call("freeze_card", last_four="4821"),
        call("unfreeze_card", last_four="4821") + call("open_dispute", transaction_id="T105"),
        call("record_complaint", summary="Slow."),
        "Done.",
        matches=lambda request: match("borrowing"),
    )
    assert [run.status for run in reply.report.tools] == ["succeeded"] * 6
    disclosed = {insertion.id for insertion in reply.report.inserted}
    assert disclosed == {f"{name}-disclosure" for name in ("freeze", "dispute", "complaint", "credit")}


async def test_the_tools_refuse_what_a_bank_would():
    reply = await converse(
        call("move_money", source="current", destination="savings", amount=9000)
        + call("move_money", source="current", destination="savings", amount=-5)
        + call("open_dispute", transaction_id="T106")
        + call("freeze_card", last_four="0000"),
        "I could not.",
    )
    assert [run.status for run in reply.report.tools] == ["failed"] * 4
    assert reply.text == "I could not."


def test_the_command_answers_piped_lines_and_leaves_no_files(tmp_path):
    env = {name: value for name, value in os.environ.items() if name != "SAYWELL_HOME"}
    done = cli.run("demo", input="when are you open?\n", cwd=tmp_path, env=env)
    assert done.returncode == 0
    assert done.stdout.startswith("You: when are you open?\nWren: Our branches are open")
    assert "Running with no model" in done.stderr
    assert "borrowing" in done.stderr
    assert not list(tmp_path.iterdir())
    assert not (DEMO / ".saywell").exists()
