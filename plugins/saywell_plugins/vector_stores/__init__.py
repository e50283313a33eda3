"""Places to keep and search vectors."""

from collections.abc import Iterable

from saywell.contracts import VectorStore
from saywell.plugin import Component, Setup, hookimpl


def _exact(setup: Setup[None]) -> VectorStore:
    from saywell_plugins.vector_stores.exact import ExactStore

    return ExactStore(setup.data_dir / "vectors.sqlite3" if setup.data_dir else None)


@hookimpl
def saywell_vector_stores() -> Iterable[Component[VectorStore]]:
    yield Component("exact", _exact, default=True)
