"""Components made from their entry points, as a server would make them. Nothing is entered."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from saywell.components import Setup
from saywell.contracts import Index
from saywell.errors import ConfigurationError, suggest
from saywell.loading import Registry
from saywell.records import Entry, ModelConfig
from saywell.testing.doubles import WordIndex
from saywell.workshop import CONTRACTS, call_factory, settings_for


def installed(
    kind: str, name: str, data_dir: Path | None = None, settings: Mapping[str, Any] | None = None
) -> Any:
    """`kind` is a hook's name without `saywell_`. What the component indexes is ranked by shared words."""
    if kind not in CONTRACTS:
        raise ConfigurationError(f"There is no kind of component called {kind!r}; {suggest(kind, CONTRACTS)}")
    source = Registry().find(kind, name)
    setup = Setup(settings=settings_for(source, settings or {}), data_dir=data_dir, index=_index)
    return call_factory(source, source.component.factory, setup, CONTRACTS[kind])


def installed_model(model: ModelConfig | str, kind: str = "generation") -> Any:
    """`kind` is `generation`, `embedding`, `tokenizer` or `moderation`."""
    config = ModelConfig(model) if isinstance(model, str) else model
    source = Registry().find("route_models", config.provider)
    if (factory := getattr(source.component, kind, None)) is None:
        raise ConfigurationError(f"The {source} has no {kind} models.")
    return factory(config, settings_for(source, config.options))


async def _index(collection: str, entries: Sequence[Entry]) -> Index:
    return WordIndex(entries)
