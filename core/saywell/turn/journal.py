"""A session as the worker that answers it knows it. A turn's state can be rebuilt from these events alone."""

import asyncio
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from time import monotonic
from typing import Any

from attrs import evolve

from saywell.contracts import Change, SessionStore
from saywell.errors import ConflictError, StoreError
from saywell.records import (
    Customer,
    Event,
    Flagged,
    Fragment,
    History,
    Message,
    SessionInfo,
    SessionState,
    Status,
    Summary,
    ToolFinished,
    ToolStarted,
    is_customers,
)

PATIENCE = 15.0
"""Seconds for which a turn keeps what it has in hand while the store is down, as for a restart."""
RETRY_PAUSE = 0.5


class Journal:
    def __init__(self, store: SessionStore, info: SessionInfo) -> None:
        self._store = store
        self.state = SessionState(info=info, customer=Customer())
        self.next_offset = 0
        self.turn_events: list[Event] = []
        """Those since the last `ready`."""
        self.is_behind = False
        """Someone else has written to the session since it was read."""
        self.is_busy = False
        self.is_just_claimed = False
        """By `claim_with`, so the next `claim` has nothing to learn."""
        self._history: list[Message | ToolFinished | Flagged] = []
        self._in_doubt: dict[str, ToolFinished] = {}
        self._has_read_all = False
        self._last_delivered = -1
        self._last_answered = -1
        """A turn that stood down for staff answered nothing, whatever it had begun to say."""
        self._failure: StoreError | None = None

    @property
    def history(self) -> History:
        return tuple(self._history)

    @property
    def unanswered(self) -> list[Message | Flagged]:
        """The customer's messages that this turn answers, those left waiting by staff included."""
        found: list[Message | Flagged] = []
        for event in reversed(self._history):
            if is_customers(event):
                found.append(event)
            elif isinstance(event, Message) and (
                event.source == "staff" or event.offset < self._last_answered
            ):
                break
        return found[::-1]

    @property
    def has_work(self) -> bool:
        """A turn is open, or staff have handed back a message that they left waiting."""
        is_open = any(
            e.turn_id or (isinstance(e, Message) and e.source == "customer") for e in self.turn_events
        )
        is_owed = is_open or (self.state.info.mode == "agent" and bool(self.unanswered))
        return self.state.awaiting_reply and is_owed

    @property
    def question(self) -> str:
        return "\n".join(event.text for event in self.unanswered if isinstance(event, Message))

    @property
    def unmoderated(self) -> list[Message]:
        """The customer's messages since the last delivered reply: other turns may skip moderation."""
        recent = takewhile(lambda event: event.offset > self._last_delivered, reversed(self._history))
        return [event for event in recent if isinstance(event, Message) and event.source == "customer"][::-1]

    @property
    def tool_results(self) -> tuple[ToolFinished, ...]:
        return tuple(event for event in self.turn_events if isinstance(event, ToolFinished))

    @property
    def unfinished_tools(self) -> list[ToolStarted]:
        started: dict[str, ToolStarted] = {}
        for event in self.turn_events:
            if isinstance(event, ToolStarted):
                started[event.idempotency_key] = event
            elif isinstance(event, ToolFinished):
                started.pop(event.idempotency_key, None)
        return list(started.values())

    @property
    def open_text(self) -> str:
        """The released fragments of a message that is not yet complete."""
        text = ""
        for event in self.turn_events:
            if isinstance(event, Fragment):
                text += event.text
            elif isinstance(event, Message) and event.source == "agent":
                text = ""
        return text

    @property
    def messages(self) -> tuple[str, ...]:
        return agent_messages(self.turn_events)

    async def calls_in_doubt(self) -> Collection[ToolFinished]:
        """Those whose outcome is still unknown. The summarised part of the session is read for them once."""
        if self.state.summary and not self._has_read_all:
            for event in await self._store.read(self.state.info.id):
                self._note_doubt(event)
            self._has_read_all = True
        return self._in_doubt.values()

    async def claim(self) -> bool:
        """Catch up with the store. False if another worker is answering the session."""
        if self.is_just_claimed:
            self.is_just_claimed = False
            return True
        return await self._claim(None) is not None

    async def claim_with(self, change: Change) -> Event | None:
        """Do the next `claim` now, in one transaction with a change. Gives its last event, if it was won."""
        if (state := await self._claim(change)) is None:
            return None
        self.is_just_claimed = True
        return state.events[-1]

    async def write(self, *events: Event, **changes: Any) -> None:
        """Raises `ConflictError`, having written nothing, if the session has moved on."""
        with self.uninterrupted():
            change = Change(events=events, expected_offset=self.next_offset, **changes)
            self._take(await self._write_patiently(change))
            self.next_offset += len(events)
            self._keep(None, change.working_set)

    async def write_regardless(self, event: Event) -> None:
        """For what has happened and must not be lost, whatever else has."""
        (written,) = await self._write_patiently(Change(events=(event,)))
        if written.offset == self.next_offset:
            self._take([written])
            self.next_offset += 1
        else:
            self.is_behind = True

    async def release(self) -> None:
        await self._store.write(self.state.info.id, Change(release=True))

    async def remember(self, summary: Summary | None, working_set: tuple[str, ...] | None) -> None:
        await self._store.write(self.state.info.id, Change(summary=summary, working_set=working_set))
        self._keep(summary, working_set)

    @contextmanager
    def uninterrupted(self) -> Iterator[None]:
        """While inside, a new message must not cancel the turn; `check` notices it afterwards."""
        was_busy, self.is_busy = self.is_busy, True
        try:
            yield
        finally:
            self.is_busy = was_busy

    def check(self) -> None:
        if self._failure:
            raise self._failure
        if self.is_behind:
            raise ConflictError("The session has moved on.")

    async def _write_patiently(self, change: Change) -> Sequence[Event]:
        """Once this has failed the journal is spent, and the turn is left in the store to be taken up."""
        deadline, is_retry = monotonic() + PATIENCE, False
        while self._failure is None:
            try:
                if is_retry and change.expected_offset is None and (saved := await self._saved(change)):
                    return saved
                return await self._store.write(self.state.info.id, change)
            except StoreError as error:
                is_retry = True
                if monotonic() > deadline:
                    self._failure = error
                else:
                    await asyncio.sleep(RETRY_PAUSE)
        raise self._failure

    async def _saved(self, change: Change) -> list[Event]:
        """A write that failed may have been committed, and with no expected offset it would be again."""
        sent = {(event.kind, event.created_at, event.turn_id) for event in change.events}
        stored = await self._store.read(self.state.info.id, self.next_offset)
        return [event for event in stored if (event.kind, event.created_at, event.turn_id) in sent]

    async def _claim(self, change: Change | None) -> SessionState | None:
        self.is_behind = False
        if (state := await self._store.claim(self.state.info.id, self.next_offset, change)) is None:
            return None
        if state.events and state.events[0].offset > self.next_offset:
            self.turn_events, self._has_read_all = [], False
        self.state, self.next_offset = evolve(state, events=()), state.next_offset
        self._take(state.events)
        self._forget_summarised()
        return state

    def _keep(self, summary: Summary | None, working_set: tuple[str, ...] | None) -> None:
        if working_set is not None:
            self.state = evolve(self.state, working_set=working_set)
        if summary:
            self.state = evolve(self.state, summary=summary)
            self._forget_summarised()

    def _note_doubt(self, event: Event) -> None:
        if isinstance(event, ToolFinished) and event.status == "unknown":
            self._in_doubt[event.idempotency_key] = event
        elif isinstance(event, ToolFinished):
            self._in_doubt.pop(event.idempotency_key, None)

    def _take(self, events: Iterable[Event]) -> None:
        for event in events:
            self._note_doubt(event)
            if isinstance(event, Status):
                self.turn_events = []
                self._last_delivered = event.offset if event.outcome == "delivered" else self._last_delivered
                self._last_answered = self._last_answered if event.outcome == "handed_off" else event.offset
                continue
            if not self._is_late(event):
                self.turn_events.append(event)
            if isinstance(event, Message | ToolFinished):
                self._history.append(event)
            elif isinstance(event, Flagged):
                stand_in = evolve(event, offset=event.message_offset)
                self._history = [stand_in if e.offset == stand_in.offset else e for e in self._history]

    def _is_late(self, event: Event) -> bool:
        """A worker that was taken for dead may store a tool's result after another has ended the turn."""
        return isinstance(event, ToolFinished) and all(e.turn_id != event.turn_id for e in self.turn_events)

    def _forget_summarised(self) -> None:
        if (summary := self.state.summary) and self._history and self._history[0].offset < summary.up_to:
            self._history = [event for event in self._history if event.offset >= summary.up_to]


def agent_messages(events: Iterable[Event]) -> tuple[str, ...]:
    return tuple(event.text for event in events if isinstance(event, Message) and event.source == "agent")
