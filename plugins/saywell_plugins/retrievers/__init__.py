"""Sources of knowledge."""

from collections.abc import Iterable

from saywell.plugin import Component, hookimpl
from saywell.records import Retriever
from saywell_plugins.retrievers.knowledge import Knowledge, KnowledgeSettings


@hookimpl
def saywell_retrievers() -> Iterable[Component[Retriever]]:
    yield Component("knowledge", Knowledge, settings=KnowledgeSettings)
