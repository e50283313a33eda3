"""Plain data to records and back. Strict: nothing is coerced, and unknown keys are errors."""

import dataclasses
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal, InvalidOperation
from enum import Enum, IntEnum
from functools import partial
from math import isfinite
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin
from uuid import UUID

import attrs
import cattrs
from cattrs.cols import is_sequence
from cattrs.strategies import configure_tagged_union
from cattrs.v import format_exception

from saywell.errors import ConfigurationError, InvalidInputError
from saywell.records import Event, ToolFinished, compact_json

T = TypeVar("T")

MAX_DEPTH = 100
_TAG = "$saywell_type"
_TYPED_FIELDS: Mapping[str, Any] = {"decimal": Decimal, "date": date, "datetime": datetime, "time": time}
_TAGGERS = dict.fromkeys(
    _TYPED_FIELDS.values(), lambda value: {_TAG: [type(value).__name__.lower(), str(value)]}
)
_JSON_SCALARS = frozenset({str, int, bool, NoneType})


def structure(data: object, cls: type[T], what: str) -> T:
    """`data` as a `cls`, or `InvalidInputError` naming each fault in `what`."""
    try:
        return _converter.structure(data, cls)
    except Exception as error:
        faults = cattrs.transform_error(error, path="", format_exception=_describe)
        described = [_place_first(fault) for fault in faults]
        raise InvalidInputError(f"{what}: {'; '.join(described)}.") from None


def configured(data: object, cls: type[T], what: str) -> T:
    """As `structure`, for settings and arguments."""
    try:
        return structure(data, cls, f"{what} is set up wrongly")
    except InvalidInputError as error:
        raise ConfigurationError(str(error)) from None


def plain(value: Any, special: Mapping[type, Callable[[Any], Any]] | None = None, depth: int = 0) -> Any:
    """A copy of records, or of anything a tool may return, that JSON can hold.

    `special` converts the types that are to be treated otherwise.
    """
    kind = type(value)
    if kind in _JSON_SCALARS:
        return value
    if kind is float:
        return value if isfinite(value) else str(value)
    if depth > MAX_DEPTH:
        raise InvalidInputError(f"The data is nested more than {MAX_DEPTH} deep, or holds itself.")
    if kind is dict:
        return {
            k if type(k) is str else str(plain(k)): v if type(v) is str else plain(v, special, depth + 1)
            for k, v in value.items()
        }
    if kind is list or kind is tuple:
        return [plain(item, special, depth + 1) for item in value]
    if special and kind in special:
        return special[kind](value)
    if special and (parts := _parts(value)) is not None:
        return plain(parts, special, depth + 1)
    return plain(
        _other(value) if isinstance(value, str | float) else _converter.unstructure(value), None, depth + 1
    )


def storable_fields(fields: Mapping[str, Any]) -> dict[str, Any]:
    """A tool's fields as they will come back from a store, so that a resumed turn renders them the same."""
    return dict(plain(dict(fields), dict.fromkeys(_TYPED_FIELDS.values(), lambda value: value)))


def dump(record: object) -> str:
    """A record as JSON, for a store. An event comes back from `load_event`, anything else from `load`."""
    if isinstance(record, ToolFinished) and record.fields:
        record = attrs.evolve(record, fields=plain(dict(record.fields), _TAGGERS))
    is_event = isinstance(record, Event)
    return compact_json(_converter.unstructure(record, Event if is_event else None))


def load(text: str, cls: type[T]) -> T:
    return structure(json.loads(text), cls, f"A stored {getattr(cls, '__name__', 'event')}")


def load_event(text: str) -> Event:
    event: Event = load(text, Event)  # type: ignore[arg-type]
    if isinstance(event, ToolFinished) and _TAG in text:
        return attrs.evolve(event, fields=json.loads(compact_json(event.fields), object_hook=_untagged))
    return event


def _untagged(found: dict[str, Any]) -> Any:
    match found.get(_TAG):
        case [str(name), str(text)] if name in _TYPED_FIELDS and len(found) == 1:
            with suppress(ValueError, InvalidOperation):
                return Decimal(text) if name == "decimal" else _TYPED_FIELDS[name].fromisoformat(text)
    return found


def _parts(value: Any) -> dict[str, Any] | list[Any] | None:
    """What a record or collection holds, not yet converted."""
    if attrs.has(type(value)):
        return attrs.asdict(value, recurse=False)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if hasattr(value, "model_dump"):
        return dict(value.model_dump())
    if isinstance(value, Mapping) or hasattr(value, "_asdict"):
        return dict(value) if isinstance(value, Mapping) else value._asdict()
    return None


def _describe(error: BaseException, cls: type | None) -> str:
    if isinstance(error, AttributeError) and error.name in ("keys", "items"):
        error = _wrong(error.obj, "a mapping")
    return str(error).rstrip(".") if isinstance(error, ValueError) else format_exception(error, cls)


def _place_first(fault: str) -> str:
    problem, _, place = fault.rpartition(" @ ")
    return f"{place.lstrip('.')}: {problem}" if place else problem


def _wrong(value: object, expected: str) -> ValueError:
    # Only the type is named, since the value might be a key.
    return ValueError(f"expected {expected}, not {'null' if value is None else type(value).__name__}")


def _exactly(cls: type, expected: str) -> Callable[[Any, Any], Any]:
    def check(value: Any, _: Any) -> Any:
        if not isinstance(value, cls):
            raise _wrong(value, expected)
        return value

    return check


def _text(value: Any, cls: type) -> Any:
    if not isinstance(value, str):
        raise _wrong(value, "text")
    return value if cls is str else cls(value)  # It may be an enum.


def _number(value: Any, cls: type) -> Any:
    if isinstance(value, bool) or not isinstance(value, int | float) or not isfinite(value):
        raise _wrong(value, "a whole number" if cls is int else "a number")
    if cls is int and value != int(value):
        raise _wrong(value, "a whole number")
    return cls(value)


def _decimal(value: Any, _: type) -> Decimal:
    try:
        if (number := Decimal(str(value))).is_finite() and abs(number.adjusted()) < 100:
            return number
    except InvalidOperation:
        pass
    raise _wrong(value, "a decimal number")


def _from_text(parse: Callable[[str], Any], expected: str) -> Callable[[Any, Any], Any]:
    def convert(value: Any, cls: type) -> Any:
        if isinstance(value, cls) and not (cls is date and isinstance(value, datetime)):
            return value
        try:
            return parse(value)
        except (TypeError, ValueError, AttributeError):
            raise ValueError(f"expected {expected}") from None

    return convert


def _level(value: Any, cls: type[IntEnum]) -> IntEnum:
    if isinstance(value, cls):
        return value
    if isinstance(value, str) and value.upper() in cls.__members__:
        return cls[value.upper()]
    raise ValueError(f"expected one of {', '.join(name.lower() for name in cls.__members__)}")


def _literal(value: Any, cls: Any) -> Any:
    if not any(value == choice and type(value) is type(choice) for choice in get_args(cls)):
        raise ValueError(f"expected one of {', '.join(map(repr, get_args(cls)))}")
    return value


def _is_literal(cls: Any) -> bool:
    return get_origin(cls) is Literal


def _is_choice(cls: Any) -> bool:
    """A union that is more than `X | None`."""
    return get_origin(cls) in (Union, UnionType) and len(set(get_args(cls)) - {NoneType}) > 1


def _first_fit(value: Any, cls: Any) -> Any:
    for member in get_args(cls):
        try:
            return _converter.structure(value, member)
        except Exception:
            continue
    raise _wrong(value, str(cls))


def _is_collection(cls: Any) -> bool:
    return is_sequence(cls) or (get_origin(cls) or cls) in (tuple, set, frozenset)


def _collection_hook(cls: Any) -> Callable[[Any, Any], Any]:
    """cattrs would take any iterable, and so make "abc" a list of letters."""
    origin, members = get_origin(cls) or cls, get_args(cls)
    build = origin if origin in (tuple, set, frozenset) else list

    def convert(value: Any, _: Any) -> Any:
        if not isinstance(value, list | tuple | set | frozenset):
            raise _wrong(value, "a list")
        if origin is tuple and members and members[-1] is not ...:
            if len(value) != len(members):
                raise ValueError(f"expected a list of {len(members)} items")
            return tuple(map(_converter.structure, value, members))
        member = members[0] if members else Any
        return build(_converter.structure(item, member) for item in value)

    return convert


def _other(value: object) -> object:
    if value is None or type(value) in _JSON_SCALARS or type(value) is float:
        return value
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, int | float):
        return int(value) if isinstance(value, int) else float(value)
    if model_dump := getattr(value, "model_dump", None):
        return model_dump(mode="json")
    if tolist := getattr(value, "tolist", None):
        return tolist()
    if isinstance(value, Sequence) and not isinstance(value, str | bytearray):
        return [plain(item) for item in value]
    return "".join(value) if isinstance(value, str) else str(value)


def _make_converter() -> cattrs.Converter:
    converter = cattrs.Converter(
        forbid_extra_keys=True,
        omit_if_default=False,
        unstruct_collection_overrides={
            set: partial(sorted, key=str),
            frozenset: partial(sorted, key=str),
            tuple: list,
        },
        unstructure_fallback_factory=lambda _: _other,
    )
    converter.register_unstructure_hook(bytes, lambda value: value.decode(errors="replace"))
    converter.register_structure_hook(str, _text)
    converter.register_structure_hook(bool, _exactly(bool, "true or false"))
    converter.register_structure_hook(NoneType, _exactly(NoneType, "null"))
    converter.register_structure_hook(int, _number)
    converter.register_structure_hook(float, _number)
    converter.register_structure_hook(Decimal, _decimal)
    converter.register_structure_hook(IntEnum, _level)
    converter.register_unstructure_hook(IntEnum, lambda level: level.name.lower())
    converter.register_structure_hook(Path, _from_text(Path, "a path"))
    converter.register_structure_hook(UUID, _from_text(UUID, "a UUID"))
    for moment, example in ((date, "2027-01-31"), (datetime, "2027-01-31T09:30:00"), (time, "09:30")):
        converter.register_structure_hook(moment, _from_text(moment.fromisoformat, f"a form like {example}"))
        converter.register_unstructure_hook(moment, lambda value: value.isoformat())
    converter.register_structure_hook_func(_is_literal, _literal)
    converter.register_structure_hook_func(lambda cls: _is_choice(cls) and cls != Event, _first_fit)
    converter.register_structure_hook_factory(_is_collection, _collection_hook)
    return converter


_converter = _make_converter()
configure_tagged_union(Event, _converter, tag_name="kind", tag_generator=lambda cls: cls.kind)  # type: ignore[attr-defined]
