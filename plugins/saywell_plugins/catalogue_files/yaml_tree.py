"""YAML as a tree of the text that was typed, with line numbers.

It is built from the parser's events because a loader would turn `No` and `007` into other things, let a
repeated key win silently, and follow nesting and aliases without limit.
"""

import re

import yaml
from attrs import frozen

from saywell import InvalidInputError
from saywell_plugins.catalogue_files.files import MAX_BYTES, too_big
from saywell_plugins.catalogue_files.tables import Unreadable
from saywell_plugins.catalogue_files.values import Verbatim

MAX_DEPTH = 20
_NODE_SIZE = 16
_PARSER = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
_CUT_SHORT = re.compile(r"[ \t]+#[^\s#]")


@frozen
class Node:
    value: "str | Unreadable | list[Node] | dict[str, Node]"
    line: int


def documents(file: str, text: str) -> list[Node]:
    try:
        return [root for root in _Builder(file, text).roots() if root.value != ""]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        shown = "".join(text.split("\n")[line - 1 : line])[:60]
        raise InvalidInputError(
            f"{file}, line {line}: {shown!r} is not YAML ({error.problem}); indent with plain spaces, and "
            "put quotes around text that starts with a symbol such as {{ or holds a colon."
        ) from None
    except yaml.YAMLError as error:
        raise InvalidInputError(f"{file} is not YAML: {str(error).splitlines()[0]}.") from None


class _Builder:
    def __init__(self, file: str, text: str) -> None:
        self._file = file
        self._lines = re.split("[\n\x85\u2028\u2029]", text)
        self._events = yaml.parse(text, _PARSER)
        self._anchors: dict[str | None, tuple[Node, int]] = {}
        self._size = 0

    def roots(self) -> list[Node]:
        return [self._node(event, 0) for event in self._events if isinstance(event, yaml.NodeEvent)]

    def _node(self, event: yaml.NodeEvent, depth: int) -> Node:
        line, before = event.start_mark.line + 1 if event.start_mark else 0, self._size
        if depth > MAX_DEPTH:
            raise self._fault(line, f"this is nested more than {MAX_DEPTH} deep")
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._fault(line, f"nothing above is called *{event.anchor}; if it is text, quote it")
            node, size = self._anchors[event.anchor]
            self._grow(size)
            return node
        if isinstance(event, yaml.ScalarEvent):
            self._grow(_NODE_SIZE + len(event.value))
            node = Node(self._text(event), line)
        else:
            self._grow(_NODE_SIZE)
            children = []
            while isinstance(child := next(self._events), yaml.NodeEvent):
                children.append(self._node(child, depth + 1))
            node = Node(
                self._mapping(children) if isinstance(event, yaml.MappingStartEvent) else children, line
            )
        if event.anchor:
            self._anchors[event.anchor] = node, self._size - before
        return node

    def _text(self, event: yaml.ScalarEvent) -> str | Unreadable:
        text: str = event.value
        if event.tag and not event.tag.startswith("tag:yaml.org"):
            return Unreadable(f"YAML reads {event.tag} as a tag; put the text in quotes.")
        if event.style in ("'", '"'):
            return Verbatim(text)
        if not event.style:
            end = event.end_mark
            if end and _CUT_SHORT.match(self._lines[end.line], end.column):
                return Unreadable(
                    "YAML drops what follows #; quote the text, or put a space after a comment's #."
                )
            if text in ("~", "null", "Null", "NULL"):
                return ""
        return text.strip()

    def _mapping(self, children: list[Node]) -> dict[str, Node] | Unreadable:
        own: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        for key, node in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key.value, str):
                return Unreadable("YAML reads a leading {{ as a mapping; put the text in quotes.")
            if key.value in own:
                raise self._fault(key.line, f"{key.value!r} is given twice; is a `-` missing before it?")
            if key.value != "<<" or isinstance(key.value, Verbatim):
                own[str(key.value)] = node
                continue
            for source in node.value if isinstance(node.value, list) else [node]:
                if not isinstance(source.value, dict):
                    raise self._fault(key.line, "only mappings can be merged with <<")
                merged = source.value | merged
        return merged | own

    def _grow(self, size: int) -> None:
        self._size += size
        if self._size > 2 * MAX_BYTES:
            raise too_big(f"{self._file}, with its aliases written out,", f"{2 * MAX_BYTES // 1_000_000} MB")

    def _fault(self, line: int, problem: str) -> InvalidInputError:
        return InvalidInputError(f"{self._file}, line {line}: {problem}.")
