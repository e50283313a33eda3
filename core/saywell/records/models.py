"""Requests to models and their answers, in a form that belongs to no provider."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from enum import StrEnum
from typing import Any

from attrs import field, frozen

from saywell.records.effort import Effort
from saywell.records.tools import Tool


class Route(StrEnum):
    """A job that a model is chosen for."""

    REACT = "react"
    RANK = "matching.rank"
    REVIEW_MESSAGE = "review.message"
    REVIEW_TOOLS = "review.tools"
    COMPACTION = "compaction"
    EMBED_RESPONSES = "embedding.responses"
    EMBED_RULES = "embedding.rules"
    TOKENIZER = "tokenizer"
    MODERATE_CUSTOMER = "moderation.customer"
    MODERATE_AGENT = "moderation.agent"

    @property
    def kind(self) -> str:
        """`generation`, `embedding`, `tokenizer` or `moderation`."""
        namespace = self.partition(".")[0]
        return namespace if namespace in ("embedding", "tokenizer", "moderation") else "generation"


@frozen(kw_only=True)
class Price:
    """For a million tokens, in any currency. Cached and cache-writing tokens default to `input`."""

    input: float
    output: float
    cached: float | None = None
    cache_write: float | None = None

    def of(self, usage: "Usage") -> float:
        parts = (
            (usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens, self.input),
            (usage.cached_tokens, self.cached),
            (usage.cache_write_tokens, self.cache_write),
            (usage.output_tokens, self.output),
        )
        return sum(tokens * (self.input if price is None else price) for tokens, price in parts) / 1e6


@frozen(eq=False)
class ModelConfig:
    """A model with its settings. `model` is `"provider"` or `"provider:model"`."""

    model: str
    base_url: str | None = field(default=None, kw_only=True, repr=False)
    api_key: str | None = field(default=None, kw_only=True, repr=False)
    reasoning: str | None = field(default=None, kw_only=True)
    """The provider's own word for reasoning depth, in place of the one that effort would choose."""
    rate_limit: float | None = field(default=None, kw_only=True)
    """Calls a minute, on each route that it serves."""
    fallback: "ModelConfig | str | None" = field(default=None, kw_only=True)
    timeout: float = field(default=60.0, kw_only=True)
    """Seconds for one call, its retries included."""
    retries: int = field(default=2, kw_only=True)
    price: Price | None = field(default=None, kw_only=True)
    early_start: bool = field(default=True, kw_only=True)
    """Let the writer start beside the rule verdict, at the price of a wasted call when it guesses wrong."""
    options: Mapping[str, Any] = field(factory=dict, kw_only=True, repr=False)
    """Settings of this provider alone."""

    @property
    def provider(self) -> str:
        return self.model.partition(":")[0]

    @property
    def name(self) -> str | None:
        """The model's name at the provider, or None to leave the choice to it."""
        return self.model.partition(":")[2] or None


@frozen
class Text:
    text: str
    ends_prefix: bool = False
    """Later requests will repeat everything up to here, so it is worth caching."""


@frozen
class ToolCall:
    id: str
    name: str
    arguments: str
    """As the model wrote them: meant to be a JSON object, but not yet checked."""


@frozen
class ToolOutput:
    call_id: str
    text: str
    failed: bool = False


@frozen
class UserMessage:
    parts: tuple[Text | ToolOutput, ...]
    """Tool outputs always come before texts."""


@frozen
class Replay:
    """A provider's own form of an answer, reasoning included, to send back unchanged to the same model."""

    model: str
    items: tuple[Any, ...]


@frozen
class AssistantMessage:
    text: str
    tool_calls: tuple[ToolCall, ...] = ()
    replay: Replay | None = None


@frozen
class AnswerFormat:
    name: str
    schema: Mapping[str, Any]
    """A JSON Schema in which every property is required and no other is allowed."""


@frozen
class Offer:
    """An exact response that a writer without a model may choose, by answering with its marker.

    Its score is for the searched text alone, with no context or precedence, so scores can be compared.
    """

    marker: str
    score: float
    similarity: float


@frozen(kw_only=True)
class Request:
    route: Route
    effort: Effort
    system: str
    """With `tools`, the prefix that is the same for every session."""
    messages: tuple[UserMessage | AssistantMessage, ...]
    """User and assistant in turn, starting and ending with a user's."""
    tools: tuple[Tool, ...] = ()
    answer_format: AnswerFormat | None = None
    question: str = ""
    """On `react`, what the customer has just written, free of any prompt."""
    search: Callable[[str], Awaitable[Sequence[Offer]]] | None = None
    """For a provider that does not write: the eligible exact responses for a text, best first."""

    @property
    def text(self) -> str:
        """Everything but the tools, as one text."""
        texts = [self.system]
        for message in self.messages:
            texts += [p.text for p in message.parts] if isinstance(message, UserMessage) else [message.text]
        return "\n\n".join(texts)


@frozen(kw_only=True)
class Usage:
    input_tokens: int = 0
    """All of them, cached or not."""
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
    """All of them, reasoning included."""
    reasoning_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            input_tokens=self.input_tokens + other.input_tokens,
            cached_tokens=self.cached_tokens + other.cached_tokens,
            cache_write_tokens=self.cache_write_tokens + other.cache_write_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            reasoning_tokens=self.reasoning_tokens + other.reasoning_tokens,
        )


@frozen(kw_only=True)
class Completion:
    """An answer that the model finished. Anything less is a `ModelError`."""

    text: str
    model: str
    """The model's name at the provider."""
    tool_calls: tuple[ToolCall, ...] = ()
    replay: Replay | None = None
    usage: Usage = Usage()


@frozen(kw_only=True)
class UsageTotal:
    agent_id: str
    route: str
    model: str
    calls: int
    usage: Usage
    cost: float | None = None
    """In the unit of the configured prices; None when the model has none."""
