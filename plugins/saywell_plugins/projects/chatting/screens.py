"""Where a chat is read and written: a terminal, or plain streams."""

import asyncio
import sys
import threading
from collections.abc import AsyncIterable
from concurrent.futures import Future
from typing import Protocol

import click

from saywell import InvalidInputError
from saywell_plugins.projects.terminal import printable, tell


class Screen(Protocol):
    is_interactive: bool

    async def read(self) -> str | None:
        """The customer's next line, or None when there are no more."""

    async def reply(self, speaker: str, pieces: AsyncIterable[str]) -> None: ...

    def explain(self, rows: list[tuple[str, str]]) -> None: ...

    def notice(self, text: str, style: str = "dim") -> None: ...


def choose_screen() -> Screen:
    if sys.stdin and sys.stdin.isatty() and sys.stdout.isatty():
        from saywell_plugins.projects.chatting.live import LiveScreen

        return LiveScreen()
    return PlainScreen()


class PlainScreen:
    """A transcript on standard output, with both sides in it. Notices go to standard error."""

    is_interactive = False

    def __init__(self) -> None:
        # Not sys.stdin itself, which Python could not close on exit while a thread waits on it.
        self._input = open(0, encoding="utf-8-sig", errors="replace", closefd=False)  # noqa: SIM115

    async def read(self) -> str | None:
        coming: Future[str] = Future()
        coming.set_running_or_notify_cancel()
        # A daemon, since nothing can interrupt the read and Ctrl-C must not wait for it.
        threading.Thread(target=self._read_line, args=[coming], daemon=True).start()
        line = await asyncio.wrap_future(coming)
        if line.strip():
            click.echo(f"You: {printable(line.strip())}")
        return line or None

    def _read_line(self, coming: Future[str]) -> None:
        try:
            coming.set_result(self._input.readline())
        except OSError as error:
            coming.set_exception(InvalidInputError(f"Standard input cannot be read: {error.strerror}."))

    async def reply(self, speaker: str, pieces: AsyncIterable[str]) -> None:
        lead = f"{speaker}: "
        async for piece in pieces:
            click.echo(printable(lead + piece), nl=False)
            lead = ""
        click.echo("\n")

    def explain(self, rows: list[tuple[str, str]]) -> None:
        click.echo("".join(f"  {label:<9} {printable(text)}\n" for label, text in rows))

    def notice(self, text: str, style: str = "dim") -> None:
        tell(text)
