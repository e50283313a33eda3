"""YAML as the text that was typed, for the plugins whose files people write by hand.

The tree is built from the parser's events because a loader would turn `No` and `007` into other things, let a
repeated key win silently, and follow nesting and aliases without limit.
"""

import json
import re
from collections.abc import Container
from typing import Any, Literal

import yaml
from attrs import evolve, frozen

from saywell.errors import InvalidInputError

MAX_DEPTH = 120
_NODE_SIZE = 16
_PARSER = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
_HALF_A_CHARACTER = re.compile(r"\\u[dD][89a-fA-F]")
"""Some programs write an emoji as two such escapes, which libyaml refuses."""
_NULLS = ("", "~", "null", "Null", "NULL")
_JSON_SCALAR = re.compile(r"true|false|-?(0|[1-9][0-9]{0,30})(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_AFTER_HASH = re.compile(r"[ \t]+#([^\s#]+)")


@frozen
class YamlNode:
    value: "str | list[YamlNode] | dict[str, YamlNode]"
    file: str
    line: int
    """Where it starts, or where its key is."""
    style: Literal["plain", "quoted", "block"] = "plain"
    fault: str | None = None
    """Why the value is not what its author meant. That matters only to whoever needs the value."""

    @property
    def place(self) -> str:
        return f"{self.file}, line {self.line}"

    @property
    def is_null(self) -> bool:
        return self.style == "plain" and self.value in _NULLS and not self.fault

    def data(self) -> Any:
        """For when no type is expected: unquoted null, true, false and JSON numbers are those."""
        if self.fault:
            raise InvalidInputError(f"{self.place}: {self.fault}")
        match self.value:
            case dict(pairs):
                return {key: node.data() for key, node in pairs.items()}
            case list(items):
                return [node.data() for node in items]
            case str(text) if self.style == "plain" and _JSON_SCALAR.fullmatch(text):
                return json.loads(text)
        return None if self.is_null else self.value


def parse_yaml(text: str, file: str, *, max_size: int = 10_000_000, is_prose: bool = False) -> list[YamlNode]:
    """The documents that are not empty, or `InvalidInputError`. `max_size` counts aliases as written out.

    In prose, a `#word` after unquoted text is never taken for a comment.
    """
    text = text.removeprefix("\N{BYTE ORDER MARK}")  # The parser's columns would not count it.
    try:
        return [root for root in _Builder(text, file, max_size, is_prose).roots() if not root.is_null]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        # The line is not quoted, since it may hold a password.
        raise InvalidInputError(
            f"{file}, line {line}: this is not YAML ({error.problem}); indent with plain spaces, and put "
            "quotes around text that holds ': ' or starts with a symbol such as {{ or *."
        ) from None
    except (yaml.YAMLError, UnicodeEncodeError):
        raise InvalidInputError(f"{file} is not YAML, as it holds control characters; remove them.") from None


def dump_yaml(data: object, *, quoted: Container[str] = ()) -> str:
    """YAML in which each text reads back the same. Those among `quoted`, in lower case, get quotes too."""

    class Dumper(yaml.SafeDumper):
        def ignore_aliases(self, data: object) -> bool:
            return True

        def represent_text(self, text: str) -> yaml.ScalarNode:
            is_fragile = text != text.strip() or not text.replace("\n", "").isprintable()
            needs_quotes = is_fragile or _JSON_SCALAR.fullmatch(text) or text.casefold() in quoted
            style = '"' if needs_quotes else "|" if "\n" in text else None
            return self.represent_scalar("tag:yaml.org,2002:str", text, style)

    Dumper.add_representer(str, Dumper.represent_text)
    return yaml.dump(data, Dumper=Dumper, sort_keys=False, allow_unicode=True, width=1000)


class _Builder:
    def __init__(self, text: str, file: str, max_size: int, is_prose: bool) -> None:
        self._file, self._max_size, self._is_prose = file, max_size, is_prose
        # The parser counts a last line that has no line break as if it had one.
        self._lines = re.split("\r\n|[\r\n\x85\u2028\u2029]", text + "\n")
        self._events = yaml.parse(text, yaml.BaseLoader if _HALF_A_CHARACTER.search(text) else _PARSER)
        self._anchors: dict[str, tuple[YamlNode, int, int]] = {}
        self._size = 0

    def roots(self) -> list[YamlNode]:
        return [self._node(event, 0)[0] for event in self._events if isinstance(event, yaml.NodeEvent)]

    def _node(self, event: Any, depth: int) -> tuple[YamlNode, int]:
        """The node that starts with this event, and how many levels lie under it."""
        line, before = event.start_mark.line + 1, self._size
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._error(line, f"nothing above is called *{event.anchor}; if it is text, quote it")
            node, size, height = self._anchors[event.anchor]
            self._grow(size, depth + height, line)
            return node, height
        if isinstance(event, yaml.ScalarEvent):
            self._grow(_NODE_SIZE + len(event.value), depth, line)
            node, height = self._scalar(event, line), 0
        else:
            self._grow(_NODE_SIZE, depth, line)
            children, height = [], 0
            while isinstance(inner := next(self._events), yaml.NodeEvent):
                child, under = self._node(inner, depth + 1)
                children.append(child)
                height = max(height, under + 1)
            is_mapping = isinstance(event, yaml.MappingStartEvent)
            node = self._mapping(children, line) if is_mapping else YamlNode(children, self._file, line)
        if event.anchor:
            self._anchors[event.anchor] = node, self._size - before, height
        return node, height

    def _scalar(self, event: Any, line: int) -> YamlNode:
        fault = None
        if event.tag and not event.tag.startswith("tag:yaml.org"):
            fault = "YAML reads a leading ! as a tag; put the text in quotes."
        if event.style:
            text = event.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            return YamlNode(text, self._file, line, "block" if event.style in "|>" else "quoted", fault)
        after = _AFTER_HASH.match(self._lines[event.end_mark.line], event.end_mark.column)
        if after and (self._is_prose or _is_cut_short(event.value, after[1])):
            fault = "YAML drops what follows #; quote the text, or put a space after a comment's #."
        return YamlNode(event.value, self._file, line, "plain", fault)

    def _mapping(self, children: list[YamlNode], line: int) -> YamlNode:
        own: dict[str, YamlNode] = {}
        merged: dict[str, YamlNode] = {}
        for key, node in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key.value, str) or key.fault:
                fault = key.fault or "YAML reads a leading {{ as a mapping; put the text in quotes."
                return YamlNode("", self._file, key.line, fault=fault)
            if first := own.get(key.value):
                problem = f"{key.value!r} is given twice, first on line {first.line}"
                raise self._error(key.line, f"{problem}; keep one, or add the `-` that is missing")
            if key.value != "<<" or key.style != "plain":
                own[key.value] = node if node.line == key.line else evolve(node, line=key.line)
                continue
            for source in node.value if isinstance(node.value, list) else [node]:
                if not isinstance(source.value, dict):
                    raise self._error(key.line, "only mappings can be merged with <<")
                merged = source.value | merged
        return YamlNode(merged | own, self._file, line)

    def _grow(self, size: int, depth: int, line: int) -> None:
        self._size += size
        if depth > MAX_DEPTH:
            raise self._error(line, f"this is nested more than {MAX_DEPTH} deep")
        if self._size > self._max_size:
            limit = f"{self._max_size / 1_000_000:g} MB"
            raise self._error(line, f"with its aliases written out, the file is past {limit}; split it up")

    def _error(self, line: int, problem: str) -> InvalidInputError:
        return InvalidInputError(f"{self._file}, line {line}: {problem}.")


def _is_cut_short(text: str, after_hash: str) -> bool:
    """True of `order #4`, `Use #promo` and `post with #shop`, but not of a setting: `high #slower`."""
    return " " in text or text.istitle() or any(map(str.isdigit, after_hash))
