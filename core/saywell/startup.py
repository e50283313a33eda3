"""From the arguments of `Server` and `create_agent` to running components. No model is called."""

import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AsyncExitStack
from datetime import datetime
from pathlib import Path
from typing import Any, TypedDict

from attrs import evolve

from saywell import contracts
from saywell.arguments import callback, listed, refuse_unknown
from saywell.container import Container
from saywell.conversion import configured
from saywell.editing import CatalogueEditor
from saywell.errors import ConfigurationError
from saywell.limits import MAX_ID, check_text
from saywell.loading import Registry
from saywell.models import ModelChoice, ModelPool
from saywell.records import AgentProfile, CannedResponse, Effort, Entry, Route, digest
from saywell.routing import RouteTable, parse_selectors
from saywell.services import BuilderChoice, Routes, Services
from saywell.templates import Templates
from saywell.turn.exit_checks import in_order
from saywell.turn.review import Panel
from saywell.turn.runtime import OnGivingUp, Runtime
from saywell.validation import check_agent, check_disclosures
from saywell.workshop import Workshop


class ServerOptions(TypedDict, total=False):
    models: Mapping[str, ModelChoice] | None
    prompts: Mapping[str, BuilderChoice] | None
    plugins: Sequence[object]
    """Plugin objects, and the names of installed plugins to enable."""
    disable: Sequence[str]
    """Names of plugins, or of built-in components."""
    settings: Mapping[str, Mapping[str, Any]] | None
    """By the name of the component."""
    store: str | None
    vector_store: str | contracts.VectorStore | None
    selector: str | None
    rule_matcher: str | None
    default_prompts: str | None
    initialize_container: Callable[[Container], Awaitable[None]] | None
    clock: Callable[[], datetime]
    """What decides today's date."""


class AgentOptions(TypedDict, total=False):
    id: str | None
    effort: Effort | str
    message_review: bool
    tool_review: bool
    reviewers: Sequence[str] | None
    models: Mapping[str, ModelChoice] | None
    prompts: Mapping[str, BuilderChoice] | None
    approved_only: bool
    fallback: str | None
    no_match: str | None
    forbidden: Sequence[str | re.Pattern[str]]
    opening_disclosures: Sequence[CannedResponse | str]
    """Templates, since the agent has no responses yet. `set_opening_disclosures` takes responses."""
    fallback_locale: str | None
    timezone: str | None
    on_giving_up: OnGivingUp | None


async def start_services(options: ServerOptions, data_dir: Path | None, stack: AsyncExitStack) -> Services:
    async def index(collection: str, entries: Sequence[Entry]) -> contracts.Index:
        model = routes.model(Route.EMBED_RESPONSES, Effort.MEDIUM)
        return await services.index(collection, entries, model, Route.EMBED_RESPONSES)

    store, models = options.get("store"), options.get("models")
    registry = Registry(
        listed(options.get("plugins") or (), "plugins"), listed(options.get("disable") or (), "disable")
    )
    registry.check()
    workshop = Workshop(registry, stack, options.get("settings") or {}, data_dir, index)
    pool = ModelPool(workshop)
    routed = {route.kind for selector, _ in parse_selectors(models, "models") for route in selector.routes}
    defaults = Routes(pool.defaults(with_generation="generation" not in routed), RouteTable([]))
    routes = await defaults.overridden(models, options.get("prompts"), pool, workshop)
    container = Container()
    if initialize := options.get("initialize_container"):
        await callback(initialize, "initialize_container")(container)
    services: Services = Services(
        workshop=workshop,
        pool=pool,
        routes=routes,
        container=container,
        clock=options.get("clock", datetime.now),
        selector=await workshop.choose("selectors", options.get("selector")),
        matcher=await workshop.choose("rule_matchers", options.get("rule_matcher")),
        prompts=await workshop.choose("default_prompts", options.get("default_prompts")),
        templates=Templates({made.name: made.value for made in await workshop.enabled("template_filters")}),
        field_providers=await workshop.enabled("field_providers"),
        exit_checks=in_order(await workshop.enabled("exit_checks")),
        vectors=await _vector_store(options.get("vector_store"), workshop),
        store=await workshop.choose("session_stores", _scheme(store), url=store),
        finalizers=await workshop.enabled("finalizers"),
        observers=await workshop.enabled("observers"),
    )
    return services


async def start_agent(name: str, instructions: str, options: AgentOptions, services: Services) -> Runtime:
    refuse_unknown(options, AgentOptions)
    check_text(name, "An agent's name", MAX_ID)
    given: dict[str, Any] = {option: value for option, value in options.items() if value is not None}
    routes = await services.routes.overridden(
        given.pop("models", None), given.pop("prompts", None), services.pool, services.workshop
    )
    panel = await Panel.of(given.pop("reviewers", None), services.workshop)
    forbidden = listed(given.pop("forbidden", ()), "forbidden")
    opening = listed(given.pop("opening_disclosures", ()), "opening_disclosures")
    on_giving_up = given.pop("on_giving_up", None)
    default_id = re.sub(r"[\W_]+", "-", name.casefold()).strip("-") or digest(name)
    profile = configured(
        {"id": default_id, "name": name, "instructions": instructions, **given}, AgentProfile, "The agent"
    )
    approved_only = profile.approved_only or not routes.model(Route.REACT, profile.effort).writes
    runtime = Runtime(
        profile=evolve(profile, forbidden=forbidden, approved_only=approved_only),
        services=services,
        routes=routes,
        panel=panel,
        editor=CatalogueEditor(services.templates),
        on_giving_up=on_giving_up and callback(on_giving_up, "on_giving_up"),
    )
    await check_agent(runtime)
    opening_ids = [runtime.editor.add_response(_opening(given)).id for given in opening]
    await check_disclosures(opening_ids, runtime)
    runtime.editor.set_opening_disclosures(opening_ids)
    runtime.editor.keep_as_base()
    return runtime


def _opening(given: CannedResponse | str) -> CannedResponse:
    if isinstance(given, CannedResponse):
        return given
    # `only_with_policy` keeps it from the writer, who has no other use for it.
    return CannedResponse(template=given, exact=True, once_per_session=True, only_with_policy=True)


def _scheme(store: str | None) -> str | None:
    if store is None:
        return None
    scheme = store.partition(":")[0] if isinstance(store, str) else ""
    if not re.fullmatch(r"[A-Za-z][\w+-]*", scheme):
        raise ConfigurationError(
            "`store` is 'memory' or a URL, such as 'sqlite:///chats.db' or 'postgresql://host/db'."
        )
    return scheme


async def _vector_store(
    choice: str | contracts.VectorStore | None, workshop: Workshop
) -> contracts.VectorStore:
    if choice is None or isinstance(choice, str):
        chosen: contracts.VectorStore = await workshop.choose("vector_stores", choice)
        return chosen
    if not isinstance(choice, contracts.VectorStore):
        raise ConfigurationError(
            f"A {type(choice).__name__} is no vector store; give a registered name or an instance."
        )
    return await workshop.enter(choice)
