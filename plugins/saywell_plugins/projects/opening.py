"""Opening a project, or only its store, with no key and without disturbing what is served."""

from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path
from typing import Any, NoReturn

from attrs import evolve

import saywell as p
from saywell.plugin import Component, hookimpl
from saywell.records import Completion, Request
from saywell_plugins.projects.agent_file import AgentFile
from saywell_plugins.projects.arguments import beside, server_arguments
from saywell_plugins.projects.code import ProjectCode
from saywell_plugins.projects.faults import Faults
from saywell_plugins.projects.project import FILE_NAMES, Project, find_agent_file, open_project
from saywell_plugins.projects.yaml_records import read_yaml

NO_MODEL = "catalogue"
_POSTGRES = ("postgresql", "postgres")


class Understudy:
    """Stands where the chat model would, so that selection goes as it does with one."""

    async def generate(self, request: Request, on_text: Callable[[str], None] | None = None) -> Completion:
        raise p.ModelError("this command calls no model.")


class _NoSearch:
    """The selector and vector store of a server that only reads records. The real ones are slow to import."""

    @hookimpl
    def saywell_selectors(self) -> Iterable[Component[Any]]:
        yield Component("no-search", lambda _: self)

    async def index(self, *_: Any, **__: Any) -> NoReturn:
        raise p.SaywellError("This command searches nothing.")

    upsert = get = delete = search = index


def open_trial(
    path: Path, overrides: Mapping[str, Any], **options: Any
) -> AbstractAsyncContextManager[Project]:
    """The project on its own model, with its real store left alone."""
    file = read_yaml(find_agent_file(path), AgentFile)
    allow_no_model = _provider(file, overrides) == NO_MODEL
    return open_project(path, allow_no_model=allow_no_model, **overrides, **options, store="memory")


def open_rehearsal(
    path: Path, overrides: Mapping[str, Any], **options: Any
) -> AbstractAsyncContextManager[Project]:
    """The same for selection alone, which needs no key."""
    if _provider(read_yaml(find_agent_file(path), AgentFile), overrides) != NO_MODEL:
        overrides = {"models": {"*": Understudy()}}
    return open_trial(path, overrides, **options)


def without_model(path: Path) -> dict[str, Any]:
    """The overrides under which a project answers as it does when no model is set."""
    options = read_yaml(find_agent_file(path), AgentFile).without_model
    return {"models": {"*": p.ModelConfig(NO_MODEL, options=options)}}


@asynccontextmanager
async def open_records(path: Path, overrides: Mapping[str, Any]) -> AsyncIterator[p.Server]:
    """A server with no agents, on a store that is already there: the one given, or else the project's."""
    with ProjectCode(_folder_of(path)) as code:
        arguments, no_search = _store_arguments(path, overrides, code), _NoSearch()
        arguments["plugins"].append(no_search)
        async with p.Server(
            **arguments, models={"*": NO_MODEL}, selector="no-search", vector_store=no_search
        ) as server:
            yield server


def _provider(file: AgentFile, overrides: Mapping[str, Any]) -> str | None:
    in_file = file.models.get("react") or file.models.get("*") or file.model
    writer = overrides.get("models", {}).get("*") or in_file
    return getattr(writer, "model", None)


def _folder_of(path: Path) -> Path:
    if not path.exists():
        raise p.ConfigurationError(
            f"There is no project {path}; name its folder, and give an id after its option (see --help)."
        )
    return path if path.is_dir() else path.parent


def _store_arguments(path: Path, overrides: Mapping[str, Any], code: ProjectCode) -> dict[str, Any]:
    """Of agent.yaml, not the models, which may want keys, nor the retention: to look is to delete nothing."""
    file, faults = AgentFile(name="", instructions=""), Faults()
    if "store" not in overrides and (path.is_file() or any((path / name).is_file() for name in FILE_NAMES)):
        whole = read_yaml(find_agent_file(path), AgentFile)
        scheme = (whole.store or "sqlite").partition(":")[0]
        file = evolve(
            file,
            store=whole.store,
            settings={name: settings for name, settings in whole.settings.items() if name == scheme},
            plugins=() if scheme in ("sqlite", *_POSTGRES) else whole.plugins,
        )
    arguments = server_arguments(file, code, overrides, faults)
    faults.raise_any()
    _require_store(arguments["store"], Path(arguments["home"]))
    if (scheme := (arguments["store"] or "").partition(":")[0]) in _POSTGRES:
        arguments["settings"].setdefault(scheme, {})["create"] = False
    return {name: arguments[name] for name in ("home", "store", "settings", "plugins")}


def _require_store(store: str | None, home: Path) -> None:
    if store and store.partition(":")[0] == "memory":
        raise p.ConfigurationError(
            "The store is `memory`, which keeps no records; name another with --store."
        )
    if store in (None, "sqlite"):
        store = f"sqlite:///{home / 'sessions.db'}"
    if store and store.startswith("sqlite:///"):
        file = beside(Path(), store.removeprefix("sqlite:///"))
        if not (file.is_file() and file.stat().st_size):
            raise p.NotFoundError(
                f"There is no store at {file.absolute()}; name a project that has one, or use --store."
            )
