"""Running the application in this process, until a signal or a cancellation stops it."""

import asyncio
import signal
import socket
import sys
import threading
import webbrowser
from contextlib import AsyncExitStack, suppress
from functools import partial
from types import FrameType
from typing import Any
from urllib.parse import quote

import uvicorn

from saywell import ConfigurationError
from saywell_plugins.http.application import application
from saywell_plugins.http.connection import Connection
from saywell_plugins.http.options import Options
from saywell_plugins.http.service import Service

KEEP_ALIVE = 75
"""Seconds. Longer than most proxies keep theirs, so that they never reuse one that is being closed."""
LAST_WORDS = 2
"""Seconds for clients to take their answers once the last turn is over."""


async def host(service: Service) -> None:
    _allow_many_connections()
    async with AsyncExitStack() as listening, AsyncExitStack() as upkeep:
        listener = listening.enter_context(_listen(service.options))
        await upkeep.enter_async_context(service.server.serving())  # Ctrl+C still stops a long indexing.
        web = WebServer(service, upkeep)
        serving = asyncio.create_task(web.serve([listener]))
        try:
            await asyncio.shield(serving)
        except asyncio.CancelledError:
            web.should_exit = True
            await serving
            raise


class WebServer(uvicorn.Server):
    def __init__(self, service: Service, upkeep: AsyncExitStack) -> None:
        connection: Any = partial(Connection, patience=service.options.client_timeout)
        config = uvicorn.Config(
            application(service),
            http=connection,
            ws="none",
            lifespan="off",
            log_config=None,  # The application's logging is its own to set up.
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=KEEP_ALIVE,
        )
        super().__init__(config)
        self._service = service
        self._upkeep = upkeep

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        assert sockets
        await super().startup(sockets)
        _announce(self._service, *sockets[0].getsockname()[:2])

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """uvicorn would raise the signal again, and end the process before the server has closed."""
        self.force_exit = self.should_exit and sig == signal.SIGINT
        self.should_exit = True

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """No more requests are taken, but those who are waiting get the replies that are on their way."""
        await self._upkeep.aclose()  # Take up no more of other workers' turns.
        draining = asyncio.create_task(self._drain())
        try:
            await super().shutdown(sockets)
        finally:
            draining.cancel()

    async def _drain(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(self._service.options.grace):
                while self._service.server.turns_in_flight and not self.force_exit:  # noqa: ASYNC110
                    await asyncio.sleep(0.05)
        self._service.waits.end()
        await asyncio.sleep(LAST_WORDS)
        for connection in list(self.server_state.connections):
            connection.transport.abort()


def _listen(options: Options) -> socket.socket:
    family = socket.AF_INET6 if ":" in options.host else socket.AF_INET
    try:
        return socket.create_server(
            (options.host, options.port), family=family, reuse_port=options.reuse_port
        )
    except (OSError, ValueError, TypeError) as error:
        raise ConfigurationError(
            f"Cannot listen on {options.host}:{options.port} ({error}); choose another host or port."
        ) from None


def _allow_many_connections() -> None:
    """Many systems start a process with 1,024 files, and each waiting client takes one."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, hard), hard))


def _announce(service: Service, host: str, port: int) -> None:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    console = f"http://{f'[{host}]' if ':' in host else host}:{port}/console/"
    service.keys.show_if_generated()
    print(f"Saywell is serving. Console: {console}", file=sys.stderr, flush=True)
    if service.options.open_browser:
        # A fragment never reaches a server or its log. A browser in the terminal does not return.
        address = f"{console}#key={quote(service.keys.operator_key, safe='')}"
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
