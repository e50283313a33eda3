from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from saywell.contracts.models import Models
from saywell.contracts.stores import SessionStore
from saywell.records import ModelCall, Rule, Summary, TurnContext, TurnReport


class Aftermath(Protocol):
    """A finished turn. It shows what earlier finalizers have changed."""

    @property
    def report(self) -> TurnReport: ...

    @property
    def context(self) -> TurnContext: ...

    @property
    def working_set(self) -> Sequence[Rule]:
        """The most recently found last."""

    @property
    def models(self) -> Models | None:
        """None when the agent runs without a model."""

    @property
    def store(self) -> SessionStore: ...

    @property
    def calls(self) -> Sequence[ModelCall]:
        """The turn's model calls, then those that finalizers have made."""

    @property
    def prefix_sent(self) -> str | None:
        """Identifies the writer's cacheable prefix in this turn, if the writer was called."""

    @property
    def next_prefix(self) -> str:
        """The same for the next turn, as far as can be known."""

    async def warm_next_prefix(self) -> None:
        """Does nothing where the provider cannot."""

    async def remember(
        self, *, summary: Summary | None = None, working_set: Sequence[Rule] | None = None
    ) -> None: ...


@runtime_checkable
class Finalizer(Protocol):
    async def finalize(self, aftermath: Aftermath) -> None:
        """Runs in the background after `ready`. An error is logged and harms nothing."""


@runtime_checkable
class Observer(Protocol):
    async def observe(self, report: TurnReport) -> None:
        """Runs in the background after `ready`. An error is logged and harms nothing."""
