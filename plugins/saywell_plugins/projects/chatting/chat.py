"""The loop: read a line, stream the reply, say what the operator should know."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager

from attrs import Factory, define, field

import saywell as p
from saywell_plugins.projects.chatting.aside import aside
from saywell_plugins.projects.chatting.screens import Screen, choose_screen
from saywell_plugins.projects.notices import opening_notices, reload_and_report
from saywell_plugins.projects.project import Project

HELP = "/explain shows or hides what is behind each reply, /new starts again, /quit or Ctrl-D ends."


@define
class Chat:
    project: Project
    explain: bool = False
    reload: bool = False
    customer: p.Customer | None = None
    locale: str | None = None
    screen: Screen = Factory(choose_screen)

    _session: p.Session = field(init=False)
    _last: p.TurnReport | None = field(default=None, init=False)
    _all_answered: bool = field(default=True, init=False)

    async def run(self, welcome: str = "") -> bool:
        """Whether every message was taken and no turn failed."""
        await self.project.agent.prepare()
        await self._begin()
        self._open(welcome)
        while (line := await self.screen.read()) is not None and (text := line.strip()) != "/quit":
            if re.fullmatch(r"/[a-z]+", text):
                await self._obey(text)
            elif text:
                await self._answer(text)
        return self._all_answered

    def _open(self, welcome: str) -> None:
        if self.screen.is_interactive:
            self.screen.notice(welcome or f"You are chatting with {self.project.agent.profile.name}.", "none")
        for notice in opening_notices(self.project):
            self.screen.notice(notice, "yellow")
        if self.screen.is_interactive:
            self.screen.notice(HELP)

    async def _begin(self) -> None:
        self._session = await self.project.agent.create_session(self.customer, locale=self.locale)
        self._last = None

    async def _obey(self, command: str) -> None:
        match command:
            case "/explain":
                self.explain = not self.explain
                self.screen.notice(f"Explanations are {'on' if self.explain else 'off'}.")
                self._explain_last()
            case "/new":
                await self._begin()
                self.screen.notice("A new conversation begins.")
            case _:
                self.screen.notice(HELP)

    async def _answer(self, text: str) -> None:
        if self.reload and self.project.changes():
            self.screen.notice(await reload_and_report(self.project), "yellow")
        stream = self._session.stream(text)
        try:
            with _holding_the_log() as logged:
                await self.screen.reply(self.project.agent.profile.name, stream)
        except p.InvalidInputError as error:
            self._all_answered = False
            self.screen.notice(str(error), "red")
            return
        except BaseException:
            # Nobody is left to read the reply, and the server would wait for it before closing.
            await self._session.take_over()
            raise
        await self._account_for(stream.reply.report, logged)

    async def _account_for(self, report: p.TurnReport, logged: list[str]) -> None:
        self._last = report
        self._all_answered &= report.outcome != "failed"
        # The log's line about the turn itself only repeats the report's.
        for problem in filter(None, [*(line for line in logged if report.turn_id not in line), report.error]):
            self.screen.notice(problem, "red")
        self._explain_last()
        if (await self.project.server.get_session(self._session.id)).info.mode == "staff":
            self.screen.notice(
                "The conversation is with staff now, so the agent is silent; /new starts again."
            )

    def _explain_last(self) -> None:
        if self.explain and self._last:
            self.screen.explain(aside(self._last))


@contextmanager
def _holding_the_log() -> Iterator[list[str]]:
    """Keeps Saywell's warnings out of the middle of a reply."""
    logger, held = logging.getLogger("saywell"), []

    class Holder(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            held.append(record.getMessage())

    logger.addHandler(holder := Holder(logging.WARNING))
    try:
        yield held
    finally:
        logger.removeHandler(holder)
