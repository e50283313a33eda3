"""One turn at a time for each session. A message that comes mid-turn joins that turn."""

import asyncio
import logging
from collections.abc import Coroutine, Iterable
from contextlib import suppress
from typing import Any, TypeVar

from attrs import Factory, define
from cachetools import LRUCache

from saywell.contracts import Change, SessionStore
from saywell.errors import ConflictError, NotFoundError, SaywellError
from saywell.records import Catalogue, Event, Reply, SessionInfo, TurnReport
from saywell.tasks import for_logs
from saywell.turn.finalize import FinishedTurn
from saywell.turn.journal import Journal
from saywell.turn.runtime import Runtime
from saywell.turn.turn import Turn

logger = logging.getLogger("saywell")

T = TypeVar("T")

CACHED_EVENTS = 10_000
"""Of idle sessions, all together. Each session counts as ten more."""
RECENT_REPORTS = 50

Answered = asyncio.Future[Reply | None]
"""Gives the reply, or None if that is to be had from the store only, as when another worker wrote it."""


@define(eq=False)
class _Run:
    runtime: Runtime
    journal: Journal
    streamed: bool = False
    woken: bool = False
    attempt: asyncio.Task[Reply] | None = None
    waiters: list[tuple[int, Answered]] = Factory(list)

    def interrupt(self) -> None:
        self.journal.is_just_claimed = False
        if self.attempt:
            self.journal.is_behind = True
            if not self.journal.is_busy:
                self.attempt.cancel()


class Conductor:
    def __init__(self, store: SessionStore) -> None:
        self._store = store
        self._runs: dict[str, _Run] = {}
        self._claiming: dict[str, asyncio.Event] = {}
        self._finalizing: dict[str, asyncio.Task[None]] = {}
        self._tasks: set[asyncio.Task[Any]] = set()
        self._journals: LRUCache[str, Journal] = LRUCache(CACHED_EVENTS, _weight)
        self._reports: LRUCache[str, TurnReport] = LRUCache(RECENT_REPORTS)
        self._catalogues: LRUCache[str, Catalogue] = LRUCache(4)

    @property
    def turns_in_flight(self) -> int:
        return len(self._runs)

    def is_answering(self, session_id: str) -> bool:
        return session_id in self._runs

    async def claim_with(self, info: SessionInfo, change: Change) -> Event | None:
        """Store the change that opens a turn and claim the session, in one transaction. Then `wake` it.

        None, with nothing stored, if the session is being claimed or answered already.
        """
        if info.id in self._runs:
            return None
        if earlier := self._claiming.get(info.id):
            # A second claim would read the whole session again, and a write now could overtake the first.
            await earlier.wait()
            return None
        journal, self._claiming[info.id] = self._take_journal(info), asyncio.Event()
        try:
            stored = await journal.claim_with(change)
        finally:
            self._claiming.pop(info.id).set()
        if info.id not in self._runs:
            self._journals[info.id] = journal
        return stored

    def wake(
        self, runtime: Runtime, info: SessionInfo, offset: int = -1, *, streamed: bool = False
    ) -> Answered:
        """See to the stored event at `offset`, or with none, to a turn that was left unfinished."""
        run = self._runs.get(info.id)
        if run is None:
            run = self._runs[info.id] = _Run(runtime, self._take_journal(info))
            self.start(self._drive(run, is_resumed=offset < 0))
        run.runtime, run.woken, run.streamed = runtime, True, run.streamed or streamed
        if offset >= run.journal.next_offset:
            run.interrupt()
        answered: Answered = asyncio.get_running_loop().create_future()
        run.waiters.append((offset, answered))
        return answered

    async def report(self, turn_id: str) -> TurnReport:
        """With its prompts, which are not stored, if the turn was one of the latest here."""
        record = await self._store.get_record(turn_id)  # First, since another worker may have erased it.
        if report := self._reports.get(turn_id):
            return report
        version = record.catalogue_version
        if (catalogue := self._catalogues.get(version)) is None:
            archive = await self._store.get_catalogue(version)
            catalogue = self._catalogues[version] = await asyncio.to_thread(archive.restore)
        record.catalogue = catalogue
        return record

    def forget(self, session_ids: Iterable[str]) -> None:
        """Drop all that is in memory of deleted sessions."""
        gone = set(session_ids)
        for session_id in gone:
            self._journals.pop(session_id, None)
            if run := self._runs.get(session_id):
                run.interrupt()
        for turn_id in [id for id, report in self._reports.items() if report.session_id in gone]:
            del self._reports[turn_id]

    async def idle(self) -> None:
        while self._tasks:
            await asyncio.wait(self._tasks)

    async def close(self, grace: float) -> None:
        """Turns that outlast `grace` stay unanswered in the store, for the next start to take up."""
        try:
            await asyncio.wait_for(self.idle(), grace)
        except TimeoutError:
            logger.warning("Closing with %d turns unfinished.", len(self._runs))
        finally:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    def _take_journal(self, info: SessionInfo) -> Journal:
        return self._journals.pop(info.id) if info.id in self._journals else Journal(self._store, info)

    async def _drive(self, run: _Run, *, is_resumed: bool) -> None:
        session_id = run.journal.state.info.id
        failure: Exception | None = SaywellError("The server closed before the reply was ready.")
        try:
            if is_resumed:
                # A claim left from a failed turn could be used with no write at all. Giving it up first
                # means that no model is paid for a reply while the store has no room for it.
                await run.journal.release()
            while run.woken:
                await self._answer(run)
            failure = None
            self._journals[session_id] = run.journal
        except Exception as error:
            failure = error
            if not isinstance(error, NotFoundError):
                logger.error("Session %s is still unanswered: %s", session_id, for_logs(error))
        finally:
            del self._runs[session_id]
            for answered in (answered for _, answered in run.waiters if not answered.done()):
                if failure:
                    answered.set_exception(failure)
                    answered.exception()  # Marks it as read, since nobody need be waiting.
                else:
                    answered.set_result(None)

    async def _answer(self, run: _Run) -> None:
        journal, turn, reply = run.journal, None, None
        edition = await run.runtime.edition()
        while reply is None:
            run.woken = False
            if not await journal.claim():
                return
            if not journal.has_work:
                with suppress(ConflictError):
                    await journal.write(awaiting_reply=False, release=True)
                    return
            elif all(offset < journal.next_offset for offset, _ in run.waiters):
                turn = turn or Turn(run.runtime, edition, journal)
                reply = await self._attempt(run, turn)
        assert turn
        self._reports[reply.report.turn_id] = reply.report
        for offset, answered in run.waiters:
            if offset < journal.next_offset and not answered.done():
                answered.set_result(reply)
        run.waiters = [waiter for waiter in run.waiters if not waiter[1].done()]
        self._finalize(FinishedTurn(turn))

    async def _attempt(self, run: _Run, turn: Turn) -> Reply | None:
        """None if the session moved on first."""
        attempt = run.attempt = asyncio.create_task(turn.run(streamed=run.streamed))
        try:
            return await attempt
        except ConflictError:
            return None
        except asyncio.CancelledError:
            if (driver := asyncio.current_task()) and driver.cancelling():
                raise
            return None
        finally:
            run.attempt = None

    def _finalize(self, finished: FinishedTurn) -> None:
        session_id = finished.report.session_id
        earlier = self._finalizing.get(session_id)

        async def after_the_earlier() -> None:
            try:
                if earlier:
                    await asyncio.wait([earlier])
                await finished.finalize()
            finally:
                if self._finalizing.get(session_id) is task:
                    del self._finalizing[session_id]

        task = self._finalizing[session_id] = self.start(after_the_earlier())

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Run work that closing the server waits for."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task


def _weight(journal: Journal) -> int:
    return min(len(journal.history) + 10, CACHED_EVENTS)
