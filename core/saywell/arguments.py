"""What users pass to the SDK, made into what core works with."""

import inspect
from collections.abc import Awaitable, Callable, Iterable, Mapping
from functools import partial
from typing import Any, TypeVar

from saywell.conversion import structure
from saywell.errors import ConfigurationError, suggest

T = TypeVar("T")


def id_of(thing: object) -> str:
    found = thing if isinstance(thing, str) else getattr(thing, "id", None)
    if not isinstance(found, str):
        forgot = "; did you forget `await`?" if inspect.isawaitable(thing) else "."
        raise ConfigurationError(
            f"Expected an id or something that has one, not a {type(thing).__name__}{forgot}"
        )
    return found


def listed(things: Iterable[T], argument: str) -> tuple[T, ...]:
    if isinstance(things, str) or not isinstance(things, Iterable):
        raise ConfigurationError(
            f"`{argument}` is a list, not one {type(things).__name__}; put it in brackets."
        )
    return tuple(things)


def ids_of(things: Iterable[object], argument: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(id_of, listed(things, argument))))


def optional(value: object, cls: type[T], argument: str) -> T | None:
    return None if value is None else structure(value, cls, f"`{argument}`")


def refuse_unknown(options: Mapping[str, object], known: type) -> None:
    """`known` is the TypedDict that the options are annotated with."""
    for name in options.keys() - known.__annotations__:
        raise ConfigurationError(f"There is no option {name!r}; {suggest(name, known.__annotations__)}")


def callback(function: Callable[..., Any], what: str) -> Callable[[Any], Awaitable[Any]]:
    """A user's async function, which may leave out the one argument that it would be given."""
    is_plain = inspect.isroutine(function) or isinstance(function, partial)
    if not callable(function) or not inspect.iscoroutinefunction(
        function if is_plain else type(function).__call__
    ):
        raise ConfigurationError(f"{what} must be an async function; define it with `async def`.")
    if _accepts(function, None):
        return function
    if not _accepts(function):
        raise ConfigurationError(f"{what} must take one argument, or none.")

    async def ignoring_its_argument(_: object) -> Any:
        return await function()

    return ignoring_its_argument


def _accepts(function: Callable[..., Any], *arguments: object) -> bool:
    try:
        inspect.signature(function).bind(*arguments)
    except TypeError:
        return False
    return True
