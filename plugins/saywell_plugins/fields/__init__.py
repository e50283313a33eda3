"""The `std` fields, and the filters that format a value for the customer's locale."""

from collections.abc import Iterable, Mapping
from importlib import import_module
from typing import Any

from saywell.contracts import TemplateFilter
from saywell.plugin import Component, hookimpl
from saywell.records import FieldProvider, TurnContext


async def std(context: TurnContext) -> Mapping[str, Any]:
    return {
        "std": {
            "customer": {"name": context.customer.name},
            "agent": {"name": context.agent.name},
            "variables": context.variables,
            "glossary": context.glossary,
            "today": context.today,
        }
    }


@hookimpl
def saywell_field_providers() -> Iterable[Component[FieldProvider]]:
    yield Component("std", lambda _: std)


@hookimpl
def saywell_template_filters() -> Iterable[Component[TemplateFilter]]:
    return map(_filter, ("money", "number", "date", "time"))


def _filter(name: str) -> Component[TemplateFilter]:
    def apply(value: Any, /, *args: Any, locale: str | None, **kwargs: Any) -> str:
        # Babel is loaded by the first template that needs it.
        function: TemplateFilter = getattr(import_module("saywell_plugins.fields.filters"), name)
        return function(value, *args, locale=locale, **kwargs)

    return Component(name, lambda _: apply)
