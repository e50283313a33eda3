"""The components that all of a server's agents share."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime

from attrs import Factory, frozen

from saywell import contracts
from saywell.container import Container
from saywell.errors import ConfigurationError
from saywell.memory import give_back_freed_memory
from saywell.models import Model, ModelChoice, ModelPool, RoutedEmbedder
from saywell.prompting import PromptAssembler, PromptBuilder
from saywell.records import Effort, Entry, FieldProvider, Route
from saywell.routing import RouteTable, parse_selectors
from saywell.templates import Templates
from saywell.workshop import Made, Workshop

BuilderChoice = type[PromptBuilder] | PromptBuilder | str


@frozen
class Routes:
    """Which model and which builder serve each route at each effort, for a server or for an agent."""

    models: RouteTable[Model]
    builders: RouteTable[PromptAssembler]
    _unadapted: PromptAssembler = Factory(lambda: PromptAssembler(PromptBuilder()))

    async def overridden(
        self,
        models: Mapping[str, ModelChoice] | None,
        prompts: Mapping[str, BuilderChoice] | None,
        pool: ModelPool,
        workshop: Workshop,
    ) -> "Routes":
        builders = []
        for selector, choice in parse_selectors(prompts, "prompts"):
            if all(route.kind != "generation" for route in selector.routes):
                raise ConfigurationError(f"{selector.text!r} carries no prompt, so remove it from `prompts`.")
            builders.append((selector, PromptAssembler(await _builder(choice, workshop))))
        return Routes(pool.table(models, self.models), RouteTable(builders, self.builders))

    def model(self, route: Route, effort: Effort) -> Model:
        """A route with a prompt but no model of its own is served by the writer's."""
        found = self.models.get(route, effort)
        if found is None and route.kind == "generation":
            found = self.models.get(Route.REACT, effort)
        if found is None:
            raise ConfigurationError(
                f"No model serves the route {route} at {effort.name} effort; add it to `models`."
            )
        return found

    def assembler(self, route: Route, effort: Effort) -> PromptAssembler:
        return self.builders.get(route, effort) or self._unadapted


async def _builder(choice: BuilderChoice, workshop: Workshop) -> PromptBuilder:
    builder = await workshop.choose("prompt_builders", choice) if isinstance(choice, str) else choice
    if isinstance(builder, type) and issubclass(builder, PromptBuilder):
        return builder()
    if not isinstance(builder, PromptBuilder):
        raise ConfigurationError(
            f"{choice!r} is no prompt builder; give a PromptBuilder subclass, instance or name."
        )
    return builder


@frozen(kw_only=True)
class Services:
    workshop: Workshop
    pool: ModelPool
    routes: Routes
    container: Container
    clock: Callable[[], datetime]
    store: contracts.SessionStore
    vectors: contracts.VectorStore
    selector: contracts.Selector
    matcher: contracts.RuleMatcher
    prompts: contracts.PromptLibrary
    templates: Templates
    field_providers: Sequence[Made[FieldProvider]]
    exit_checks: Sequence[Made[contracts.ExitCheck]]
    finalizers: Sequence[Made[contracts.Finalizer]]
    observers: Sequence[Made[contracts.Observer]]

    async def vectors_of(
        self, entries: Sequence[Entry], model: Model, route: Route
    ) -> Mapping[str, Mapping[str, contracts.Vector]] | None:
        if not isinstance(self.selector, contracts.VectorSource):
            return None
        await model.opened()
        return await self.selector.vectors_of(entries, RoutedEmbedder(model, route), self.vectors)

    async def index(
        self, collection: str, entries: Sequence[Entry], model: Model, route: Route
    ) -> contracts.Index:
        await model.opened()
        index = await self.selector.index(collection, entries, RoutedEmbedder(model, route), self.vectors)
        await asyncio.to_thread(give_back_freed_memory)
        return index
