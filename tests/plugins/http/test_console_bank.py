"""A bank's turn, laid open. With SAYWELL_TEST_PICTURE=docs/images/console.png, this takes that picture."""

# ruff: noqa: F811 (fixtures are imported)

import asyncio
import os
from datetime import date

import pytest_asyncio
from attrs import evolve

import saywell as p
from saywell.testing import ScriptedModel, call, match, reject
from tests.support.browser import browser, console, expect, in_the_browsers_loop  # noqa: F401

pytestmark = in_the_browsers_loop

QUESTION = "Northgate Fuel charged my card twice yesterday. Can I get one of them back?"
PROMISE = "you'll have the money back by tomorrow"
REJECTED = f"I can see two payments of £48.20 to Northgate Fuel. Don't worry, {PROMISE}."
CORRECTED = "I can see two payments of £48.20 to Northgate Fuel. Shall I open a dispute for the second?"
NO_PROMISES = "Never promise a refund, or a date for one, before a dispute is decided."
CARD = 4000_1234_5678_9012_345  # More digits than JavaScript's numbers hold.
RIGHTS = "Opening a dispute is free, and does not affect your statutory rights."

WORDING = {
    "card-frozen": "Your card is frozen. Nobody can use it until you unfreeze it.",
    "card-replaced": "A new card is on its way, and should reach you within five working days.",
    "pending-payment": "That payment is still pending. If the merchant doesn't collect it, it will drop off.",
    "refund-from-merchant": "A refund from a merchant goes back to the card that you paid with.",
    "unknown-payment": "If you don't recognise a payment, I can freeze your card while we look into it.",
    "cash-machine": "I'm sorry that the machine didn't pay out. Which one was it, and when?",
    "foreign-fees": "We don't charge for card payments abroad.",
    "pin-reminder": "You can see your PIN in the app, under Cards.",
    "statement": "Your statements are in the app, under Documents.",
    "opening-hours": "Our branches open at nine, Monday to Saturday.",
    "new-address": "You can change your address in the app, under Profile.",
}


@p.tool
async def find_payments(merchant: str) -> p.ToolResult:
    """The customer's recent card payments to a merchant."""
    await asyncio.sleep(0.06)
    payments = [{"amount": "£48.20", "at": time, "card": CARD} for time in ("17:42", "17:43")]
    return p.ToolResult(data=payments, canned_response_fields={"amount": "£48.20", "merchant": merchant})


class HouseStyle(p.PromptBuilder):
    def adapt_section(self, name, template, props):
        if name == p.PromptSections.Responder.TASK_DESCRIPTION:
            return f"{template}\nWrite in British English."
        return p.VETO if name == p.PromptSections.Responder.TOOL_GUIDE else None


async def open_bank(console, **window):
    model = ScriptedModel(
        [
            "Good morning. How can I help?",
            call(find_payments, merchant="Northgate Fuel"),
            REJECTED,
            CORRECTED,
        ],
        reviews=lambda request: (
            reject("Say what the payments show, and offer a dispute.", rule="no-promises", quote=PROMISE)
            if REJECTED in request.text
            else None
        ),
        matches=lambda request: match("double-charge") if "Northgate" in request.text else match(),
        delay=0.1,
    )
    model.config = evolve(model.config, price=p.Price(input=1, output=5))
    server = await console.start(model, prompts={"react": HouseStyle})
    agent = await server.create_agent("Ada", "Help the customers of Harbour Bank.", message_review=True)
    for name, template in WORDING.items():
        await agent.create_canned_response(template, id=name)
    add = agent.create_canned_response
    two_payments = await add(
        "I can see two payments of {{ amount }} to {{ merchant }}. Shall I open a dispute?",
        id="two-payments",
        note="Never say who is at fault.",
        signals=["charged twice", "duplicate payment"],
        field_dependencies=["amount", "merchant"],
    )
    rights = await add(RIGHTS, id="dispute-rights", exact=True, approved_by="Compliance")
    await add(
        "Your dispute's reference is {{ reference }}.", id="dispute-opened", field_dependencies=["reference"]
    )
    await add("Disputes are handled by post.", id="dispute-by-post", valid_until=date(2020, 1, 1))
    await agent.create_policy(
        "When a customer says that they were charged twice, look up the payments first.",
        id="double-charge",
        tools=[find_payments],
        canned_responses=[two_payments],
        disclosures=[rights],
    )
    await agent.create_policy(NO_PROMISES, id="no-promises")
    await console.open(**window)
    await console.ask("Good morning")
    await console.ask(QUESTION)


@pytest_asyncio.fixture(loop_scope="module")
async def bank(console):
    await open_bank(console, viewport={"width": 1360, "height": 940}, device_scale_factor=1.25)
    return console


async def test_a_turn_is_laid_open(bank):
    await expect(bank.messages).to_have_text(
        ["Good morning", "Good morning. How can I help?", QUESTION, f"{CORRECTED}\n\n{RIGHTS}"]
    )
    await expect(bank.turn.locator(".timeline strong")).to_have_text(
        ["Match rules", "Write", "Tool", "Match rules", "Write", "Review draft", "Write", "Review draft"]
    )
    await expect(bank.turn.locator(".rejected mark")).to_have_text(PROMISE)
    await expect(bank.turn.locator(".rejected")).to_contain_text(f"Policy: {NO_PROMISES}")
    await expect(bank.turn).to_contain_text("Approved by Compliance")
    if picture := os.environ.get("SAYWELL_TEST_PICTURE"):
        await bank.box.blur()
        await bank.page.screenshot(path=picture)

    await bank.turn.get_by_text("find_payments").click()
    await expect(bank.turn.locator("details[open]")).to_contain_text(f'"card": {CARD}')

    rules = (await bank.tab("Rules")).locator("section")
    await expect(rules.nth(0).locator("li")).to_contain_text(["double-charge"])
    await expect(rules.nth(1).locator("li")).to_contain_text(["no-promises"])

    fields = await bank.tab("Fields")
    await expect(fields.get_by_role("row", name="amount").get_by_role("cell")).to_have_text(
        ["amount", "£48.20", "Tool find_payments"]
    )

    [report, _] = await bank.server.find_records()
    total = (await bank.tab("Cost")).get_by_role("row", name="Total").get_by_role("cell")
    await expect(total.nth(2)).to_have_text(f"{report.usage.input_tokens:,}")
    await expect(total.last).to_have_text(f"{report.cost:.3g}")


async def test_every_response_has_a_fate_in_plain_words(bank):
    panel = await bank.tab("Responses")
    writer, reviewer = panel.locator("section").nth(0), panel.locator("section").nth(1)
    [report, _] = await bank.server.find_records()
    for column, reader in ((writer, "writer"), (reviewer, "reviewer")):
        shown = report.shortlist(reader).shown
        await expect(column.locator("ol .meta code")).to_have_text([example.id for example in shown])
        await expect(column.locator("ol .score")).to_have_text([f"score {e.score:.2f}" for e in shown])
    await expect(writer.locator("ol li").first).to_contain_text("two payments of £48.20 to Northgate Fuel")
    await expect(writer.locator("ul li").first).to_contain_text("Ranked 11, and the list holds 10.")

    for words, sentence in (
        ("reference", "It needs reference, which this turn did not have."),
        ("by post", "It had expired."),
        ("two-payments", "Shown, in place 1."),
    ):
        await panel.get_by_role("searchbox").fill(words)
        await expect(panel.locator(".reason")).to_have_text([sentence, sentence])


async def test_prompts_show_what_a_builder_did(bank):
    panel = await bank.tab("Prompts")
    prompt = panel.locator("details", has_text="react").first
    await prompt.click()
    await expect(prompt.locator("summary", has_text="tool_guide")).to_contain_text("Dropped by HouseStyle")
    task = prompt.locator("details", has_text="responder.task_description")
    await task.get_by_text("Replaced by HouseStyle").click()
    as_sent, _, original = (task.locator("pre").nth(n) for n in range(3))
    await expect(as_sent).to_contain_text("Write in British English.")
    await expect(original).not_to_contain_text("Write in British English.")
