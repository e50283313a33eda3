"""A folder with an agent.yaml, opened as a running server and agent."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import saywell as p
from saywell.records import Imported
from saywell_plugins.projects.agent_file import AgentFile, AgentPart, ServerPart
from saywell_plugins.projects.arguments import agent_arguments, server_arguments
from saywell_plugins.projects.code import ProjectCode
from saywell_plugins.projects.declaring import Declaration, WrapTool
from saywell_plugins.projects.faults import Faults
from saywell_plugins.projects.watching import Stamp, Watchlist
from saywell_plugins.projects.yaml_records import read_yaml

Adjust = Callable[[AgentFile], AgentFile]

FILE_NAMES = ("agent.yaml", "agent.yml")
WAYS_TO_SET_A_MODEL = (
    "set OPENAI_API_KEY or ANTHROPIC_API_KEY, or pass --model PROVIDER:MODEL "
    "(for your own server, --model compatible:MODEL --base-url URL)"
)


@asynccontextmanager
async def open_project(
    path: str | PathLike[str] = ".",
    *,
    wrap_tool: WrapTool | None = None,
    adjust: Adjust | None = None,
    allow_no_model: bool = False,
    **overrides: Any,
) -> AsyncIterator["Project"]:
    """Start the agent that an agent.yaml, or the one in a folder, declares. No model is called.

    `overrides` are options of `Server`. `wrap_tool` is given each tool, and returns the one to use in its
    place; `adjust` does the same for the file as it is read. With `allow_no_model`, an agent for which no
    model is set answers from its exact responses.
    """
    async with AsyncExitStack() as stack:
        project = Project(find_agent_file(Path(path)), stack, wrap_tool, adjust)
        await project.start(overrides, allow_no_model=allow_no_model)
        yield project


def find_agent_file(path: Path) -> Path:
    for candidate in (path, *(path / name for name in FILE_NAMES)):
        if candidate.is_file():
            return candidate
    missing = path.absolute() / FILE_NAMES[0] if path.is_dir() else path
    raise p.ConfigurationError(
        f"There is no {missing}; name a project's folder, or start one with `saywell new agent DIR`."
    )


class Project:
    """Made by `open_project`."""

    server: p.Server
    agent: p.Agent
    """A reload that changes the agent's options puts a new one here."""
    file: AgentFile
    imports: Mapping[Path, Imported]
    """What each file of responses gave, with its notices."""
    resting_rules: tuple[str, ...]
    """Ids of the rules that never match, because their disclosures need a verdict and there is no model."""

    def __init__(
        self, path: Path, stack: AsyncExitStack, wrap_tool: WrapTool | None, adjust: Adjust | None
    ) -> None:
        self.path = path
        self.has_model = True
        """False when `allow_no_model` has put the agent on the `catalogue` provider."""
        self._stack = stack
        self._wrap_tool = wrap_tool
        self._adjust = adjust
        self._watchlist = Watchlist()
        self._code = self._serving_code = stack.enter_context(ProjectCode(self.folder))

    @property
    def folder(self) -> Path:
        return self.path.parent

    async def start(self, overrides: Mapping[str, Any], *, allow_no_model: bool) -> None:
        file = self._first_file = await self._read()
        faults = Faults()
        for_server = server_arguments(file, self._code, overrides, faults)
        for_agent = agent_arguments(file, self._code, faults)
        faults.raise_any()
        await self._open_server(for_server, allow_no_model)
        with self._naming_the_file():
            self.agent = await self.server.create_agent(**for_agent)
        self._adopt(await self._declare(file, self.agent))

    def changes(self) -> Mapping[Path, Stamp]:
        """The project's files that have changed since they were last read."""
        return self._watchlist.changes() | self._code.sources.changes()

    async def reload(self) -> list[str]:
        """Read the files again and apply them whole, or raise `SaywellError` and change nothing.

        Returns the keys whose changes must wait for a restart.
        """
        if self._code.sources.changes():
            self._code = self._stack.enter_context(ProjectCode(self.folder))
        file = await self._read()
        if self._code is self._serving_code and not file.differences(self.file, AgentPart):
            self._adopt(await self._declare(file, self.agent))
        else:
            await self._replace_agent(file)
        renamed = [] if file.id == self._first_file.id else ["id"]
        return file.differences(self._first_file, ServerPart) + renamed

    async def _read(self) -> AgentFile:
        self._watchlist = Watchlist()
        file = await asyncio.to_thread(read_yaml, self._watchlist.note(self.path), AgentFile)
        return self._adjust(file) if self._adjust else file

    async def _open_server(self, arguments: dict[str, Any], allow_no_model: bool) -> None:
        models = arguments["models"]
        try:
            self.server = await self._stack.enter_async_context(p.Server(**arguments))
        except p.NoModelError:
            if not allow_no_model:
                raise p.NoModelError(
                    f"No model is set up: add `model` to {self.path}, {WAYS_TO_SET_A_MODEL}; "
                    "--model catalogue answers from exact responses with no model."
                ) from None
            models["*"] = p.ModelConfig("catalogue", options=self._first_file.without_model)
            self.server = await self._stack.enter_async_context(p.Server(**arguments))
        writer = models.get("*")
        self.has_model = not (allow_no_model and getattr(writer, "model", writer) == "catalogue")

    async def _replace_agent(self, file: AgentFile) -> None:
        faults = Faults()
        # The id stays, even under a new name, so that open sessions go on.
        arguments = agent_arguments(file, self._code, faults) | {"id": self.agent.id}
        faults.raise_any()
        async with AsyncExitStack() as swap:
            with self._naming_the_file():
                agent = await swap.enter_async_context(self.server.replacing_agent(**arguments))
            declaration = await self._declare(file, agent)
        self.agent, self._serving_code = agent, self._code
        self._adopt(declaration)

    async def _declare(self, file: AgentFile, agent: p.Agent) -> Declaration:
        declaration = Declaration(
            file=file,
            folder=self.folder,
            code=self._code,
            watchlist=self._watchlist,
            wrap_tool=self._wrap_tool,
            rest_unjudged_rules=not self.has_model,
        )
        async with agent.editing(clear=True):
            await declaration.apply(agent)
        return declaration

    def _adopt(self, declaration: Declaration) -> None:
        self.file, self.imports = declaration.file, declaration.imports
        self.resting_rules = tuple(declaration.resting)

    @contextmanager
    def _naming_the_file(self) -> Iterator[None]:
        try:
            yield
        except p.ConfigurationError as error:
            raise type(error)(f"{self.path}: {error}") from None
