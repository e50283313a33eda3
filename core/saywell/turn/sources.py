"""Retrievers and field providers. Fields are fetched again after tools, which may have changed them."""

import logging
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from typing import Any

from attrs import frozen

from saywell.conversion import plain
from saywell.records import CannedResponse, Catalogue, FieldProvider, RetrieverResult, Rule, TurnContext
from saywell.tasks import bounded, bounded_unless_built_in, describe, together
from saywell.turn.desk import Desk
from saywell.turn.fields import Source
from saywell.workshop import Made

logger = logging.getLogger("saywell")

Callback = Callable[[TurnContext], Awaitable[Any]]


@frozen
class Gathered:
    data: tuple[Any, ...]
    supplied: Sequence[str]
    """The retrievers' texts, and the ids of their responses."""
    retrieved: Sequence[Source]
    provided: Sequence[Source]


class Sources:
    def __init__(self, catalogue: Catalogue, providers: Sequence[Made[FieldProvider]], desk: Desk) -> None:
        self._catalogue = catalogue
        self._providers = {id(made.value): made for made in providers}
        self._desk = desk
        self._results: dict[int, Any] = {}
        self._fetched_at = ("", 0)

    async def gather(self, context: TurnContext, matched: Sequence[Rule]) -> Gathered:
        self._forget_what_is_stale(context)
        retrievers = _distinct(
            *(("the agent's retriever", retriever) for retriever in self._catalogue.retrievers),
            *((f"retriever of {rule.id}", retriever) for rule in matched for retriever in rule.retrievers),
        )
        providers = _distinct(
            *((f"provider of {rule.id}", rule.field_provider) for rule in matched if rule.field_provider),
            *((made.name, made.value) for made in self._providers.values()),
        )
        await together(
            self._run(source, callback, context, expected)
            for expected, callbacks in ((RetrieverResult, retrievers), (Mapping, providers))
            for source, callback in callbacks
            if id(callback) not in self._results
        )
        found = self._results_of(retrievers)
        return Gathered(
            data=tuple(result.data for _, result in found if result.data is not None),
            supplied=[text for _, result in found for text in result.canned_responses],
            retrieved=[(source, result.canned_response_fields) for source, result in found],
            provided=self._results_of(providers),
        )

    def _forget_what_is_stale(self, context: TurnContext) -> None:
        moment = (context.text, len(context.tool_results))
        if moment != self._fetched_at:
            kept = self._results.items() if context.text == self._fetched_at[0] else ()
            self._results = {
                k: r for k, r in kept if isinstance(r, RetrieverResult) and not r.canned_response_fields
            }
            self._fetched_at = moment

    def _results_of(self, callbacks: list[tuple[str, Callback]]) -> list[tuple[str, Any]]:
        results = ((source, self._results[id(callback)]) for source, callback in callbacks)
        return [(source, result) for source, result in results if result is not None]

    async def _run(self, source: str, callback: Callback, context: TurnContext, expected: Any) -> None:
        """A failure leaves its fields absent, and so leaves out the responses that need them."""
        try:
            work, maker = callback(context), self._providers.get(id(callback))
            result = await (bounded_unless_built_in(maker, work) if maker else bounded(work))
            if result is not None and not isinstance(result, expected):
                raise TypeError(f"it returned a {type(result).__name__}, not a {expected.__name__} or None")
            if expected is RetrieverResult:
                result = result or RetrieverResult()
                fields = dict(result.canned_response_fields)
                result = RetrieverResult(plain(result.data), references(result.canned_responses), fields)
        except Exception as error:
            logger.error("Going on without %s, which raised %s.", source, describe(error))
            self._desk.warn(f"Went on without {source}, which raised {describe(error)}: {error}")
            result = None
        self._results[id(callback)] = result


def _distinct(*callbacks: tuple[str, Callback]) -> list[tuple[str, Callback]]:
    """One that several rules share goes under the first one's name."""
    first: dict[int, tuple[str, Callback]] = {}
    for source, callback in callbacks:
        first.setdefault(id(callback), (source, callback))
    return list(first.values())


def references(responses: Iterable[CannedResponse | str]) -> tuple[str, ...]:
    """Responses as their ids, and texts as they are."""
    listed = [responses] if isinstance(responses, str | CannedResponse) else list(responses)
    if not all(isinstance(item, str | CannedResponse) for item in listed):
        raise TypeError("responses and disclosures must be texts, canned responses or their ids")
    return tuple(item if isinstance(item, str) else item.id for item in listed if item)
