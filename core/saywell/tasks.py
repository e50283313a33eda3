"""Running other people's code: in time, side by side, and with its words kept out of the logs."""

import asyncio
from collections.abc import Awaitable, Coroutine, Iterable
from pathlib import PurePath
from traceback import extract_tb
from typing import Any, TypeVar

from saywell.errors import ModelError, SaywellError
from saywell.loading import BUILT_IN
from saywell.workshop import Made

T = TypeVar("T")

CALLBACK_TIMEOUT = 30.0
"""Seconds for a matcher, retriever, field provider, variable, exit check or `on_giving_up`."""


async def together(work: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """The results in order. The first error cancels the rest, and is raised as itself."""
    coroutines = list(work)
    if len(coroutines) < 2:
        return [await coroutine for coroutine in coroutines]
    tasks = [asyncio.create_task(coroutine) for coroutine in coroutines]
    try:
        return await asyncio.gather(*tasks)
    except BaseException:
        for task in tasks:
            abandon(task)
        raise


def abandon(task: asyncio.Task[Any]) -> None:
    """Cancel a task whose result or error no longer matters."""
    if task.cancel():
        task.add_done_callback(abandon)
    elif not task.cancelled():
        task.exception()


def is_failure(error: BaseException) -> bool:
    """A cancellation that nobody asked of this task has leaked from the code it ran, and is a failure too."""
    task = asyncio.current_task()
    return isinstance(error, Exception) or (
        isinstance(error, asyncio.CancelledError) and not (task and task.cancelling())
    )


async def bounded(work: Awaitable[T], timeout: float = CALLBACK_TIMEOUT) -> T:
    """Other people's code, which fails only with an `Exception`, and in time."""
    try:
        async with asyncio.timeout(timeout):
            return await work
    except asyncio.CancelledError as error:
        if is_failure(error):
            raise RuntimeError("it was cancelled") from error
        raise


def bounded_unless_built_in(
    maker: Made[Any], work: Awaitable[T], timeout: float = CALLBACK_TIMEOUT
) -> Awaitable[T]:
    """A built-in waits only for models and the store, which have their own deadlines. Timers are not free."""
    return work if maker.source.plugin.distribution == BUILT_IN else bounded(work, timeout)


def describe(error: BaseException) -> str:
    """An error's type and place. Its message is left out of logs, since it may quote a customer."""
    frames = extract_tb(error.__traceback__)
    place = f" at {PurePath(frames[-1].filename).name}:{frames[-1].lineno}" if frames else ""
    return f"{type(error).__name__}{place}"


def for_logs(error: BaseException) -> str:
    """Saywell's own words on an error, and nobody else's."""
    if isinstance(error, ModelError) and error.quote:
        return str(error).replace(error.quote, "[left out]")
    return str(error) if isinstance(error, SaywellError) else f"Unexpected {describe(error)}."
