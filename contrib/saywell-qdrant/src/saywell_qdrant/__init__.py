"""A Saywell vector store on Qdrant: `Server(vector_store="qdrant")`."""

from collections.abc import Iterable

from attrs import field, frozen

from saywell.contracts import VectorStore
from saywell.plugin import Component, Setup, hookimpl


@frozen(kw_only=True)
class QdrantSettings:
    url: str | None = field(default=None, repr=False)
    """A Qdrant server. Without one, the client's local mode is used."""
    api_key: str | None = field(default=None, repr=False)
    timeout: int = 30
    """Seconds for each request to the server."""


def _qdrant(setup: Setup[QdrantSettings]) -> VectorStore:
    from saywell_qdrant.store import QdrantStore

    return QdrantStore(setup.settings, setup.data_dir / "qdrant" if setup.data_dir else None)


@hookimpl
def saywell_vector_stores() -> Iterable[Component[VectorStore]]:
    yield Component("qdrant", _qdrant, settings=QdrantSettings)
