"""What all suites share. Their tests are plain functions, so they need no asyncio plugin."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, contextmanager
from pathlib import Path
from tempfile import mkdtemp
from typing import Any, Generic, TypeVar

import hypothesis
import pytest
from hypothesis.strategies import SearchStrategy

T = TypeVar("T")


class Blocking:
    """A component with an event loop of its own, so that its async methods can be called like plain ones."""

    def __init__(self, component: Any, runner: asyncio.Runner) -> None:
        self.component = component
        self._runner = runner

    def __getattr__(self, name: str) -> Callable[..., Any]:
        return lambda *args, **kwargs: self.run(getattr(self.component, name)(*args, **kwargs))

    def run(self, call: Awaitable[T]) -> T:
        async def awaited() -> T:
            return await call

        return self._runner.run(awaited())

    def together(self, *calls: Awaitable[Any]) -> list[Any]:
        async def gathered() -> list[Any]:
            return await asyncio.gather(*calls)

        return self.run(gathered())


@contextmanager
def opened(component: object) -> Iterator[Blocking]:
    with asyncio.Runner() as runner:
        closing = AsyncExitStack()
        if isinstance(component, AbstractAsyncContextManager):
            runner.run(closing.enter_async_context(component))
        try:
            yield Blocking(component, runner)
        finally:
            runner.run(closing.aclose())


class Contract(Generic[T]):
    """Subclass a suite as `TestSomething`, and give `make`."""

    settings = hypothesis.settings(
        max_examples=25,
        stateful_step_count=30,
        deadline=None,
        derandomize=True,
        database=None,
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    """Hypothesis's, for every test of the suite."""

    def make(self, tmp_path: Path) -> T:
        """A new component, with any files under `tmp_path`. An async context manager will be entered."""
        raise NotImplementedError

    @pytest.fixture
    def subject(self, tmp_path: Path) -> Iterator[Blocking]:
        with opened(self.make(tmp_path)) as subject:
            yield subject

    def _another(self, tmp_path: Path) -> T:
        return self.make(Path(mkdtemp(dir=tmp_path)))


def for_all(
    **strategies: SearchStrategy[Any],
) -> Callable[[Callable[..., None]], Callable[[Contract[Any], Blocking], None]]:
    """Like `given`, but under the subclass's own `settings`. All examples meet the same subject."""

    def decorate(test: Callable[..., None]) -> Callable[[Contract[Any], Blocking], None]:
        def run(self: Contract[Any], subject: Blocking) -> None:
            def check(**example: Any) -> None:
                test(self, subject, **example)

            check.__name__ = test.__name__
            self.settings(hypothesis.given(**strategies)(check))()

        return run

    return decorate
