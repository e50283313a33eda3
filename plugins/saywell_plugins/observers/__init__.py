"""OpenTelemetry spans for each turn. Without a tracer provider of the application's, they go nowhere."""

from collections.abc import Iterable

from saywell.contracts import Observer
from saywell.plugin import Component, hookimpl
from saywell_plugins.observers.spans import Spans


@hookimpl
def saywell_observers() -> Iterable[Component[Observer]]:
    yield Component("opentelemetry", lambda setup: setup.settings, settings=Spans)
