"""Finding catalogue entries by meaning."""

from typing import Literal

from attrs import frozen

from saywell.records.events import Message


@frozen
class Entry:
    """A response, rule or passage to be found. `text` may hold template placeholders."""

    id: str
    text: str
    signals: tuple[str, ...] = ()


@frozen(kw_only=True)
class Query:
    text: str
    limit: int
    purpose: Literal["writer", "reviewer", "rules", "passages"] = "writer"
    """`text` is a draft for the reviewer, and otherwise what the customer has just written."""
    earlier: tuple[Message, ...] = ()
    """Up to four messages from before `text`, oldest first. For a draft, the one that it answers."""
    preferred: frozenset[str] = frozenset()
    """The first tier: these come before all others, whatever their scores."""
    excluded: frozenset[str] = frozenset()
    """Never returned, even if preferred. The same set is passed for as long as it holds."""


@frozen
class Scored:
    id: str
    score: float
    """Higher is better. Comparable within one answer."""
    similarity: float = 0.0
    """The best cosine between the query's own text and one of the entry's: comparable between answers."""


@frozen
class Discovery:
    found: tuple[str, ...] = ()
    """Rules to bring into view, best first. They join the session's working set."""
    likely: tuple[str, ...] = ()
    """Rules expected to match. The writer starts on this guess while the verdict is awaited."""
    long_shots: tuple[str, ...] = ()
    """Those of `found` that are in view for this turn alone, unless they match or their tool is called."""
