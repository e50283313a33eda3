"""Threads that each own a connection. A call costs the event loop one hop out and one back."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import groupby
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, TypeVar

from attrs import define

from saywell import StoreError
from saywell_plugins.stores.connection import Announcement, Connection
from saywell_plugins.stores.waiters import Waiters

T = TypeVar("T")

NOT_OPEN = "The store is not open: use it inside `async with`."
_SECONDS_TO_CLOSE = 5


@define(eq=False)
class _Job:
    work: Callable[[Connection], Any]
    atomic: bool
    future: asyncio.Future[Any]
    connection: Connection | None = None
    expired: bool = False
    result: Any = None


class Lanes:
    """Up to `group` jobs that are waiting at the same moment share one transaction, and so one flush."""

    def __init__(
        self, connections: Sequence[Connection], waiters: Waiters, timeout: float, group: int = 1
    ) -> None:
        self._connections = connections
        self._waiters = waiters
        self._timeout = timeout
        self._group = group
        self._threads: list[Thread] = []

    async def __aenter__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._queue: SimpleQueue[_Job | None] = SimpleQueue()
        # Daemons, so that a hung database cannot keep the process from ending.
        self._threads = [
            Thread(target=self._serve, args=(connection,), name="saywell-store", daemon=True)
            for connection in self._connections
        ]
        for thread in self._threads:
            thread.start()

    async def __aexit__(self, *_: object) -> None:
        threads, self._threads = self._threads, []
        self._queue.put(None)
        await asyncio.gather(*(asyncio.to_thread(thread.join, _SECONDS_TO_CLOSE) for thread in threads))
        for connection in self._connections:
            connection.abandon()

    async def run(self, work: Callable[[Connection], T], *, atomic: bool, timeout: float | None = None) -> T:
        """The work is done, and its readers are woken, even if the caller is cancelled meanwhile."""
        if not self._threads:
            raise StoreError(NOT_OPEN)
        job = _Job(work, atomic, self._loop.create_future())
        timeout = timeout or self._timeout
        deadline = self._loop.call_later(timeout, self._expire, job, timeout)
        self._queue.put(job)
        try:
            result: T = await job.future
            return result
        finally:
            if not job.future.cancelled():
                deadline.cancel()

    def _expire(self, job: _Job, timeout: float) -> None:
        job.expired = True
        doubt = ", so this change may or may not be saved" if job.connection and job.atomic else ""
        if connection := job.connection:
            connection.abandon()
        if not job.future.done():
            job.future.set_exception(
                StoreError(f"The database gave no answer in {timeout:g} s{doubt}: check that it is running.")
            )

    def _serve(self, connection: Connection) -> None:
        while jobs := self._take():
            for atomic, alike in groupby(jobs, lambda job: job.atomic):
                for group in [list(alike)] if atomic else [[job] for job in alike]:
                    self._perform(connection, group)
        connection.close()

    def _take(self) -> list[_Job]:
        """The next jobs, or none when it is time to stop."""
        jobs: list[_Job] = []
        with suppress(Empty):
            while len(jobs) < self._group:
                if (job := self._queue.get(block=not jobs)) is None:
                    self._queue.put(None)  # for the other threads
                    break
                jobs.append(job)
        return jobs

    def _perform(self, connection: Connection, jobs: list[_Job]) -> None:
        def work() -> None:
            connection.announced = []
            for job in jobs:
                job.result = job.work(connection)

        if not (jobs := [job for job in jobs if not job.expired]):
            return
        failure = None
        for job in jobs:
            job.connection = connection
        try:
            connection.perform(work, atomic=jobs[0].atomic)
        except Exception as error:
            failure = error
        for job in jobs:
            job.connection = None

        if failure and len(jobs) > 1:  # all were rolled back, and one's fault must not fail the rest
            for job in jobs:
                self._perform(connection, [job])
        else:
            with suppress(RuntimeError):  # the loop has closed
                self._loop.call_soon_threadsafe(self._settle, jobs, failure, connection.announced)

    def _settle(self, jobs: list[_Job], failure: Exception | None, announced: list[Announcement]) -> None:
        for job in jobs:
            if job.future.done():
                continue
            if failure:
                job.future.set_exception(failure)
            else:
                job.future.set_result(job.result)
        for session_id, bodies in announced:
            self._waiters.wake(session_id, None if failure else bodies)
