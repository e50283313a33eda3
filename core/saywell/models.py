"""Configured models, with the deadline, retries and rate limit that every provider gets."""

import asyncio
import os
import random
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, TypeVar

from aiolimiter import AsyncLimiter
from attrs import frozen

from saywell.contracts import ChatModel, Embedder, Moderator, Tokenizer, Vector
from saywell.errors import ConfigurationError, ModelError, NoModelError, SaywellError, UnusableAnswerError
from saywell.loading import Registration
from saywell.once import Once
from saywell.records import ModelConfig, Route
from saywell.routing import RouteTable, parse_selectors
from saywell.tasks import bounded
from saywell.workshop import Workshop, call_factory, settings_for

T = TypeVar("T")

ModelChoice = str | ModelConfig | ChatModel | Embedder | Tokenizer | Moderator
_CONTRACTS: Mapping[str, Any] = {
    "generation": ChatModel,
    "embedding": Embedder,
    "tokenizer": Tokenizer,
    "moderation": Moderator,
}


class Model:
    def __init__(
        self,
        instance: Any,
        config: ModelConfig,
        workshop: Workshop,
        *,
        writes: bool,
        fallback: "Model | None",
    ) -> None:
        self.instance = instance
        self.config = config
        self.writes = writes
        self.fallback = fallback
        self.opened = Once(lambda: workshop.enter(instance))
        self._limiters: dict[Route, AsyncLimiter] = {}

    async def call(
        self,
        route: Route,
        attempt: Callable[[Any], Awaitable[T]],
        may_retry: Callable[[], bool] = lambda: True,
    ) -> T:
        """Run `attempt` on the provider's model. Whatever goes wrong becomes a `ModelError`."""
        try:
            await self.opened()
            return await bounded(self._with_retries(route, attempt, may_retry), self.config.timeout)
        except TimeoutError:
            late = f"no answer within {self.config.timeout:g} s; check the server, or raise the timeout."
            failure: SaywellError = ModelError(late)
        except SaywellError as error:
            failure = error
        except Exception as error:
            failure = ModelError(f"{type(error).__name__}: {error}", quote=str(error))
        kind = UnusableAnswerError if isinstance(failure, UnusableAnswerError) else ModelError
        raise kind(
            f"{self.config.model} failed on the route {route}: {self._without_key(str(failure))}",
            quote=self._without_key(failure.quote) if isinstance(failure, ModelError) else "",
        )

    def _without_key(self, text: str) -> str:
        key = self.config.api_key
        return text.replace(key, "[key]") if key and len(key) > 7 else text

    async def _with_retries(
        self, route: Route, attempt: Callable[[Any], Awaitable[T]], may_retry: Callable[[], bool]
    ) -> T:
        tries = 0
        while True:
            await self._wait_for_rate_limit(route)
            try:
                return await attempt(self.instance)
            except ModelError as error:
                pause = (
                    0.25 * 2**tries * random.uniform(1, 1.5)
                    if error.retry_after is None
                    else error.retry_after
                )
                tries += 1
                worth_waiting = pause < self.config.timeout / 2
                if not (error.transient and tries <= self.config.retries and worth_waiting and may_retry()):
                    raise
            await asyncio.sleep(pause)

    async def _wait_for_rate_limit(self, route: Route) -> None:
        if per_minute := self.config.rate_limit:
            if route not in self._limiters:
                # Calls are spaced out, with at most a second's worth at once.
                burst = max(1.0, per_minute / 60)
                self._limiters[route] = AsyncLimiter(burst, burst * 60 / per_minute)
            await self._limiters[route].acquire()


@frozen
class RoutedEmbedder:
    """An embedder as selectors get it: under its route's deadline."""

    _model: Model
    _route: Route

    @property
    def identity(self) -> str:
        return str(self._model.instance.identity)

    async def embed(self, texts: Sequence[str]) -> Sequence[Vector]:
        vectors: Sequence[Vector] = await self._model.call(self._route, lambda model: model.embed(texts))
        return vectors

    async def estimate(self, texts: Sequence[str]) -> Sequence[Vector] | None:
        if not hasattr(self._model.instance, "estimate"):
            return None
        vectors: Sequence[Vector] | None = await self._model.call(self._route, lambda m: m.estimate(texts))
        return vectors


class ModelPool:
    """One model for each distinct choice on a server."""

    def __init__(self, workshop: Workshop) -> None:
        self._workshop = workshop
        self._models: dict[tuple[object, str], tuple[ModelChoice, Model]] = {}

    def table(
        self, models: Mapping[str, ModelChoice] | None, inherited: RouteTable[Model] | None
    ) -> RouteTable[Model]:
        entries = parse_selectors(models, "models")
        return RouteTable(
            ((s, self.get(choice, next(iter(s.routes)).kind)) for s, choice in entries), inherited
        )

    def defaults(self, *, with_generation: bool) -> RouteTable[Model]:
        """Local embeddings and tokenizer, and if wanted the model that the environment points to."""
        choices: dict[str, ModelChoice] = {}
        for found in self._workshop.registry.defaults("route_models"):
            for selector, kind in (("embedding.*", "embedding"), ("tokenizer", "tokenizer")):
                if getattr(found.component, kind):
                    choices[selector] = found.name
        if with_generation:
            choices["*"] = self._from_environment()
        return self.table(choices, None)

    def get(self, choice: ModelChoice, kind: str) -> Model:
        key = (choice if isinstance(choice, str) else id(choice), kind)
        if key not in self._models:
            self._models[key] = (choice, self._make(choice, kind))
        return self._models[key][1]

    def _make(self, choice: ModelChoice, kind: str) -> Model:
        writes = True
        if isinstance(choice, str | ModelConfig):
            config = ModelConfig(choice) if isinstance(choice, str) else choice
            source = self._provider(config)
            if (factory := getattr(source.component, kind)) is None:
                raise ConfigurationError(f"The {source} has no {kind} models; choose another for that route.")
            options = settings_for(source, config.options)
            instance = call_factory(
                source, lambda config: factory(config, options), config, (_CONTRACTS[kind],)
            )
            writes = source.component.writes
        elif isinstance(choice, _CONTRACTS[kind]):
            own = getattr(choice, "config", None)
            instance, config = (
                choice,
                own if isinstance(own, ModelConfig) else ModelConfig(type(choice).__name__),
            )
        else:
            raise ConfigurationError(
                f"A {type(choice).__name__} is no {kind} model; give 'provider:model' or a ModelConfig."
            )
        if config.timeout <= 0 or (config.rate_limit is not None and config.rate_limit <= 0):
            raise ConfigurationError(f"The timeout and rate_limit of {config.model} must be above 0.")
        if config.fallback and kind == "embedding":
            raise ConfigurationError(
                "An embedding model takes no fallback, since vectors differ between models."
            )
        fallback = self.get(config.fallback, kind) if config.fallback else None
        if fallback and not fallback.writes:
            raise ConfigurationError(
                f"{fallback.config.model} does not write, so it cannot be a fallback model."
            )
        return Model(instance, config, self._workshop, writes=writes, fallback=fallback)

    def _provider(self, config: ModelConfig) -> Registration:
        try:
            return self._workshop.registry.find("route_models", config.provider)
        except ConfigurationError as error:
            if config.name or not any(map(str.isdigit, config.provider)):
                raise
            raise type(error)(f"Put the provider first, as in 'PROVIDER:{config.model}'. {error}") from None

    def _from_environment(self) -> ModelChoice:
        if model := os.environ.get("SAYWELL_MODEL"):
            return ModelConfig(model, base_url=os.environ.get("SAYWELL_BASE_URL"))
        providers = self._workshop.registry.enabled("route_models")
        keyed = {
            found.component.key_variable: found.name for found in providers if found.component.key_variable
        }
        for variable, provider in keyed.items():
            if os.environ.get(variable):
                return provider
        raise NoModelError(
            f"No model is set up: set {' or '.join([*keyed, 'SAYWELL_MODEL'])}, or pass "
            "models={'*': ...} with 'provider:model', ModelConfig('compatible:NAME', base_url=...) for your "
            "own server, or 'catalogue' to answer from exact responses with no model."
        )
