"""What `saywell export` reads: one file, or those that an agent's project lists."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from attrs import frozen

import saywell as p
from saywell.plugin import YamlNode
from saywell_plugins.catalogue_files.entries import Entry
from saywell_plugins.catalogue_files.formats import FORMATS, format_of
from saywell_plugins.catalogue_files.yaml_files import documents

_AGENT_FILES = ("agent.yaml", "agent.yml")


@frozen
class Source:
    path: Path
    reader: str | None
    options: Mapping[str, Any]
    plugins: tuple[str, ...] = ()

    async def entries(self) -> tuple[list[Entry], list[str]]:
        """From Saywell's own formats, every row; from others, the responses that their reader gives."""
        if own := FORMATS.get(self.reader) if self.reader else format_of(self.path):
            return own.entries(self.path, self.options)
        async with p.Server(models={"*": "catalogue"}, store="memory", plugins=self.plugins) as server:
            agent = await server.create_agent(
                "Export", "Holds responses on their way out.", approved_only=True
            )
            imported = await agent.load_responses(self.path, reader=self.reader, **self.options)
        return [Entry.of(response) for response in imported.responses], []  # the agent logs its notices


def project_sources(path: Path) -> list[Source] | None:
    """None unless the path is a project. None of the project's code is run."""
    file = next((path / name for name in _AGENT_FILES if (path / name).is_file()), path)
    if file.is_dir():
        raise p.InvalidInputError(f"{path} has no agent.yaml; name a file, or choose a reader with --reader.")
    if format_of(file) is not FORMATS["yaml"]:
        return None
    match [root.value for root in documents(file)]:
        case [dict(agent)] if "instructions" in agent:
            plugins = tuple(n for n in _listed(agent.get("plugins")) if isinstance(n, str) and ":" not in n)
            return [_source(entry, file, plugins) for entry in _listed(agent.get("responses"))]
    return None


def _listed(node: YamlNode | None) -> list[Any]:
    value = node and node.data()
    return value if isinstance(value, list) else [value] if value else []


def _source(entry: Any, file: Path, plugins: tuple[str, ...]) -> Source:
    match {"reader": None, **(entry if isinstance(entry, dict) else {"path": entry})}:
        case {"path": str(path), "reader": str() | None as reader, **options}:
            return Source(file.parent / path, reader, options, plugins)
    raise p.InvalidInputError(f"{file.name}: each of `responses` must be a path, or a mapping with a `path`.")
