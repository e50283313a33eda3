"""From agent.yaml to the arguments of `Server` and `create_agent`."""

import os
import re
from collections.abc import Mapping
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

from attrs import asdict

import saywell as p
from saywell.records import Route
from saywell_plugins.projects.agent_file import (
    AgentFile,
    AgentPart,
    Limits,
    ModelEntry,
    Reference,
    ServerPart,
)
from saywell_plugins.projects.code import ProjectCode
from saywell_plugins.projects.faults import Faults

_PATH_SETTINGS = ("folder", "path")
_NOT_FOR_CHAT_MODELS = tuple({route.kind for route in Route} - {"generation"})


def server_arguments(
    file: AgentFile, code: ProjectCode, overrides: Mapping[str, Any], faults: Faults
) -> dict[str, Any]:
    """`models` and `plugins` in the overrides add to the file's. The others take the place of the file's."""
    arguments = _given(file, ServerPart)
    days, limits = arguments.pop("retention_days", None), arguments.pop("limits")
    del arguments["without_model"]
    entries = {"*": arguments.pop("model"), **file.models} if file.model else file.models
    arguments |= {
        "home": os.environ.get("SAYWELL_HOME") or code.folder / ".saywell",
        "store": file.store and _store_beside(file.store, code.folder),
        "settings": {name: with_paths(settings, code.folder) for name, settings in file.settings.items()},
        "retention": None if days is None else timedelta(days=min(days, 365_000)),
        "initialize_container": partial(_set_limits, limits),
    }
    models = overrides.get("models") or {}
    configs = {}
    for selector, entry in not_overridden(entries, models).items():
        with faults.at(entry.place):
            configs[selector] = model_config(entry)
    plugins = [_named_or_imported(plugin, code, faults) for plugin in file.plugins]
    added = {"models": {**configs, **models}, "plugins": [*plugins, *overrides.get("plugins", ())]}
    return {**arguments, **overrides, **added}


def agent_arguments(file: AgentFile, code: ProjectCode, faults: Faults) -> dict[str, Any]:
    return _given(file, AgentPart) | {
        "prompts": {route: _named_or_imported(name, code, faults) for route, name in file.prompts.items()},
        "forbidden": [item if isinstance(item, str) else re.compile(item.pattern) for item in file.forbidden],
        "on_giving_up": imported(file.on_giving_up, code, faults),
    }


def not_overridden(models: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """An override of `*` stands for every chat model, even those that are routed more narrowly."""
    return {
        selector: model
        for selector, model in models.items()
        if selector not in overrides and ("*" not in overrides or selector.startswith(_NOT_FOR_CHAT_MODELS))
    }


def imported(reference: Reference | None, code: ProjectCode, faults: Faults) -> Any:
    if reference:
        with faults.at(reference.place):
            return code.resolve(reference.name)
    return None


def with_paths(settings: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """A component's settings, with those that name a file or folder taken from beside agent.yaml."""
    return {
        name: str(beside(folder, value)) if name in _PATH_SETTINGS and type(value) is str else value
        for name, value in settings.items()
    }


def beside(folder: Path, path: str) -> Path:
    return folder / os.path.expanduser(path)  # noqa: PTH111, as Path's own raises for a name like ~help


def model_config(entry: ModelEntry) -> p.ModelConfig:
    key = entry.api_key_env and os.environ.get(entry.api_key_env)
    if entry.api_key_env and not key:
        raise p.ConfigurationError(f"{entry.api_key_env} is not set; set it to the key for {entry.model}.")
    own = ("place", "api_key_env", "fallback")
    given = asdict(entry, recurse=False, filter=lambda key, value: value is not None and key.name not in own)
    fallback = model_config(entry.fallback) if entry.fallback else None
    return p.ModelConfig(**given, api_key=key, fallback=fallback)


def _given(file: AgentFile, part: type) -> dict[str, Any]:
    return {key: value for key in part.__annotations__ if (value := getattr(file, key)) is not None}


def _named_or_imported(reference: Reference, code: ProjectCode, faults: Faults) -> Any:
    return imported(reference, code, faults) if reference.is_import else reference.name


def _store_beside(store: str, folder: Path) -> str:
    file = store.removeprefix("sqlite:///")
    return store if file == store else f"sqlite:///{beside(folder, file)}"


async def _set_limits(limits: Limits, container: p.Container) -> None:
    for name, value in asdict(limits, filter=lambda _, value: value is not None).items():
        if name == "max_reviewer_canned_responses":
            container[p.Reviewer].max_canned_responses = value
        else:
            setattr(container[p.Responder], name, value)
