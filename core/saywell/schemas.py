"""Type hints to the JSON Schemas that models are given."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict
from uuid import UUID

import attrs

from saywell.conversion import plain
from saywell.errors import ConfigurationError

Schema = dict[str, Any]

_SCALARS: Mapping[object, Schema] = {
    Any: {},
    str: {"type": "string"},
    int: {"type": "integer"},
    float: {"type": "number"},
    Decimal: {"type": "number"},
    bool: {"type": "boolean"},
    NoneType: {"type": "null"},
    date: {"type": "string", "format": "date"},
    datetime: {"type": "string", "format": "date-time"},
    time: {"type": "string", "description": "A time of day, as HH:MM."},
    UUID: {"type": "string", "format": "uuid"},
}
MAX_DEPTH = 12


@cache
def answer_schema(cls: type) -> Schema:
    """With every property required, as providers' strict modes demand."""
    return schema_of(cls, all_required=True)


def schema_of(hint: Any, *, all_required: bool = False, depth: int = 0) -> Schema:
    def inner(member: Any) -> Schema:
        return schema_of(member, all_required=all_required, depth=depth + 1)

    if depth > MAX_DEPTH:
        raise ConfigurationError(f"a type refers to itself, or is nested more than {MAX_DEPTH} deep")
    origin, members = get_origin(hint) or hint, get_args(hint)
    if origin is Annotated:
        notes = [note for note in members[1:] if isinstance(note, str)]
        return inner(members[0]) | ({"description": " ".join(notes)} if notes else {})
    if origin in (Union, UnionType):
        return {"anyOf": [inner(member) for member in members]}
    if origin is Literal or (isinstance(origin, type) and issubclass(origin, Enum)):
        values = list(members) or [plain(member) for member in hint]
        return (inner(type(values[0])) if len(set(map(type, values))) == 1 else {}) | {"enum": values}
    if origin in _SCALARS:
        return dict(_SCALARS[origin])
    if (required := _required_fields(origin)) is not None:
        hints = get_type_hints(origin, include_extras=not is_typeddict(origin))
        if attrs.has(origin):
            hints = {field.name: hints[field.name] for field in attrs.fields(origin) if field.init}
        return {
            "type": "object",
            "properties": {name: inner(member) for name, member in hints.items()},
            "required": list(hints) if all_required else required,
            "additionalProperties": False,
        }
    return _collection_schema(hint, inner)


def _collection_schema(hint: Any, inner: Callable[[Any], Schema]) -> Schema:
    origin, members = get_origin(hint) or hint, get_args(hint)
    if origin in (dict, Mapping):
        return {"type": "object", "additionalProperties": inner(members[1] if members else Any)}
    if origin is tuple and members and members[-1] is not ...:
        size = len(members)
        return {"type": "array", "prefixItems": list(map(inner, members)), "minItems": size, "maxItems": size}
    if origin in (list, set, frozenset, tuple, Sequence):
        return {"type": "array", "items": inner(members[0] if members else Any)}
    raise ConfigurationError(
        f"a model cannot supply a {hint!r}; use text, numbers, dates, enums, lists, dicts or dataclasses"
    )


def _required_fields(cls: Any) -> list[str] | None:
    """None if `cls` is not a record."""
    if is_typeddict(cls):
        return sorted(cls.__required_keys__)
    if dataclasses.is_dataclass(cls):
        missing = dataclasses.MISSING
        return [
            f.name for f in dataclasses.fields(cls) if f.default is missing and f.default_factory is missing
        ]
    if isinstance(cls, type) and attrs.has(cls):
        return [f.name for f in attrs.fields(cls) if f.init and f.default is attrs.NOTHING]
    return None
