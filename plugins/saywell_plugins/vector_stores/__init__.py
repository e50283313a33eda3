"""Places to keep and search vectors."""

from collections.abc import Iterable, Mapping
from importlib.util import find_spec

from attrs import field, frozen

from saywell import ConfigurationError
from saywell.contracts import VectorStore
from saywell.plugin import Component, Setup, hookimpl


@frozen(kw_only=True)
class ChromaSettings:
    url: str | None = field(default=None, repr=False)
    """A Chroma server. Without one, Chroma runs in this process."""
    headers: Mapping[str, str] = field(factory=dict, repr=False)
    """Sent to the server with each request, such as `x-chroma-token`."""
    tenant: str = "default_tenant"
    database: str = "default_database"


def _exact(setup: Setup[None]) -> VectorStore:
    from saywell_plugins.vector_stores.exact import ExactStore

    return ExactStore(setup.data_dir / "vectors.sqlite3" if setup.data_dir else None)


def _chroma(setup: Setup[ChromaSettings]) -> VectorStore:
    if not find_spec("chromadb"):
        raise ConfigurationError("The chroma vector store needs its extra: pip install 'saywell[chroma]'.")
    from saywell_plugins.vector_stores.chroma import ChromaStore

    return ChromaStore(setup.settings, setup.data_dir / "chroma" if setup.data_dir else None)


@hookimpl
def saywell_vector_stores() -> Iterable[Component[VectorStore]]:
    yield Component("exact", _exact, default=True)
    yield Component("chroma", _chroma, settings=ChromaSettings)
