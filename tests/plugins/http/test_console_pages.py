"""Records, the catalogue and past sessions, and that what people wrote stays text."""

# ruff: noqa: F811 (fixtures are imported)

import asyncio
import socket

import uvicorn
from starlette.applications import Starlette
from starlette.routing import Mount

import saywell as p
from saywell.records import Verdict, Violation
from saywell.testing import ScriptedModel, call, match
from tests.support.browser import browser, console, expect, in_the_browsers_loop  # noqa: F401
from tests.support.http import KEY

pytestmark = in_the_browsers_loop


def html(where):
    return f"<b>{where}</b><img src=x onerror=alert(1)>"


async def test_html_shows_as_text(console):
    @p.tool
    async def look_up(what: str) -> p.ToolResult:
        """Look something up."""
        return p.ToolResult(data=html("result"), canned_response_fields={"found": html("field")})

    verdict = Verdict((Violation("style", html("breach"), html("draft")),), html("reasoning"))
    model = ScriptedModel(
        [call(look_up, what=html("argument")), html("draft"), html("reply")],
        reviews=[verdict],
        matches=lambda request: match("rule"),
    )
    agent = await console.agent(model, name=html("agent"), id="ada", message_review=True, effort="low")
    await agent.create_canned_response(html("template"), note=html("note"), signals=[html("signal")])
    await agent.create_policy(html("policy"), id="rule", tools=[look_up])
    await agent.create_term(html("term"), html("meaning"))
    page = await console.open()

    async def shows(*places):
        for where in places:
            await expect(page.get_by_role("main")).to_contain_text(html(where))
        await expect(page.locator("main b, main img, [aria-live] b")).to_have_count(0)

    await console.ask(html("message"))
    await console.turn.get_by_text("look_up").click()
    await shows("agent", "message", "reply", "argument", "result", "draft", "breach", "reasoning")
    await console.press("Take over")
    await page.get_by_label("Your name").fill(html("author"))
    await console.send(html("staff"))
    await shows("author", "staff")
    for tab, where in (("Rules", "policy"), ("Responses", "template"), ("Fields", "field")):
        await console.tab(tab)
        await shows(where)
    prompt = (await console.tab("Prompts")).locator("details", has_text="react").first
    await prompt.click()
    await prompt.get_by_text("shared.agent_identity").click()
    await expect(prompt.locator("pre").first).to_contain_text("onerror")
    await shows()

    await console.press("Catalogue", "link")
    await shows("template", "note", "signal")
    await console.tab("Rules")
    await shows("policy")
    await console.tab("Glossary")
    await shows("term", "meaning")
    await console.press("Sessions", "link")
    await expect(page.get_by_role("table")).to_contain_text(html("message"))
    await shows("agent")


async def test_the_browser_enforces_the_content_policy(console):
    await console.agent()
    page = await console.open()
    await expect(console.box).to_be_visible()
    refusal = await page.evaluate(
        "() => { try { document.body.innerHTML = '<b>' } catch (error) { return error.message } }"
    )
    assert "TrustedHTML" in refusal
    policy = (await console.api.get("/console/")).headers["content-security-policy"]
    assert policy.startswith("default-src 'none'") and "unsafe" not in policy
    console.faults.clear()


async def test_quotes_are_marked_when_they_overlap_or_differ_in_case(console):
    draft = "It costs (about) nothing  at all, honestly."
    quotes = ["(ABOUT) nothing", "nothing at all", "not in the draft", ""]
    verdict = Verdict(tuple(Violation("fact", "no source", quote) for quote in quotes))
    await console.agent(ScriptedModel([draft, "Let me check."], reviews=[verdict]), message_review=True)
    await console.open()
    await console.ask("How much?")
    rejected = console.turn.locator(".rejected")
    assert await rejected.locator("mark").all_text_contents() == ["(about) ", "nothing", "  at all"]
    await expect(rejected.locator(".wording")).to_have_text(
        "It costs (about) nothing violation 1 at all violation 2, honestly."
    )
    await expect(rejected.locator("li")).to_have_count(4)


async def test_an_older_turn_says_that_its_prompts_are_gone(console, tmp_path):
    store = f"sqlite:///{tmp_path / 'sessions.db'}"
    async with p.Server(models={"*": ScriptedModel(["Hello.", "Goodbye."])}, store=store) as earlier:
        agent = await earlier.create_agent("Ada", "Help with deliveries.", effort="low")
        await agent.create_canned_response("Wording that has since been withdrawn.")
        session = await agent.create_session(title="Last week")
        await session.send("Hi")
        await session.send("Bye")
    await console.start(store=store)
    await console.open("page=sessions")
    await console.press("Last week", "link")
    await expect(await console.tab("Prompts")).to_contain_text("This turn's prompts are no longer kept")
    await expect(await console.tab("Responses")).to_contain_text("Wording that has since been withdrawn.")
    await console.page.get_by_role("link", name="Inspect turn 1").click()
    await expect(console.turn.get_by_role("heading", level=2)).to_have_text("Hi")
    await expect(console.page.get_by_role("tab", selected=True)).to_have_text("Responses")


async def test_a_turn_with_no_model_has_no_prompts_to_miss(console):
    agent = await console.agent("catalogue", approved_only=True)
    await agent.create_canned_response("We open at nine.", exact=True, signals=["When do you open?"])
    await console.open()
    await console.ask("When do you open?")
    await expect(console.turn.locator("section", has_text="Inserted")).to_contain_text("We open at nine.")
    await expect(await console.tab("Prompts")).to_contain_text("No chat model was called in this turn.")


async def test_sessions_come_in_pages(console):
    agent = await console.agent()
    sessions = [await agent.create_session(title=f"Call {number}") for number in range(27)]
    page = await console.open("page=sessions")
    titles = page.get_by_role("table").get_by_role("link")
    await expect(titles).to_have_text([f"Call {number}" for number in range(26, 1, -1)])
    await console.press("Older")
    await expect(titles).to_have_text(["Call 1", "Call 0"])
    await console.press("Newer")
    await expect(titles).to_have_count(25)

    await page.get_by_label("Session id").fill(sessions[3].id)
    await console.press("Open")
    await expect(console.log).to_contain_text("Started by a guest")
    assert page.url.endswith(sessions[3].id)


async def test_a_large_catalogue_is_searched_and_paged_on_the_server(console):
    agent = await console.agent(ScriptedModel(["Hello."]), effort="low")
    async with agent.editing():
        for number in range(20_000):
            await agent.create_canned_response(f"Branch {number:05} opens at nine.", id=f"branch-{number}")
    page = await console.open("page=catalogue")
    entries = page.get_by_role("tabpanel").locator(".wording")
    await expect(page.get_by_text("1–25 of 20,000 responses")).to_be_visible()
    await console.press("Next")
    await expect(entries).to_have_text([f"Branch {number:05} opens at nine." for number in range(25, 50)])
    await page.get_by_role("searchbox").fill("NINE 19999")
    await expect(entries).to_have_text(["Branch 19999 opens at nine."])
    await page.get_by_role("searchbox").fill("closes")
    await expect(page.get_by_text("No response has all of those words.")).to_be_visible()

    await console.press("Chat", "link")
    await console.ask("Hi")
    panel = await console.tab("Responses")
    await panel.get_by_role("searchbox").fill("19999")
    await expect(panel.locator(".reason")).to_have_text(
        ["At this effort the first 20 are taken unranked, and it came later."]
    )


async def test_it_works_under_a_prefix_and_asks_nothing_of_other_places(console):
    await console.agent(ScriptedModel(["Hello."]))
    site = Starlette(routes=[Mount("/help/desk", await console.server.app(operator_key=KEY))])
    web = uvicorn.Server(uvicorn.Config(site, log_config=None, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        root = f"http://127.0.0.1:{listener.getsockname()[1]}/help/desk/"
        serving = asyncio.create_task(web.serve([listener]))
        try:
            await console.visit(f"{root}console#key={KEY}")
            await console.ask("Hi")
            asked = await console.page.evaluate("performance.getEntriesByType('resource').map(r => r.name)")
        finally:
            await console.page.close()
            web.should_exit = True
            await serving
    assert f"{root}agents" in asked
    assert all(address.startswith(root) and KEY not in address for address in asked)
