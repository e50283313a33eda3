"""A YAML file as attrs records. The wanted type decides what a scalar means, so `No` and `1.10` can be text.

A record with a `place` field is told where it was written. One with a `SHORTHAND` may be written as just the
value of that field, and one with a `REST` gathers in that field the keys that it does not know.
"""

from collections.abc import Mapping
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, get_args, get_origin

import attrs
import webencodings  # type: ignore[import-untyped]

from saywell import ConfigurationError
from saywell.plugin import YamlNode, parse_yaml, structure, suggest
from saywell_plugins.projects.faults import Faults

T = TypeVar("T")

MAX_BYTES = 2_000_000

_TRUTH = {"true": True, "yes": True, "false": False, "no": False}
_SHAPES: dict[type, str] = {str: "a single value", list: "a list", dict: "`key: value` pairs"}


def read_yaml(path: Path, cls: type[T]) -> T:
    """The file as a `cls`, or `ConfigurationError` naming every fault with its line."""
    reader = _Reader()
    with reader.faults.at():
        record: T = reader.read(_document(path), cls, "the file")
    reader.faults.raise_any()
    return record


def _document(path: Path) -> YamlNode:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ConfigurationError(f"{path} is over the limit of {MAX_BYTES:,} bytes; split it up.")
        roots = parse_yaml(webencodings.decode(path.read_bytes(), "utf-8", errors="strict")[0], str(path))
    except OSError as error:
        raise ConfigurationError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise ConfigurationError(f"{path} is not plain text in UTF-8; save it as that.") from None
    if not roots:
        raise ConfigurationError(f"{path} is empty.")
    if roots[1:]:
        raise ConfigurationError(f"{roots[1].place}: a second document starts here; remove the --- above it.")
    return roots[0]


class _Reader:
    """After a fault it goes on with None, to find the others."""

    def __init__(self) -> None:
        self.faults = Faults()

    def read(self, node: YamlNode, cls: Any, name: str) -> Any:
        if cls is Any or node.fault:
            with self.faults.at():
                return node.data()
            return None
        choices = get_args(cls) if get_origin(cls) in (Union, UnionType) else (cls,)
        if node.is_null and NoneType in choices:
            return None
        choices, shape = tuple(choice for choice in choices if choice is not NoneType), type(node.value)
        cls = next((choice for choice in choices if _shape(choice) is shape), choices[0])
        if attrs.has(cls) and (shape is dict or hasattr(cls, "SHORTHAND")):
            return self._record(node, cls, name)
        if shape is not _shape(cls):
            hint = "; put it in quotes if it is text" if cls is str and shape is dict else ""
            self.faults.add(node.place, f"{name} takes {_SHAPES[_shape(cls)]}, not {_SHAPES[shape]}{hint}.")
            return None
        return self._plain(node, cls, name)

    def _plain(self, node: YamlNode, cls: Any, name: str) -> Any:
        if isinstance(node.value, dict):
            return {key: self.read(value, get_args(cls)[1], f"`{key}`") for key, value in node.value.items()}
        if isinstance(node.value, list):
            return tuple(self.read(item, get_args(cls)[0], f"an item of {name}") for item in node.value)
        given: object = node.value
        if cls is bool:
            given = _TRUTH.get(node.value.lower(), given)
        elif cls in (int, float):
            given = attrs.evolve(node, style="plain").data()
        with self.faults.at(node.place):
            return structure(given, cls, name)

    def _record(self, node: YamlNode, cls: Any, name: str) -> Any:
        fields, rest = attrs.fields_dict(attrs.resolve_types(cls)), getattr(cls, "REST", None)
        known = {key: field for key, field in fields.items() if key not in ("place", rest)}
        pairs = node.value if isinstance(node.value, dict) else {cls.SHORTHAND: node}
        given: dict[str, Any] = {"place": node.place} if "place" in fields else {}
        faults_before = len(self.faults)
        for key, value in pairs.items():
            if key in known:
                if not value.is_null:
                    given[key] = self.read(value, known[key].type, name if value is node else f"`{key}`")
            elif rest:
                given.setdefault(rest, {})[key] = self.read(value, Any, f"`{key}`")
            else:
                advice = getattr(cls, "MISTAKES", {}).get(key) or suggest(key, known)
                self.faults.add(value.place, f"there is no key {key!r} here; {advice}")
        for key, field in known.items():
            if field.default is attrs.NOTHING and key not in given:
                self.faults.add(node.place, f"{name} needs `{key}`.")
        if len(self.faults) == faults_before:
            with self.faults.at(node.place):
                return cls(**given)
        return None


def _shape(cls: Any) -> type:
    origin = get_origin(cls) or cls
    return dict if attrs.has(origin) or origin is Mapping else list if origin is tuple else str
