"""Ranking responses, rules and passages by what they mean."""

from collections.abc import Iterable

from saywell.contracts import Selector
from saywell.plugin import Component, Setup, hookimpl


def _relevance(setup: Setup[None]) -> Selector:
    from saywell_plugins.selection.selector import RelevanceSelector

    return RelevanceSelector()


@hookimpl
def saywell_selectors() -> Iterable[Component[Selector]]:
    yield Component("relevance", _relevance, default=True)
