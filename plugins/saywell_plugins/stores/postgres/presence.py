"""One connection for each worker, which hears of others' writes and shows that the worker is alive.

It holds an advisory lock on the worker's number. The server drops that lock when the worker dies.
"""

import asyncio
import time
from contextlib import suppress
from math import inf
from threading import Event, Thread

import psycopg

from saywell_plugins.stores.connection import Connection
from saywell_plugins.stores.packing import unescape
from saywell_plugins.stores.postgres.link import Address, Link, explaining
from saywell_plugins.stores.waiters import Waiters

CHANNEL = "saywell_sessions"
GRACE = 5.0
"""Seconds that the other workers get to come back, after this one was itself cut off."""
_SECONDS_TO_RECONNECT = 0.25


class Presence:
    def __init__(self, address: Address, worker: int, waiters: Waiters) -> None:
        self._address = address
        self._worker = worker
        self._waiters = waiters
        self._link: Link | None = None
        self._leaving = Event()
        self._trusting_until = 0.0

    async def __aenter__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._leaving.clear()
        self._thread = Thread(target=self._stay, name="saywell-store-presence", daemon=True)
        deadline = self._loop.call_later(self._address.timeout, self._cut)
        try:
            with explaining():
                await asyncio.to_thread(self._join)
        finally:
            deadline.cancel()
        self._thread.start()

    async def __aexit__(self, *_: object) -> None:
        self._leaving.set()
        await asyncio.to_thread(self._thread.join, 1)
        self._cut()

    def is_alive(self, db: Connection, worker: int) -> bool:
        if time.monotonic() < self._trusting_until:
            return True
        [[is_free]] = db.run("SELECT pg_try_advisory_xact_lock_shared(?)", worker)
        return not is_free

    def _cut(self) -> None:
        if link := self._link:
            link.cut()

    def _join(self) -> Link:
        self._link = link = Link(self._address)
        try:
            link.configure()
            link.connection.execute(f"SELECT pg_advisory_lock({self._worker}); LISTEN {CHANNEL}")
        except psycopg.Error:
            link.close()
            raise
        return link

    def _stay(self) -> None:
        link = self._link
        while link:
            with suppress(psycopg.Error, RuntimeError):  # the second if the loop has closed
                self._listen(link)
            link.close()
            link = self._rejoin()

    def _listen(self, link: Link) -> None:
        while not self._leaving.is_set():
            for notice in link.connection.notifies(timeout=0.1):
                writer, _, session_id = unescape(notice.payload).partition(" ")
                if session_id in self._waiters and writer != str(self._worker):  # its own woke them already
                    self._loop.call_soon_threadsafe(self._waiters.wake, session_id)
        # Closing would unlock it too, but only some time after the store is seen to be closed.
        link.connection.execute("SELECT pg_advisory_unlock_all()")

    def _rejoin(self) -> Link | None:
        # A restart takes every worker's lock at once, and must not pass for the death of them all.
        self._trusting_until = inf
        while not self._leaving.is_set() and not self._loop.is_closed():
            try:
                link = self._join()
            except psycopg.Error:
                self._leaving.wait(_SECONDS_TO_RECONNECT)
            else:
                self._trusting_until = time.monotonic() + GRACE
                with suppress(RuntimeError):
                    self._loop.call_soon_threadsafe(self._waiters.wake_all)  # for what they have missed
                return link
        return None
