import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Once(Generic[T]):
    """Work that many turns wait for. None of them can cancel it, and after a failure the next tries again."""

    def __init__(self, work: Callable[[], Coroutine[Any, Any, T]]) -> None:
        self._work = work
        self._task: asyncio.Task[T] | None = None

    async def __call__(self) -> T:
        if self._task is None:
            self._task = asyncio.create_task(self._work())
            self._task.add_done_callback(self._forget_failure)
        return self._task.result() if self._task.done() else await asyncio.shield(self._task)

    def _forget_failure(self, task: asyncio.Task[T]) -> None:
        if task.cancelled() or task.exception():
            self._task = None
