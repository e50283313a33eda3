"""A YAML file as attrs records. The wanted type decides what a scalar means, so `No` and `1.10` can be text.

A record with a `place` field is told where it was written. One with a `SHORTHAND` may be written as just the
value of that field, and one with a `REST` gathers in that field the keys that it does not know.
"""

import json
import re
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, get_args, get_origin

import attrs
import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from saywell import ConfigurationError
from saywell.plugin import structure, suggest
from saywell_plugins.projects.faults import Faults

T = TypeVar("T")

MAX_BYTES = 2_000_000
MAX_VALUES = 500_000
"""Counted with aliases written out."""

_JSON_SCALAR = re.compile(r"true|false|-?(0|[1-9][0-9]{0,30})(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_AFTER_HASH = re.compile(r"[ \t]+#([^\s#])")
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}
_SHAPES = {ScalarNode: "a single value", SequenceNode: "a list", MappingNode: "`key: value` pairs"}


def read_yaml(path: Path, cls: type[T]) -> T:
    """The file as a `cls`, or `ConfigurationError` naming every fault with its line."""
    reader = _Reader(path)
    try:
        record: T = reader.read(_compose(path), cls, "the file")
    except RecursionError:
        raise ConfigurationError(f"{path} is nested too deeply, or an alias holds itself.") from None
    reader.faults.raise_any()
    return record


def _compose(path: Path) -> Node:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ConfigurationError(f"{path} is over the limit of {MAX_BYTES:,} bytes; split it up.")
        root: Node | None = yaml.compose(path.read_bytes(), yaml.SafeLoader)
    except OSError as error:
        raise ConfigurationError(f"{path} cannot be read: {error.strerror}.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise ConfigurationError(
            f"{path}{line}: this is not YAML ({error.problem}); check the indentation, and put quotes "
            "around text that holds ': ' or starts with a symbol such as * or {."
        ) from None
    except yaml.YAMLError:
        raise ConfigurationError(f"{path} is not plain text in UTF-8; save it as that.") from None
    if root is None:
        raise ConfigurationError(f"{path} is empty.")
    return root


class _Reader:
    """After a fault it goes on with None, to find the others."""

    def __init__(self, path: Path) -> None:
        self.faults = Faults()
        self._path = path
        self._values = count()

    def read(self, node: Node, cls: Any, name: str) -> Any:
        if next(self._values) > MAX_VALUES:
            raise ConfigurationError(f"{self._path} holds over {MAX_VALUES:,} values; use fewer aliases.")
        choices = get_args(cls) if get_origin(cls) in (Union, UnionType) else (cls,)
        if _is_null(node) and (cls is Any or NoneType in choices):
            return None
        choices = tuple(choice for choice in choices if choice is not NoneType)
        cls = next((choice for choice in choices if _shape(choice) is type(node)), choices[0])
        if attrs.has(cls) and (isinstance(node, MappingNode) or hasattr(cls, "SHORTHAND")):
            return self._record(node, cls, name)
        if cls is not Any and not isinstance(node, _shape(cls)):
            is_template = cls is str and isinstance(node, MappingNode)
            hint = "; put it in quotes if it is text" if is_template else ""
            self._fault(node, f"{name} takes {_SHAPES[_shape(cls)]}, not {_SHAPES[type(node)]}{hint}.")
            return None
        return self._plain(node, cls, name)

    def _plain(self, node: Node, cls: Any, name: str) -> Any:
        if isinstance(node, MappingNode):
            member = (get_args(cls) or [Any])[-1]
            return {
                key: self.read(value, member, f"`{key}`") for key, (_, value) in self._pairs(node).items()
            }
        if isinstance(node, SequenceNode):
            member = (get_args(cls) or [Any])[0]
            items = [self.read(item, member, f"an item of {name}") for item in node.value]
            return tuple(items) if get_origin(cls) is tuple else items
        assert isinstance(node, ScalarNode)
        with self.faults.at(self._place(node)):
            return structure(_scalar(node, cls), cls, name)

    def _record(self, node: Node, cls: Any, name: str) -> Any:
        fields, rest = attrs.fields_dict(attrs.resolve_types(cls)), getattr(cls, "REST", None)
        known = {key: field for key, field in fields.items() if key not in ("place", rest)}
        pairs = self._pairs(node) if isinstance(node, MappingNode) else {cls.SHORTHAND: (node, node)}
        given: dict[str, Any] = {"place": self._place(node)} if "place" in fields else {}
        faults_before = len(self.faults)
        for key, (key_node, value) in pairs.items():
            if key in known:
                if not _is_null(value):
                    given[key] = self.read(value, known[key].type, name if value is node else f"`{key}`")
            elif rest:
                given.setdefault(rest, {})[key] = self.read(value, Any, f"`{key}`")
            else:
                advice = getattr(cls, "MISTAKES", {}).get(key) or suggest(key, known)
                self._fault(key_node, f"there is no key {key!r} here; {advice}")
        for key, field in known.items():
            if field.default is attrs.NOTHING and key not in given:
                self._fault(node, f"{name} needs `{key}`.")
        if len(self.faults) == faults_before:
            with self.faults.at(self._place(node)):
                return cls(**given)
        return None

    def _pairs(self, node: MappingNode) -> dict[str, tuple[Node, Node]]:
        pairs: dict[str, tuple[Node, Node]] = {}
        for key, value in node.value:
            if not isinstance(key, ScalarNode):
                self._fault(key, "put quotes around text that starts with {{ or [.")
            elif key.value in pairs:
                first = pairs[key.value][0].start_mark.line + 1
                self._fault(key, f"`{key.value}` is already given on line {first}; keep one.")
            else:
                pairs[key.value] = (key, value)
        return pairs

    def _place(self, node: Node) -> str:
        return f"{self._path}, line {node.start_mark.line + 1}"

    def _fault(self, node: Node, problem: str) -> None:
        self.faults.add(self._place(node), problem)


def _shape(cls: Any) -> type[Node]:
    origin = get_origin(cls) or cls
    if attrs.has(origin) or origin in (Mapping, dict):
        return MappingNode
    return SequenceNode if origin in (tuple, list) else ScalarNode


def _is_null(node: Node) -> bool:
    return node.tag == "tag:yaml.org,2002:null"


def _scalar(node: ScalarNode, cls: Any) -> object:
    text: str = node.value
    if not node.tag.startswith("tag:yaml.org,2002:"):
        raise ConfigurationError("put quotes around text that starts with !.")
    if _is_cut_short(node):
        raise ConfigurationError(
            "YAML drops what follows #; quote the text, or put a space after a comment's #."
        )
    if cls is bool:
        return _TRUTH.get(text.lower(), text)
    may_be_number = cls in (int, float) or (cls is Any and not node.style)
    return json.loads(text) if may_be_number and _JSON_SCALAR.fullmatch(text) else text


def _is_cut_short(node: ScalarNode) -> bool:
    """True of `Dial #4` and `Post with #shop`, but not of a comment after one word: `high #slower`."""
    end: Any = node.end_mark
    after = None if node.style else _AFTER_HASH.match(end.buffer, end.pointer)
    return after is not None and (after[1].isdigit() or " " in node.value)
