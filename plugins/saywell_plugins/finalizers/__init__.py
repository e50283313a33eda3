"""Upkeep after each turn, in this order."""

from collections.abc import Iterable

from saywell.contracts import Finalizer
from saywell.plugin import Component, hookimpl
from saywell_plugins.finalizers.compaction import Compaction
from saywell_plugins.finalizers.pruning import Pruning
from saywell_plugins.finalizers.usage import UsageRecorder
from saywell_plugins.finalizers.warming import CacheWarming


@hookimpl
def saywell_finalizers() -> Iterable[Component[Finalizer]]:
    yield Component("compaction", lambda setup: setup.settings, settings=Compaction)
    yield Component("pruning", lambda setup: setup.settings, settings=Pruning)
    yield Component("cache_warming", lambda _: CacheWarming())
    yield Component("usage", lambda _: UsageRecorder())
