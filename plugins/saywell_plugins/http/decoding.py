"""From a request's bytes to records, within limits."""

import json
from contextlib import suppress
from typing import Any, TypeVar

from attrs import NOTHING, field, fields
from attrs.validators import ge, le
from starlette.requests import Request

from saywell.plugin import structure
from saywell_plugins.http.refusals import Refusal

T = TypeVar("T")

MAX_NESTING = 32
MAX_NUMBER = 2**53 - 1
"""The largest that every client's JSON holds exactly."""
NOT_BLANK = "[^\t-\r\x1c- \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]"
"""White space as Python has it, which is not quite as JSON Schema does."""


def number(default: float, *, least: int = 0, most: int = MAX_NUMBER) -> Any:
    """A field whose range is both checked and published."""
    return field(
        default=default, validator=[ge(least), le(most)], metadata={"minimum": least, "maximum": most}
    )


def published(default: Any = NOTHING, **keywords: Any) -> Any:
    """A field with JSON Schema keywords for what core checks."""
    return field(default=default, metadata=keywords)


def read_query(request: Request, cls: type[T]) -> T:
    """Parameters that `cls` lacks are ignored, as proxies and other products' clients add their own."""
    given: dict[str, Any] = {}
    for parameter in fields(cls):  # type: ignore[arg-type]
        if (text := request.query_params.get(parameter.name)) is not None:
            given[parameter.name] = text
            if isinstance(parameter.default, int | float):
                with suppress(ValueError, RecursionError):  # `structure` says what was expected.
                    given[parameter.name] = json.loads(text.lower())
    return structure(given, cls, "The query")


async def read_body(request: Request, cls: type[T], limit: int) -> T:
    too_long = Refusal(413, f"The body is longer than {limit:,} bytes; shorten it.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_long
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise too_long
    too_deep = Refusal(422, f"The body is nested more than {MAX_NESTING} deep; flatten it.")
    try:
        data = json.loads(body)
    except RecursionError:
        raise too_deep from None
    except ValueError:
        raise Refusal(400) from None
    if not isinstance(data, dict):
        raise Refusal(422, "The body must be a JSON object.")
    if _depth(data) > MAX_NESTING:
        raise too_deep
    return structure(data, cls, "The body")


def _depth(data: object) -> int:
    depth, level = 0, [data]
    while level := [item for item in level if isinstance(item, dict | list)]:
        depth += 1
        level = [inner for item in level for inner in (item.values() if isinstance(item, dict) else item)]
    return depth
