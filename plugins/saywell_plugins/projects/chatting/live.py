"""The chat in a terminal. Everything reaches rich as `Text`, which it never reads as markup."""

from collections.abc import AsyncIterable, Iterable

from prompt_toolkit import PromptSession
from rich.console import Console, RenderableType
from rich.live import Live
from rich.padding import Padding
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from saywell_plugins.projects.terminal import printable

MAX_WIDTH = 110


class LiveScreen:
    is_interactive = True

    def __init__(self) -> None:
        self._console = Console()
        self._prompt: PromptSession[str] = PromptSession([("bold ansigreen", "You: ")])

    async def read(self) -> str | None:
        try:
            return await self._prompt.prompt_async(handle_sigint=False)
        except (EOFError, KeyboardInterrupt):
            return None

    async def reply(self, speaker: str, pieces: AsyncIterable[str]) -> None:
        name, text = Text(f"{printable(speaker)}:", "bold cyan"), ""
        with Live(self._columns([(name, Spinner("dots"))]), console=self._console) as live:
            try:
                async for piece in pieces:
                    text += printable(piece)
                    live.update(self._columns([(name, Text(text))]))
            finally:
                live.update(self._columns([(name, Text(text))]))
        self._console.print()

    def explain(self, rows: list[tuple[str, str]]) -> None:
        cells = ((Text(label, "magenta"), Text(printable(text), "dim")) for label, text in rows)
        self._console.print(Padding(self._columns(cells), (0, 0, 1, 2), expand=False))

    def notice(self, text: str, style: str = "dim") -> None:
        self._console.print(Text(printable(text), style), end="\n\n", width=MAX_WIDTH)

    def _columns(self, rows: Iterable[tuple[Text, RenderableType]]) -> Table:
        table = Table.grid(padding=(0, 1))
        table.add_column(no_wrap=True)
        table.add_column(overflow="fold", max_width=MAX_WIDTH - 12)
        for row in rows:
            table.add_row(*row)
        return table
