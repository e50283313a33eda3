from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

# Python 3.11's own would run an embedder's `identity`, and so load its model, just to check its type.
from typing_extensions import Protocol, runtime_checkable

from saywell.records import Case, Completion, OwnPrompt, Request

T = TypeVar("T")


@runtime_checkable
class ChatModel(Protocol):
    async def generate(self, request: Request, on_text: Callable[[str], None] | None = None) -> Completion:
        """Make one attempt; core adds the deadline, retries, rate limit and fallback.

        With `on_text`, stream: the pieces given to it, joined, are the completion's text.
        Raise `UnusableAnswerError` for a truncation or refusal, and `ModelError` for anything else that is
        not a finished answer. Neither may hold a key.
        """


@runtime_checkable
class CacheWarmer(Protocol):
    """A chat model may be this too."""

    async def warm(self, request: Request) -> Completion | None:
        """Have the provider cache the request's prefix without answering. None if this model cannot."""


class Vector(Protocol):
    """A list of floats, or a one-dimensional array."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Any]: ...


@runtime_checkable
class Embedder(Protocol):
    @property
    def identity(self) -> str:
        """Differs between any two embedders whose vectors are not interchangeable."""

    async def embed(self, texts: Sequence[str]) -> Sequence[Vector]:
        """One vector of length 1 for each text, in order. The deadline is for each call, so batch."""


@runtime_checkable
class Estimator(Protocol):
    """An embedder may be this too. Drafts and earlier replies are then embedded only where that matters."""

    async def estimate(self, texts: Sequence[str]) -> Sequence[Vector] | None:
        """Vectors that point roughly where `embed`'s would, for far less work. None if this model cannot."""


@runtime_checkable
class Tokenizer(Protocol):
    async def count(self, text: str) -> int: ...


@runtime_checkable
class Moderator(Protocol):
    async def moderate(self, text: str) -> Sequence[str]:
        """The categories of harm that the text falls in: none if it is fine."""


class Models(Protocol):
    """How a component asks a model: through the agent's routes and prompt builders, and on the record."""

    async def ask(self, case: Case | OwnPrompt, answer: type[T]) -> T:
        """The answer as an instance of an attrs class, or else `UnusableAnswerError` or `ModelError`."""

    async def count_tokens(self, text: str) -> int: ...
