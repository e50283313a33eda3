"""The values that fill templates in one step, and where each came from."""

from collections.abc import Iterator, Mapping, Sequence, Set
from typing import Any

from attrs import frozen

from saywell.records import FieldValue, ToolFinished

STD = "std"
Source = tuple[str, Mapping[str, Any]]


@frozen
class Fields:
    found: Mapping[str, FieldValue]
    values: Mapping[str, Any]
    disputed: frozenset[str]
    _calls: Sequence[ToolFinished]
    _apart_from_tools: Mapping[str, Any]

    @classmethod
    def gather(
        cls, calls: Sequence[ToolFinished], retrieved: Sequence[Source], provided: Sequence[Source]
    ) -> "Fields":
        """`std` first, then tools, retrievers and providers. Nothing stands in for a disputed field."""
        std = _first_of([source for source in provided if source[0] == STD])
        from_tools, disputed_by_tools = _agreed([(f"tool {call.name}", call.fields) for call in calls])
        from_retrievers, disputed_by_retrievers = _agreed(retrieved)
        rest = _without(
            _first_of(provided) | from_retrievers, disputed_by_retrievers | disputed_by_tools | {STD}
        )
        found = rest | _without(from_tools, {STD}) | std
        return cls(found, _values(found), disputed_by_tools, calls, _values(rest | std))

    def disputed_in(self, needs: Sequence[str]) -> bool:
        return any(name.partition(".")[0] in self.disputed for name in needs)

    def by_call(self) -> Iterator[tuple[int, ToolFinished, Mapping[str, Any]]]:
        """Each call's fields with no other call's, so that one order's amount never describes another."""
        for number, call in enumerate(self._calls, 1):
            own = {name: value for name, value in call.fields.items() if value is not None and name != STD}
            yield number, call, {**self._apart_from_tools, **own}


def _first_of(sources: Sequence[Source]) -> dict[str, FieldValue]:
    return {
        name: FieldValue(name, value, source)
        for source, fields in reversed(sources)
        for name, value in fields.items()
        if value is not None
    }


def _agreed(sources: Sequence[Source]) -> tuple[dict[str, FieldValue], frozenset[str]]:
    found = _first_of(sources)
    disputed = frozenset(
        name
        for _, fields in sources
        for name, value in fields.items()
        if name in found and found[name].value != value
    )
    return _without(found, disputed), disputed


def _without(found: Mapping[str, FieldValue], names: Set[str]) -> dict[str, FieldValue]:
    return {name: field for name, field in found.items() if name not in names}


def _values(found: Mapping[str, FieldValue]) -> dict[str, Any]:
    return {name: field.value for name, field in found.items()}
