"""Limits that are set once, at start-up, by `initialize_container`."""

from typing import Any, TypeVar

from attrs import Attribute, define, field

from saywell.errors import ConfigurationError

T = TypeVar("T")


def _whole_number(instance: object, attribute: "Attribute[int]", value: object) -> None:
    if type(value) is not int or value < 0:
        raise ConfigurationError(
            f"{type(instance).__name__}.{attribute.name} must be a whole number, 0 or more."
        )


@define
class Responder:
    """The writer's limits."""

    max_canned_responses: int = field(default=10, validator=_whole_number)
    max_unranked_canned_responses: int = field(default=20, validator=_whole_number)
    max_tool_steps: int = field(default=10, validator=_whole_number)
    """How often the writer may call tools in one turn before the agent gives up."""


@define
class Reviewer:
    """The message reviewer's limits."""

    max_canned_responses: int = field(default=5, validator=_whole_number)


class Container:
    def __init__(self) -> None:
        self._items: dict[type, Any] = {Responder: Responder(), Reviewer: Reviewer()}

    def __getitem__(self, key: type[T]) -> T:
        if key not in self._items:
            raise ConfigurationError(f"The container holds Responder and Reviewer, not {key!r}.")
        item: T = self._items[key]
        return item
