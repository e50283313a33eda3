"""Makes components from their registrations, and closes them when the server closes."""

import inspect
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, contextmanager
from pathlib import Path
from typing import Any, Generic, TypeVar

from attrs import frozen

from saywell import contracts
from saywell.components import Setup
from saywell.conversion import configured
from saywell.errors import ConfigurationError, PluginError, SaywellError, suggest
from saywell.loading import Registration, Registry
from saywell.prompting import PromptBuilder
from saywell.records import Entry

T = TypeVar("T")

CONTRACTS: Mapping[str, tuple[Any, ...]] = {
    "prompt_builders": (PromptBuilder,),
    "default_prompts": (contracts.PromptLibrary,),
    "field_providers": (Callable,),
    "template_filters": (Callable,),
    "retrievers": (Callable,),
    "selectors": (contracts.Selector,),
    "rule_matchers": (contracts.RuleMatcher,),
    "reviewers": (contracts.MessageReviewer, contracts.ToolReviewer),
    "exit_checks": (contracts.ExitCheck,),
    "vector_stores": (contracts.VectorStore,),
    "session_stores": (contracts.SessionStore,),
    "finalizers": (contracts.Finalizer,),
    "observers": (contracts.Observer,),
    "catalogue_readers": (contracts.CatalogueReader,),
    "front_ends": (contracts.FrontEnd,),
}


@frozen
class Made(Generic[T]):
    """A component with where it came from, so that an error can say whose it is."""

    value: T
    source: Registration

    @property
    def name(self) -> str:
        return self.source.name


class Workshop:
    def __init__(
        self,
        registry: Registry,
        stack: AsyncExitStack,
        settings: Mapping[str, Mapping[str, Any]],
        data_dir: Path | None,
        index: Callable[[str, Sequence[Entry]], Awaitable[contracts.Index]],
    ) -> None:
        self.registry = registry
        self._stack = stack
        self._settings = settings
        self._data_dir = data_dir
        self._index = index
        self._made: dict[tuple[str, str], Made[Any]] = {}

        known = {
            found.name for found in registry.all() if found.component.settings and found.kind in CONTRACTS
        }
        for name in settings.keys() - known:
            raise ConfigurationError(f"No component called {name!r} takes settings; {suggest(name, known)}")

    async def make(
        self, source: Registration, settings: Mapping[str, Any] | None = None, url: str | None = None
    ) -> Made[Any]:
        """One for the whole server, unless it is given settings of its own."""
        key = (source.kind, source.name)
        if not settings and key in self._made:
            return self._made[key]
        shared = self._settings.get(source.name, {}) if source.component.settings else {}
        setup = Setup(
            settings=settings_for(source, {**shared, **(settings or {})}),
            data_dir=self._data_dir,
            url=url,
            index=self._index,
        )
        value = call_factory(source, source.component.factory, setup, CONTRACTS[source.kind])
        with _blaming(source, "opened"):
            made = Made(await self.enter(value), source)
        if not settings:
            self._made[key] = made
        return made

    async def choose(self, kind: str, name: str | None, url: str | None = None) -> Any:
        return (await self.make(self.registry.choose(kind, name), url=url)).value

    async def enabled(self, kind: str) -> list[Made[Any]]:
        return [await self.make(source) for source in self.registry.enabled(kind)]

    async def enter(self, value: T) -> T:
        if isinstance(value, AbstractAsyncContextManager):
            await self._stack.enter_async_context(value)
        return value


def settings_for(source: Registration, given: Mapping[str, Any]) -> Any:
    if source.component.settings is not None:
        return configured(given, source.component.settings, f"The {source}")
    if given:
        raise ConfigurationError(f"The {source} takes no settings, so remove {', '.join(given)}.")
    return None


def call_factory(
    source: Registration, factory: Callable[[Any], Any], argument: Any, expected: tuple[Any, ...]
) -> Any:
    with _blaming(source, "made"):
        value = factory(argument)
    if inspect.iscoroutine(value):
        value.close()
        raise PluginError(f"The {source} has an async factory; make it plain, and connect in __aenter__.")
    if isinstance(value, type):
        raise PluginError(f"The {source} made the class {value.__name__}; return an instance of it.")
    if not isinstance(value, expected):
        names = " or ".join(contract.__name__ for contract in expected)
        raise PluginError(f"The {source} made a {type(value).__name__}, which is not a {names}.")
    return value


@contextmanager
def _blaming(source: Registration, done: str) -> Iterator[None]:
    try:
        yield
    except SaywellError:
        raise
    except Exception as error:
        raise PluginError(f"The {source} could not be {done}: {type(error).__name__}: {error}") from error
