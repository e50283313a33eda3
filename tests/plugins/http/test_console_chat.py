"""The key, the chat, and what happens when the connection fails."""

# ruff: noqa: F811 (fixtures are imported)

import asyncio
import re

import saywell as p
from saywell.testing import ScriptedModel
from tests.support.browser import browser, console, expect, in_the_browsers_loop  # noqa: F401
from tests.support.http import KEY, served

pytestmark = in_the_browsers_loop


class Halting(ScriptedModel):
    """Stops part of the way into its second sentence, until it is told to go on."""

    def __init__(self):
        super().__init__(lambda request: "It has left the depot. It is on the van.")
        self.go_on = asyncio.Event()

    async def generate(self, request, on_text=None):
        completion = await super().generate(request)
        if on_text:
            on_text("It has left the depot. It is")
            await self.go_on.wait()
            on_text(" on the van.")
        return completion


async def test_the_key_leaves_the_address_and_stays_in_the_tab(console):
    await console.agent()
    page = await console.open("page=sessions")
    await expect(page.get_by_text("No sessions yet")).to_be_visible()
    assert page.url.endswith("/console/#page=sessions")
    assert await page.context.storage_state() == {"cookies": [], "origins": []}

    await page.reload()
    await expect(page.get_by_text("No sessions yet")).to_be_visible()

    await console.press("Lock")
    await expect(page.get_by_label("Operator key")).to_be_focused()
    assert await page.evaluate("sessionStorage.length") == 0


async def test_it_asks_until_it_has_the_operator_key(console):
    await console.agent()
    page = await console.open(key=None)
    session_token = (await console.api.chat()).session["token"]
    for wrong in ("not-the-key", "ключ", session_token):
        await page.get_by_label("Operator key").fill(wrong)
        await page.keyboard.press("Enter")
        await expect(page.get_by_label("Operator key")).to_be_empty()
        await expect(page.get_by_role("alert")).to_have_text("The server did not accept that key.")
    await page.get_by_label("Operator key").fill(KEY)
    await page.keyboard.press("Enter")
    await expect(console.log).to_contain_text("Try Ada")


async def test_a_reply_streams_and_is_announced_once_it_is_whole(console):
    model = Halting()
    await console.agent(model)
    page = await console.open()
    announced = page.locator("[aria-live=polite] p", has_text="Ada:")
    await console.send("Where is it?")
    await expect(console.messages).to_have_text(["Where is it?", "It has left the depot."])
    await expect(page.get_by_text("Ada is working…")).to_be_visible()
    await expect(announced).to_have_count(0)

    model.go_on.set()
    whole = "It has left the depot. It is on the van."
    await expect(announced).to_have_text([f"Ada: {whole}"])
    await expect(console.messages).to_have_text(["Where is it?", whole])
    await expect(page.get_by_text("Ada is working…")).to_be_hidden()

    await page.reload()
    await expect(console.messages).to_have_text(["Where is it?", whole])
    await expect(announced).to_have_count(0)


async def test_the_chat_follows_new_messages_unless_the_reader_has_scrolled_up(console):
    agent = await console.agent()
    session = await agent.create_session()
    for number in range(30):
        await session.say(f"Message {number}")
    page = await console.open(f"session={session.id}")
    await expect(console.messages.nth(29)).to_be_in_viewport()
    await session.say("A long one.\n" * 40)
    await session.say("The newest")
    await expect(console.messages.nth(31)).to_be_in_viewport()

    await console.messages.nth(10).scroll_into_view_if_needed()
    await session.say("Another long one.\n" * 40)
    await expect(page.locator("[aria-live=polite]")).to_contain_text("Another long one.")
    await expect(console.messages.nth(10)).to_be_in_viewport()


async def test_each_agent_gets_a_conversation_of_its_own(console):
    await console.agent(ScriptedModel(["Ada here.", "Bo here."]))
    await console.server.create_agent("Bo", "Help with returns.")
    page = await console.open()
    await console.ask("First")
    await page.get_by_label("Agent").select_option("Bo")
    await expect(console.log).to_contain_text("Try Bo")
    await console.ask("Second")
    await expect(console.messages).to_have_text(["Second", "Bo here."])
    sessions = await console.server.list_sessions()
    assert [(s.info.agent_id, s.info.title) for s in sessions] == [("bo", "Second"), ("ada", "First")]

    await console.press("New conversation")
    await expect(console.turn).to_contain_text("No turn yet")
    await expect(console.messages).to_have_count(0)


async def test_staff_take_over_write_and_hand_back(console):
    model = ScriptedModel(["Hello.", "Back with you."])
    await console.agent(model)
    page = await console.open()
    await console.ask("Hi")
    await console.press("Take over")
    await page.get_by_label("Your name").fill("Depot")
    await console.send("I'll check myself.")
    await expect(console.log.locator(".staff")).to_contain_text("Depot (staff)")
    await expect(console.box).to_be_empty()

    await page.get_by_label("Write as").select_option("Customer")
    await console.ask("Thank you")
    await expect(console.turn).to_contain_text("Left to staff")
    assert len(model.on("react")) == 1

    await console.press("Hand back")
    await expect(console.messages).to_have_text(
        ["Hi", "Hello.", "I'll check myself.", "Thank you", "Back with you."]
    )
    await expect(console.log.locator(".divider")).to_have_text(["Staff took over", "Handed back to Ada"])


async def test_nobody_can_write_as_a_real_customer(console):
    agent = await console.agent(ScriptedModel(["Hello."]))
    session = await agent.create_session()
    await session.send("Hi")
    page = await console.open(f"session={session.id}")
    await expect(console.messages).to_have_text(["Hi", "Hello."])
    await expect(page.get_by_role("option", name="Customer")).to_be_disabled()
    await console.box.fill("This is the depot.")
    await console.press("Take over and send")
    await expect(console.messages).to_have_count(3)
    assert (await session.events())[-1].source == "staff"


async def test_a_restart_loses_and_repeats_nothing(console):
    agent = await console.agent(ScriptedModel(["One.", "Two.", "Three."]))
    session = await agent.create_session()
    async with served(console.server) as api:
        await console.visit(f"{api.base_url}/console/#key={KEY}&session={session.id}")
        await session.send("First")
        await expect(console.messages).to_have_text(["First", "One."])
    await expect(console.page.get_by_role("status")).to_contain_text("Reconnecting…")
    await session.send("Second")

    serving = asyncio.create_task(console.server.serve(port=api.base_url.port, operator_key=KEY))
    try:
        await expect(console.page.get_by_text("Reconnecting…")).to_be_hidden()
        await session.send("Third")
        await expect(console.messages).to_have_text(["First", "One.", "Second", "Two.", "Third", "Three."])
    finally:
        await console.page.close()
        serving.cancel()
        await asyncio.wait([serving])


async def test_a_message_whose_answer_was_lost_is_stored_once(console):
    await console.agent(ScriptedModel(["Hello."]))
    page = await console.open()

    async def lose_the_answer(route):
        await route.fetch()
        await route.abort()

    await page.route(re.compile("/events$"), lose_the_answer, times=1)
    await console.send("Hi")
    await expect(page.get_by_role("alert")).to_contain_text("The server cannot be reached.")
    await expect(console.box).to_have_value("Hi")
    await console.press("Try again")
    await expect(console.box).to_be_empty()
    [session] = await console.server.list_sessions()
    assert [e.text for e in await session.events() if e.kind == "message" and e.source == "customer"] == [
        "Hi"
    ]


async def test_trouble_is_put_in_words(console):
    await console.agent(ScriptedModel([p.ModelError("the provider is down.")]))
    page = await console.open("session=nobody")
    await expect(page.get_by_role("alert")).to_contain_text("nobody")
    await expect(console.box).to_be_hidden()

    await console.press("New conversation")
    await console.send("x" * 32_001)
    await expect(page.get_by_role("alert")).to_have_text("A message may have 32,000 characters; shorten it.")

    await console.ask("Hi")
    await expect(console.turn.locator(".notice")).to_contain_text("the provider is down.")

    [session] = await console.server.list_sessions()
    await console.server.delete_session(session)
    await expect(page.get_by_role("status").locator(".bad")).to_contain_text(session.id)


async def test_the_keyboard_alone_is_enough_in_a_narrow_window(console):
    await console.agent(ScriptedModel(["Hello."]))
    page = await console.open(viewport={"width": 320, "height": 640})
    await expect(console.box).to_be_visible()
    focused = page.locator(":focus")

    async def press(*keys):
        for key in keys:
            await page.keyboard.press(key)

    await press("Tab", "Tab", "Tab")
    await expect(focused).to_have_text("Skip to the message box")
    await press("Enter", "H", "Shift+Enter", "i", "Enter")
    await expect(console.log.get_by_role("link")).to_be_visible()
    assert await console.messages.all_text_contents() == ["H\ni", "Hello."]

    await press("Shift+Tab", "Shift+Tab", "Enter")
    await expect(console.turn).to_be_focused()
    await expect(console.log).to_be_hidden()
    await press("Tab", "Tab")
    for name in ("Cost", "Prompts", "Fields", "Responses", "Rules", "Overview"):
        await press("ArrowLeft")
        await expect(page.get_by_role("tab", selected=True, name=name)).to_be_focused()
        await expect(page.get_by_role("tabpanel", name=name)).to_be_visible()
        assert await console.turn.evaluate("side => side.scrollWidth") == 320

    await press("Shift+Tab", "Enter")
    await expect(focused).to_contain_text("Inspect turn 1")
