"""The console in the system's Chromium, driven by Playwright. A module's tests share one browser."""

import os
import shutil
from contextlib import AsyncExitStack

import pytest
import pytest_asyncio

import saywell as p
from saywell.testing import ScriptedModel
from tests.support.http import KEY, PATIENCE, served

playwright = pytest.importorskip("playwright.async_api", reason="Playwright is not installed.")
expect = playwright.expect
expect.set_options(timeout=PATIENCE * 1000)

in_the_browsers_loop = pytest.mark.asyncio(loop_scope="module")

# Chromium's own traffic to its maker has no place in a test.
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    program = os.environ.get("SAYWELL_TEST_CHROMIUM") or shutil.which("chromium")
    if not program:
        pytest.skip("Chromium is not on PATH, and SAYWELL_TEST_CHROMIUM is not set.")
    async with (
        playwright.async_playwright() as driver,
        await driver.chromium.launch(executable_path=program, args=[*OFFLINE, "--disable-gpu"]) as browser,
    ):
        yield browser


@pytest_asyncio.fixture(loop_scope="module")
async def console(browser):
    """Fails the test if the page threw an error or broke its content policy."""
    async with AsyncExitStack() as stack:
        console = Console(browser, stack)
        yield console
    assert not console.faults


class Console:
    def __init__(self, browser, stack):
        self._browser = browser
        self._stack = stack
        self.faults = []

    async def start(self, model=None, **options):
        options = {"models": {"*": model or ScriptedModel()}, "store": "memory", **options}
        self.server = await self._stack.enter_async_context(p.Server(**options))
        return self.server

    async def agent(self, model=None, *, name="Ada", server=None, **options):
        await self.start(model, **(server or {}))
        return await self.server.create_agent(name, "Help with deliveries.", **options)

    async def open(self, place="", *, key=KEY, **window):
        """Serves the server, and opens the console on it."""
        self.api = await self._stack.enter_async_context(served(self.server))
        await self.visit(f"{self.api.base_url}/console/#{f'key={key}&' if key else ''}{place}", **window)
        return self.page

    async def visit(self, address, **window):
        window = {"viewport": {"width": 1366, "height": 768}, "locale": "en-GB", **window}
        context = await self._stack.enter_async_context(await self._browser.new_context(**window))
        self.page = await context.new_page()
        self.page.on("pageerror", lambda error: self.faults.append(error))
        self.page.on("console", self._hear)
        self.log = self.page.get_by_role("log")
        self.messages = self.log.locator(".wording")
        self.turn = self.page.get_by_role("region", name="Turn")
        self.box = self.page.get_by_role("textbox", name="Message")
        await self.page.goto(address)

    async def send(self, text):
        await self.box.fill(text)
        await self.box.press("Enter")

    async def ask(self, text):
        """Sends a message, and waits until its turn is laid open."""
        await self.send(text)
        await expect(self.turn.get_by_role("heading", level=2)).to_have_text(text)

    async def press(self, name, role="button"):
        await self.page.get_by_role(role, name=name, exact=True).click()

    async def tab(self, name):
        await self.press(name, "tab")
        return self.page.get_by_role("tabpanel")

    def _hear(self, message):
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            self.faults.append(message.text)
