"""What a test says and sees, in a form that belongs to no protocol."""

import json
import re
from collections.abc import Mapping, Sequence
from hashlib import sha256
from secrets import token_hex
from typing import Any

from attrs import field, frozen

FAULTS = {
    429: "too many requests; any other status may be scripted too",
    500: "the server failed",
    404: "no such model",
    "stall": "no answer ever comes",
    "hang-up": "the connection is closed with no answer",
    "dropped": "the connection is closed midway",
    "cut": "the body ends cleanly, but before its terminal event",
    "garbage": "HTML in place of JSON",
    "error": "an error after the status 200",
    "truncation": "the model reached its token limit",
    "refusal": "the model refused",
}


def _as_json(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


@frozen
class Call:
    name: str
    arguments: str = field(factory=dict, converter=_as_json)
    id: str = field(factory=lambda: token_hex(5)[:9])


@frozen
class Answer:
    text: str = field(default="", converter=_as_json)
    calls: Sequence[Call] = field(default=(), kw_only=True)
    reasoning: str = field(default="", kw_only=True)
    fault: int | str | None = field(default=None, kw_only=True)
    message: str = field(default="Something went wrong.", kw_only=True)
    """What a fault says."""
    headers: Mapping[str, str] = field(factory=dict, kw_only=True)
    delay: float = field(default=0, kw_only=True)
    """Seconds before the first byte."""
    raw: Any = field(default=None, kw_only=True)
    """The body, or a list of the stream's events, exactly as it is to be sent."""

    @property
    def pieces(self) -> list[str]:
        return words(self.text)


@frozen(kw_only=True)
class Received:
    path: str
    headers: Mapping[str, str]
    """With names in lower case."""
    body: Mapping[str, Any]
    connection: int
    """The client's port."""
    system: str = ""
    turns: Sequence[tuple[str, str]] = ()
    """Each a role (`user`, `assistant` or `tool`) and its text."""
    tools: Sequence[str] = ()
    schema: Mapping[str, Any] | None = None
    """That of the structured answer, if one was asked for."""
    reasoning: Sequence[str] = ()
    """What was replayed."""
    warming: bool = False
    rejection: str | None = None
    """Why the real API would have refused the request, as this server did."""

    @property
    def text(self) -> str:
        return "\n\n".join([self.system, *(text for _, text in self.turns)])

    @property
    def tool_outputs(self) -> list[str]:
        return [text for role, text in self.turns if role == "tool"]


class Rejected(Exception):
    pass


def require(condition: Any, complaint: str) -> None:
    if not condition:
        raise Rejected(complaint)


def only(value: Mapping[str, Any], names: str) -> None:
    unknown = value.keys() - names.split()
    require(not unknown, f"Unknown parameters: {sorted(unknown)}.")


def require_tool(name: str, parameters: Mapping[str, Any]) -> str:
    require(re.fullmatch(r"[\w-]{1,64}", name, re.ASCII), f"Invalid tool name {name!r}.")
    require(parameters.get("type") == "object", "A tool's schema must be of type object.")
    return name


def require_strict(schema: Any) -> None:
    if isinstance(schema, dict) and schema.get("type") == "object":
        require(schema.get("additionalProperties") is False, "additionalProperties must be false.")
        require(set(schema.get("required", ())) == set(schema["properties"]), "All properties are required.")
    if isinstance(schema, dict | list):
        for child in schema.values() if isinstance(schema, dict) else schema:
            require_strict(child)


def words(text: str) -> list[str]:
    return re.findall(r"\S+\s*|\s+", text)


def halves(text: str) -> tuple[str, str]:
    return text[: len(text) // 2], text[len(text) // 2 :]


def tokens(value: Any) -> int:
    return len(_as_json(value)) // 4


def seal(reasoning: str, *prefix: Any) -> str:
    """Binds reasoning to all that came before it, but for the cache markers."""
    return sha256(json.dumps([reasoning, _unmarked(prefix)], sort_keys=True).encode()).hexdigest()


def _unmarked(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            k: _unmarked(v) for k, v in value.items() if k not in ("cache_control", "prompt_cache_breakpoint")
        }
    return [_unmarked(item) for item in value] if isinstance(value, list | tuple) else value
