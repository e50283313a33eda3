from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import Any, Protocol, runtime_checkable

from attrs import evolve, frozen

from saywell.records import (
    CatalogueArchive,
    Customer,
    Event,
    Mode,
    SessionInfo,
    SessionState,
    Summary,
    TurnReport,
    UsageTotal,
)


@frozen(kw_only=True)
class Change:
    """One transaction on a session. What is None stays as it is."""

    events: tuple[Event, ...] = ()
    expected_offset: int | None = None
    """Raise `ConflictError` and write nothing unless the session's next offset is this one."""
    record: TurnReport | None = None
    mode: Mode | None = None
    title: str | None = None
    metadata: Mapping[str, Any] | None = None
    """Merged into the session's: each key replaces the one of its name, or with None removes it."""
    working_set: tuple[str, ...] | None = None
    said: tuple[str, ...] | None = None
    summary: Summary | None = None
    awaiting_reply: bool | None = None
    release: bool = False
    """Give up this worker's claim on the session, if it has one."""

    def applied_to(self, info: SessionInfo) -> SessionInfo:
        """The session's details afterwards."""
        changes = self.metadata or {}
        merged = {**info.metadata, **changes}
        return evolve(
            info,
            mode=self.mode or info.mode,
            title=info.title if self.title is None else self.title,
            metadata={key: value for key, value in merged.items() if changes.get(key, True) is not None},
        )


@runtime_checkable
class SessionStore(Protocol):
    """Sessions and all that is kept with them. Each open store is one worker.

    A write that has returned is durable. An unknown session is `NotFoundError`, and trouble with the
    database is `StoreError`.
    """

    async def save_customer(self, customer: Customer) -> None: ...

    async def get_customer(self, customer_id: str) -> Customer:
        """Or `NotFoundError`."""

    async def set_variable(self, customer_id: str, agent_id: str, name: str, value: Any) -> None:
        """None removes the value. An unknown customer is `NotFoundError`."""

    async def get_variables(self, customer_id: str, agent_id: str) -> Mapping[str, Any]: ...

    async def erase_customer(self, customer_id: str) -> Sequence[str]:
        """Remove them, their variables and their sessions beyond recovery. Returns the sessions' ids."""

    async def create_session(self, info: SessionInfo) -> None:
        """An unknown customer is `NotFoundError`."""

    async def get_session(self, session_id: str) -> SessionInfo: ...

    async def list_sessions(
        self,
        *,
        agent_id: str | None = None,
        customer_id: str | None = None,
        after: str | None = None,
        limit: int = 100,
    ) -> Sequence[SessionInfo]:
        """Newest first. `after` is the id of the last session of the page before."""

    async def delete_session(self, session_id: str) -> None:
        """Remove it with its events and records, beyond recovery."""

    async def delete_sessions_idle_since(self, moment: datetime) -> Sequence[str]:
        """Delete each session with no event after `moment`. Returns their ids."""

    async def write(self, session_id: str, change: Change) -> Sequence[Event]:
        """Returns the change's events with their offsets, which count up from 0 without gaps.

        If a message's idempotency key is already in the session, writes nothing and returns that message.
        """

    async def read(
        self, session_id: str, min_offset: int = 0, *, limit: int | None = None, wait: float = 0
    ) -> Sequence[Event]:
        """Events in order. If there are none yet, waits up to `wait` seconds for any worker to write one."""

    async def claim(
        self, session_id: str, min_offset: int = 0, change: Change | None = None
    ) -> SessionState | None:
        """Become the one worker that answers a session, or None if another living worker is.

        The state's events start at `min_offset` or where the summary ends, whichever is later.
        `change` is written in the same transaction, only if the claim is won, and the state includes it.
        """

    async def unanswered(self) -> Sequence[SessionInfo]:
        """Sessions awaiting a reply that no other living worker has claimed."""

    async def get_record(self, turn_id: str) -> TurnReport:
        """Or `NotFoundError`."""

    async def find_records(
        self,
        *,
        session_id: str | None = None,
        response_id: str | None = None,
        version: str | None = None,
        after: str | None = None,
        limit: int = 100,
    ) -> Sequence[TurnReport]:
        """Newest first. A response counts if a reader was shown it or it was inserted.

        `after` is the turn id of the last record of the page before.
        """

    async def save_catalogue(self, archive: CatalogueArchive) -> None:
        """Does nothing if the version is there already."""

    async def get_catalogue(self, version: str) -> CatalogueArchive:
        """Or `NotFoundError`."""

    async def add_usage(self, day: date, totals: Sequence[UsageTotal]) -> None:
        """The one write that may be held back, for up to a second. This worker reads it at once."""

    async def get_usage(
        self, *, agent_id: str | None = None, since: date | None = None
    ) -> Sequence[UsageTotal]:
        """One total for each agent, route and model."""
