from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from attrs import field, frozen

from saywell.records.responses import CannedResponse
from saywell.records.sessions import Customer


@frozen
class ToolResult:
    """What a tool returns. The model reads `data`; fields reach it only through responses."""

    data: Any = None
    canned_responses: Sequence[CannedResponse | str] = ()
    canned_response_fields: Mapping[str, Any] = field(factory=dict)
    disclosures: Sequence[CannedResponse | str] = field(default=(), kw_only=True)
    hand_off: bool = field(default=False, kw_only=True)
    """Pass the session to staff once this turn's reply is out."""
    failed: bool = field(default=False, kw_only=True)
    """The tool did not do what was asked, and `data` tells the model why."""


@frozen
class RetrieverResult:
    data: Any = None
    canned_responses: Sequence[CannedResponse | str] = ()
    canned_response_fields: Mapping[str, Any] = field(factory=dict)


@frozen(kw_only=True)
class ToolContext:
    """Who a tool is running for. The model cannot choose or change any of it."""

    agent_id: str
    session_id: str
    customer: Customer
    variables: Mapping[str, Any]
    idempotency_key: str
    """The same whenever this call is tried again, after a crash too. Pass it on to your backend."""


@frozen(kw_only=True, eq=False)
class Tool:
    """Something that the writer may call. `@p.tool` makes one from a function."""

    name: str
    description: str
    parameters: Mapping[str, Any]
    """A JSON Schema of type `object`."""
    parse: Callable[[Mapping[str, Any]], Mapping[str, Any]]
    """Checks the model's arguments and converts them, or raises `InvalidInputError`."""
    run: Callable[[ToolContext, Mapping[str, Any]], Awaitable[ToolResult]]
    consequential: bool = False
    timeout: float = 30.0
    function: Callable[..., Any] | None = None

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Call the decorated function itself, as its own tests would."""
        if self.function is None:
            raise TypeError(f"The tool {self.name!r} was not made from a function; use its `run`.")
        return self.function(*args, **kwargs)
