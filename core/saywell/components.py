"""What a plugin hands over from its hooks."""

from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any, Generic, TypeVar

from attrs import field, frozen

from saywell.contracts import ChatModel, Embedder, Index, Moderator, Tokenizer
from saywell.records import Entry, ModelConfig

T_co = TypeVar("T_co", covariant=True)
S = TypeVar("S")


@frozen(kw_only=True)
class Setup(Generic[S]):
    """What a factory is given."""

    settings: S
    """An instance of the component's settings class, or None if it has none."""
    data_dir: Path | None
    """Where to keep files; it may not exist yet. None when the server keeps nothing on disk."""
    url: str | None = None
    """For a session store, the `store` argument if one was given."""
    index: Callable[[str, Sequence[Entry]], Awaitable[Index]]
    """Indexes a named collection with the server's selector, embedder and vector store."""


@frozen
class Component(Generic[T_co]):
    """A named factory, called only if the component is used: keep heavy imports inside it.

    If what it makes is an async context manager, the server enters it, and leaves it on closing.
    """

    name: str
    factory: Callable[[Setup[Any]], T_co]
    settings: type | None = field(default=None, kw_only=True)
    """An attrs class, filled strictly from `Server(settings={name: {...}})`."""
    default: bool = field(default=False, kw_only=True)
    """Use it where the configuration names none of its kind. Honoured only in an enabled plugin."""
    replaces: bool = field(default=False, kw_only=True)
    """Take the place of the component with the same name. Honoured only in an enabled plugin."""


@frozen
class Provider:
    """The models behind one name. Each factory is given the `ModelConfig` and its `options`, structured.

    A factory raises `ConfigurationError` for what it can see is wrong, such as a missing key, and calls
    nobody. What it makes is entered before its first use if it is an async context manager.
    """

    name: str
    generation: Callable[[ModelConfig, Any], ChatModel] | None = field(default=None, kw_only=True)
    embedding: Callable[[ModelConfig, Any], Embedder] | None = field(default=None, kw_only=True)
    tokenizer: Callable[[ModelConfig, Any], Tokenizer] | None = field(default=None, kw_only=True)
    moderation: Callable[[ModelConfig, Any], Moderator] | None = field(default=None, kw_only=True)
    settings: type | None = field(default=None, kw_only=True)
    key_variable: str | None = field(default=None, kw_only=True)
    """With no `models`, an enabled provider is chosen if this environment variable is set."""
    writes: bool = field(default=True, kw_only=True)
    """False for one that only picks among exact responses, and so calls no tools and gives no verdicts."""
    default: bool = field(default=False, kw_only=True)
    """Serve the embedding and tokenizer routes until they are routed by name."""
    replaces: bool = field(default=False, kw_only=True)
