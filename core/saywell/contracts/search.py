from collections.abc import Mapping, Sequence
from typing import Protocol, runtime_checkable

from saywell.contracts.models import Embedder, Models, Vector
from saywell.records import Discovery, Entry, MatchCase, Query, Scored, TurnContext


@runtime_checkable
class VectorStore(Protocol):
    """Vectors by key. Keys and namespaces are any text; a namespace's vectors have one length."""

    async def upsert(self, namespace: str, vectors: Mapping[str, Vector]) -> None: ...

    async def get(self, namespace: str, keys: Sequence[str]) -> Mapping[str, Vector]:
        """The vectors of those keys that are there."""

    async def delete(self, namespace: str, keys: Sequence[str]) -> None: ...

    async def search(
        self, namespace: str, vector: Vector, limit: int, among: frozenset[str] | None = None
    ) -> Sequence[tuple[str, float]]:
        """The nearest keys with their cosines, best first. Keys in `among` that are not there are ignored."""


class Index(Protocol):
    """A fixed set of entries. It keeps its answers when a later index is made from other entries."""

    async def rank(self, query: Query) -> Sequence[Scored]:
        """`query.limit` entries, or all that are not excluded: the preferred first, each tier by score."""


@runtime_checkable
class Selector(Protocol):
    async def index(
        self, collection: str, entries: Sequence[Entry], embedder: Embedder, vectors: VectorStore
    ) -> Index:
        """`collection` names what the entries are, and is the same for each of their versions."""


@runtime_checkable
class VectorSource(Protocol):
    """A selector may be this too, which lets `saywell check` compare entries with one another."""

    async def vectors_of(
        self, entries: Sequence[Entry], embedder: Embedder, vectors: VectorStore
    ) -> Mapping[str, Mapping[str, Vector]]:
        """By id, each entry's texts with their vectors: its own text first, then its signals."""


@runtime_checkable
class RuleMatcher(Protocol):
    async def discover(self, context: TurnContext, rules: Index) -> Discovery:
        """Find candidates with no generation call. Called again once `context.tool_results` has grown."""

    async def judge(self, case: MatchCase, models: Models) -> frozenset[str]:
        """The ids of the case's rules that apply. Raise rather than guess: the turn then fails."""
