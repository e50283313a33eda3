"""How values are kept. Python's text may hold NUL and lone surrogates, and a database's may not."""

import json
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from saywell import InvalidInputError, StoreError
from saywell.plugin import dump, load, load_event
from saywell.records import Event, compact_json

T = TypeVar("T")

MAX_NAME = 800  # three of them must fit in one entry of a PostgreSQL index
MAX_BODY = 64 * 2**20


def escape(name: str) -> str:
    """An id or other name as printable ASCII. An ordinary one is unchanged."""
    escaped = name.encode("unicode_escape").decode()
    if len(escaped) > MAX_NAME:
        raise InvalidInputError(
            f"An id, name or key is too long to store: keep it to {MAX_NAME} ASCII characters, "
            f"or {MAX_NAME // 10} of any kind."
        )
    return escaped


def unescape(escaped: str) -> str:
    return escaped.encode().decode("unicode_escape")


def pack(value: object) -> bytes:
    """A record or plain value as JSON in UTF-8."""
    try:
        body = dump(value).encode(errors="surrogatepass")
    except RecursionError:
        raise InvalidInputError("A value is nested too deeply to store, or contains itself.") from None
    except (TypeError, ValueError) as error:
        raise InvalidInputError(f"A value cannot be stored as JSON: {error}.") from None
    if len(body) > MAX_BODY:
        raise InvalidInputError(f"A value is too large to store: keep it under {MAX_BODY >> 20} MiB.")
    return body


def pack_plain(value: Sequence[object]) -> bytes:
    """A list of the store's own names or numbers, which needs no converting."""
    return compact_json(value).encode(errors="surrogatepass")


def unpack(body: bytes, cls: type[T]) -> T:
    return _parse(body, lambda text: load(text, cls))


def unpack_event(body: bytes) -> Event:
    return _parse(body, load_event)


def unpack_plain(body: bytes) -> Any:
    return _parse(body, json.loads)


def _parse(body: bytes, parse: Callable[[str], T]) -> T:
    try:
        return parse(body.decode(errors="surrogatepass"))
    except ValueError as error:
        raise StoreError(
            f"The store holds damaged data ({str(error).rstrip('.')}): restore it from a backup."
        ) from None
