"""Retrievers and field providers. Each runs once for a message, however often the brief is made again."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from typing import Any

from attrs import frozen

from saywell.conversion import plain
from saywell.records import CannedResponse, Catalogue, FieldProvider, RetrieverResult, Rule, TurnContext
from saywell.turn.desk import Desk
from saywell.turn.fields import Source
from saywell.turn.tasks import CALLBACK_TIMEOUT, describe, together
from saywell.workshop import Made

logger = logging.getLogger("saywell")

Callback = Callable[[TurnContext], Awaitable[Any]]


@frozen
class Gathered:
    retrieved: Sequence[tuple[str, RetrieverResult]]
    provided: Sequence[Source]


class Sources:
    def __init__(self, catalogue: Catalogue, providers: Sequence[Made[FieldProvider]], desk: Desk) -> None:
        self._catalogue = catalogue
        self._providers = providers
        self._desk = desk
        self._results: dict[tuple[int, str], Any] = {}

    def has_run(self, rule: Rule, context: TurnContext) -> bool:
        callbacks = (*rule.retrievers, *filter(None, [rule.field_provider]))
        return all((id(callback), context.text) in self._results for callback in callbacks)

    async def gather(self, context: TurnContext, matched: Sequence[Rule]) -> Gathered:
        retrievers = _distinct(
            *(("the agent's retriever", retriever) for retriever in self._catalogue.retrievers),
            *((f"retriever of {rule.id}", retriever) for rule in matched for retriever in rule.retrievers),
        )
        providers = _distinct(
            *((f"provider of {rule.id}", rule.field_provider) for rule in matched if rule.field_provider),
            *((made.name, made.value) for made in self._providers),
        )
        await together(
            self._run(source, callback, context, expected)
            for expected, callbacks in ((RetrieverResult, retrievers), (Mapping, providers))
            for source, callback in callbacks
            if (id(callback), context.text) not in self._results
        )
        return Gathered(self._results_of(retrievers, context), self._results_of(providers, context))

    def _results_of(
        self, callbacks: list[tuple[str, Callback]], context: TurnContext
    ) -> list[tuple[str, Any]]:
        results = ((source, self._results[id(callback), context.text]) for source, callback in callbacks)
        return [(source, result) for source, result in results if result is not None]

    async def _run(self, source: str, callback: Callback, context: TurnContext, expected: Any) -> None:
        """A failure leaves its fields absent, and so leaves out the responses that need them."""
        try:
            async with asyncio.timeout(CALLBACK_TIMEOUT):
                result = await callback(context)
            if result is not None and not isinstance(result, expected):
                raise TypeError(f"it returned a {type(result).__name__}, not a {expected.__name__} or None")
            if isinstance(result, RetrieverResult):
                fields = dict(result.canned_response_fields)
                result = RetrieverResult(plain(result.data), references(result.canned_responses), fields)
        except Exception as error:
            logger.error("Going on without %s, which raised %s.", source, describe(error))
            self._desk.warn(f"Went on without {source}, which raised {describe(error)}: {error}")
            result = None
        self._results[id(callback), context.text] = result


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
