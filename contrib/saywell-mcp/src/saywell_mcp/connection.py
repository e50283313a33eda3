"""A connection to an MCP server that is made again once it has been lost."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import Any, cast

import httpx2
from mcp import Client, ConnectionClosedError, MCPError, SessionNotFoundError, StdioServerParameters, types
from mcp.client.streamable_http import streamable_http_client

from saywell import ConfigurationError, SaywellError


class Unreachable(SaywellError):
    """Nothing was sent."""


class Connection:
    def __init__(
        self,
        server: str | Sequence[str],
        headers: Mapping[str, str] | None,
        env: Mapping[str, str] | None,
        timeout: float,
    ) -> None:
        is_url = isinstance(server, str)
        if not server or (isinstance(server, str) and not server.startswith(("http://", "https://"))):
            raise ConfigurationError(
                "An MCP server is an http(s) URL, or a command as a list, such as ['python', 'server.py']."
            )
        if env if is_url else headers:
            raise ConfigurationError("`headers` go with an MCP server's URL, and `env` with its command.")
        self.timeout = timeout
        self._server, self._headers, self._env = server, headers, dict(env or {})
        # Neither a whole URL nor a command's arguments are shown, since either may hold a key.
        self._label = httpx2.URL(server).netloc.decode() if isinstance(server, str) else server[0]
        self._client: asyncio.Future[Client] | None = None
        self._holders: dict[asyncio.Future[Client], asyncio.Task[None]] = {}
        self._is_closed = False

    async def list_tools(self) -> list[types.Tool]:
        client = await asyncio.shield(self._connecting())
        try:
            async with asyncio.timeout(self.timeout):
                page = await client.list_tools()
                tools = list(page.tools)
                while page.next_cursor:
                    page = await client.list_tools(cursor=page.next_cursor)
                    tools += page.tools
        except (MCPError, TimeoutError) as error:
            raise self._unreachable(error) from None
        return tools

    async def call(
        self, name: str, arguments: Mapping[str, Any], meta: dict[str, Any]
    ) -> types.CallToolResult:
        try:
            return await self._call(name, arguments, meta)
        except SessionNotFoundError:  # The server has restarted, and ran nothing.
            return await self._call(name, arguments, meta)

    async def aclose(self) -> None:
        self._is_closed = True
        holders = list(self._holders.values())
        if self._client:
            self._drop(self._client)
        await asyncio.gather(*holders, return_exceptions=True)

    async def _call(
        self, name: str, arguments: Mapping[str, Any], meta: dict[str, Any]
    ) -> types.CallToolResult:
        connecting = self._connecting()
        client = await asyncio.shield(connecting)
        try:
            return await client.call_tool(name, dict(arguments), meta=cast(types.RequestParamsMeta, meta))
        except (ConnectionClosedError, SessionNotFoundError):
            self._drop(connecting)
            raise

    def _connecting(self) -> asyncio.Future[Client]:
        if self._is_closed:
            raise Unreachable(
                "The connection to the MCP server is closed; keep `connect` open while serving."
            )
        if self._client is None:
            self._client = asyncio.get_running_loop().create_future()
            self._holders[self._client] = asyncio.create_task(self._hold(self._client))
        return self._client

    def _drop(self, client: asyncio.Future[Client]) -> None:
        if self._client is client:
            self._client = None
            self._holders[client].cancel()

    async def _hold(self, ready: asyncio.Future[Client]) -> None:
        """In a task of its own, or the client's task groups would cancel and wrap the application's code."""
        fault: BaseException = ConnectionError()
        try:
            async with asyncio.timeout(self.timeout) as deadline, self._open() as client:
                deadline.reschedule(None)
                ready.set_result(client)
                await asyncio.Event().wait()
        except Exception as error:
            fault = error
        finally:
            del self._holders[ready]
            if self._client is ready:
                self._client = None
            if not ready.done():
                ready.set_exception(self._unreachable(fault))

    @asynccontextmanager
    async def _open(self) -> AsyncIterator[Client]:
        # By the time that a result could be found invalid the tool has run, so it must not count as failed.
        if isinstance(self._server, str):
            async with httpx2.AsyncClient(headers=self._headers, timeout=None) as http:
                transport = streamable_http_client(
                    self._server, http_client=http, keep_open_on_network_error=True
                )
                async with Client(transport, validate_tool_results=False) as client:
                    yield client
        else:
            command, *arguments = map(str, self._server)
            process = StdioServerParameters(command=command, args=arguments, env=self._env)
            async with Client(process, validate_tool_results=False) as client:
                yield client

    def _unreachable(self, error: BaseException) -> Unreachable:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        what = "its URL and `headers`" if isinstance(self._server, str) else "the command"
        return Unreachable(
            f"The MCP server {self._label} gave no usable answer ({type(error).__name__}); check {what}."
        )
