"""uvicorn's quickest parser, with the limits that it lacks: no client holds memory or a socket for ever."""

import asyncio
import socket
import sys
from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from attrs import define
from httptools import HttpParserUpgrade, HttpRequestParser
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MAX_HEAD = 64 * 1024
MAX_PIPELINED = 32


class Connection(HttpToolsProtocol):
    def __init__(self, *, patience: float, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._sending = Deadline(patience, lambda: self._refuse(HTTPStatus.REQUEST_TIMEOUT))
        self._reading = Deadline(patience, lambda: self.transport.abort())
        self._bytes_without_body = 0
        self._unparsed = b""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        # asyncio does this only for sockets that it opened. Without it, small answers wait 40 ms.
        transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        transport.set_write_buffer_limits(0)  # Whatever the system has no room for starts the clock.
        self._sending.start()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._sending.stop()
        self._reading.stop()

    def data_received(self, data: bytes) -> None:
        self._sending.start()
        self._bytes_without_body += len(data)
        self._unparsed = data
        while self._unparsed and len(self.pipeline) <= MAX_PIPELINED:
            super().data_received(parsed := self._unparsed)
            if self._unparsed is parsed:  # Unless an upgrade was declined.
                self._unparsed = b""
        if self._bytes_without_body > MAX_HEAD:
            self._refuse(HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE)
        elif len(self.pipeline) > MAX_PIPELINED:
            self.transport.abort()

    def _should_upgrade(self) -> bool:
        """Whatever the protocol, so that uvicorn does not answer the request without its body."""
        return self._get_upgrade() is not None

    def handle_websocket_upgrade(self) -> None:
        """Decline, by parsing the request again without the offer. Java's client offers HTTP/2 by default."""
        stopped = sys.exception()
        assert isinstance(stopped, HttpParserUpgrade)
        method, version = self.parser.get_method(), self.parser.get_http_version().encode()
        start = b"%b %b HTTP/%b" % (method, self.url, version)
        headers = (b"%b: %b" % header for header in self.headers if header[0] != b"upgrade")
        self._unparsed = b"\r\n".join([start, *headers, b"", self._unparsed[stopped.args[0] :]])
        self.parser = HttpRequestParser(self)

    def on_body(self, body: bytes) -> None:
        self._bytes_without_body = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        if self.parser.should_upgrade() and self._should_upgrade():
            return
        self._bytes_without_body = 0
        self._sending.stop()
        if self.cycle.response_complete:  # It was refused early, so uvicorn's own timer is not running.
            self._sending.start()
        super().on_message_complete()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._reading.start()

    def resume_writing(self) -> None:
        super().resume_writing()
        self._reading.stop()

    def _refuse(self, status: HTTPStatus) -> None:
        is_mid_answer = self.cycle and self.cycle.response_started and not self.cycle.response_complete
        if not (is_mid_answer or self.transport.is_closing()):
            head = (
                f"HTTP/1.1 {status.value} {status.phrase}\r\nconnection: close\r\ncontent-length: 0\r\n\r\n"
            )
            self.transport.write(head.encode())
        self.transport.abort()


@define
class Deadline:
    seconds: float
    on_passing: Callable[[], None]
    _timer: asyncio.TimerHandle | None = None

    def start(self) -> None:
        """Unless it is running already."""
        self._timer = self._timer or asyncio.get_running_loop().call_later(self.seconds, self.on_passing)

    def stop(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
