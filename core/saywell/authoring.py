"""The half of `Agent` that declares its catalogue."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any, TypedDict, Unpack

from attrs import asdict, evolve

from saywell.arguments import callback, id_of, ids_of, listed, refuse_unknown
from saywell.conversion import configured
from saywell.errors import InvalidInputError
from saywell.handles import RuleHandle, VariableHandle, make_retriever
from saywell.records import (
    CannedResponse,
    Catalogue,
    Customer,
    Effort,
    FieldProvider,
    Imported,
    Matcher,
    Retriever,
    Rule,
    Term,
    Tool,
    Variable,
    Weight,
)
from saywell.tools import tool
from saywell.turn.runtime import Runtime
from saywell.validation import check_disclosures, check_rule

logger = logging.getLogger("saywell.files")

Response = CannedResponse | str


class ResponseOptions(TypedDict, total=False):
    id: str | None
    note: str | None
    signals: Sequence[str]
    field_dependencies: Sequence[str]
    exact: bool
    once_per_session: bool
    only_with_policy: bool
    locale: str | None
    variant_of: Response | None
    valid_from: date | str | None
    valid_until: date | str | None
    approved_by: str | None


class RuleOptions(TypedDict, total=False):
    id: str | None
    signals: Sequence[str]
    weight: Weight | str
    matcher: Matcher | None
    canned_responses: Sequence[Response]
    canned_response_field_provider: FieldProvider | None
    disclosures: Sequence[Response]
    trigger_effort: Effort | str | None
    trigger_message_review: bool
    trigger_tool_review: bool


class Authoring:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._editor = runtime.editor

    @property
    def catalogue(self) -> Catalogue:
        """The version that the next turn will see."""
        return self._editor.catalogue

    async def create_canned_response(
        self, template: str, **options: Unpack[ResponseOptions]
    ) -> CannedResponse:
        """Add approved wording: an example for the writer and reviewer or, if `exact`, text to insert."""
        refuse_unknown(options, ResponseOptions)
        editor = await self._editor.when_free()
        return editor.add_response(_response({**options, "template": template}))

    async def update_canned_response(
        self, response: Response, *, template: str | None = None, **changes: Unpack[ResponseOptions]
    ) -> CannedResponse:
        """Change a response's template or options. Its id stays."""
        refuse_unknown(changes, ResponseOptions)
        editor = await self._editor.when_free()
        current = editor.response(id_of(response))
        fixed = {"id": current.id, "template": current.template if template is None else template}
        return editor.replace_response(_response({**asdict(current), **changes, **fixed}))

    async def delete_canned_response(self, response: Response) -> None:
        editor = await self._editor.when_free()
        editor.remove_response(id_of(response))

    async def load_responses(
        self, /, path: str | PathLike[str], *, reader: str | None = None, **options: Any
    ) -> Imported:
        """Load a file, all or nothing, in place of whatever the same file gave before."""
        file, workshop = Path(path), self._runtime.services.workshop
        if reader:
            chosen = await workshop.choose("catalogue_readers", reader)
        else:
            readers = [made.value for made in await workshop.enabled("catalogue_readers")]
            chosen = next((candidate for candidate in reversed(readers) if candidate.recognises(file)), None)
        if chosen is None:
            names = ", ".join(source.name for source in workshop.registry.all("catalogue_readers"))
            raise InvalidInputError(f"No reader recognises {file.name}; choose one with reader=: {names}.")
        imported: Imported = await chosen.read(file, options)
        added = await self._editor.replace_file(str(file.resolve()), imported.responses)  # noqa: ASYNC240
        for notice in imported.notices:
            logger.warning("%s", notice)
        return evolve(imported, responses=tuple(added))

    async def create_policy(
        self, content: str, *, tools: Sequence[Tool | Callable[..., Any]] = (), **options: Unpack[RuleOptions]
    ) -> RuleHandle:
        """Add a rule in plain language."""
        made = tuple(given if isinstance(given, Tool) else tool(given) for given in listed(tools, "tools"))
        return await self._add_rule(evolve(_rule(content, options), tools=made))

    async def create_observation(self, condition: str, **options: Unpack[RuleOptions]) -> RuleHandle:
        """Name a situation, for its triggers and relations. The writer is never shown it."""
        return await self._add_rule(evolve(_rule(condition, options), is_observation=True))

    async def delete_rule(self, rule: RuleHandle | str) -> None:
        """Delete a policy or an observation."""
        editor = await self._editor.when_free()
        editor.remove_rule(id_of(rule))

    async def create_term(self, name: str, description: str, synonyms: Sequence[str] = ()) -> Term:
        term = configured({"name": name, "description": description, "synonyms": synonyms}, Term, "The term")
        editor = await self._editor.when_free()
        editor.add_term(term)
        return term

    async def create_variable(
        self,
        name: str,
        description: str | None = None,
        *,
        default: Any = None,
        load: Callable[[Customer], Awaitable[Any]] | None = None,
    ) -> VariableHandle:
        """Declare a value kept for each customer. `load` fetches it each turn for those with none stored."""
        load = load and callback(load, "A variable's `load`")
        editor = await self._editor.when_free()
        editor.add_variable(Variable(name=name, description=description, default=default, load=load))
        return VariableHandle(name, self._runtime)

    async def attach_retriever(self, retriever: Retriever | str, **settings: Any) -> None:
        """Run a function, or a registered retriever, on every turn."""
        made = await make_retriever(retriever, settings, self._runtime)
        editor = await self._editor.when_free()
        editor.add_retriever(made)

    async def set_opening_disclosures(self, disclosures: Sequence[Response]) -> None:
        """Have each session's first reply begin with these responses."""
        ids = ids_of(disclosures, "disclosures")
        await check_disclosures(ids, self._runtime)
        editor = await self._editor.when_free()
        editor.set_opening_disclosures(ids)

    @asynccontextmanager
    async def editing(self, *, clear: bool = False) -> AsyncIterator[None]:
        """Changes made inside go live together, or not at all. With `clear` they start from nothing."""
        async with self._editor.batch(clear=clear):
            yield

    async def _add_rule(self, rule: Rule) -> RuleHandle:
        await check_rule(rule, self._runtime)
        editor = await self._editor.when_free()
        return RuleHandle(editor.add_rule(rule).id, self._runtime)


def _response(options: dict[str, Any]) -> CannedResponse:
    given = {name: value for name, value in options.items() if value is not None or name == "template"}
    if "variant_of" in given:
        given["variant_of"] = id_of(given["variant_of"])
    response = configured(given, CannedResponse, "The canned response")
    return response if response.note is None or response.note.strip() else evolve(response, note=None)


def _rule(content: str, options: RuleOptions) -> Rule:
    refuse_unknown(options, RuleOptions)
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    matcher, provider = given.pop("matcher", None), given.pop("canned_response_field_provider", None)
    for name in ("canned_responses", "disclosures"):
        given[name] = ids_of(given.get(name, ()), name)
    types = Rule.__annotations__
    return Rule(
        **{"id": "", **{name: configured(value, types[name], f"`{name}`") for name, value in given.items()}},
        content=content,
        matcher=matcher and callback(matcher, "A matcher"),
        field_provider=provider and callback(provider, "A field provider"),
    )
