"""uvicorn's quickest parser, with the limits that it lacks: no client holds memory or a socket for ever."""

import asyncio
import socket
from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from attrs import define
from httptools import HttpParserUpgrade, HttpRequestParser
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MAX_HEAD = 64 * 1024
MAX_PIPELINED = 32


class Parser(HttpRequestParser):
    """Keeps what follows the head of a request that offers an upgrade, which uvicorn would drop."""

    def __init__(self, connection: "Connection") -> None:
        super().__init__(connection)
        self.set_dangerous_leniencies(lenient_data_after_close=True)  # As uvicorn sets its own.
        self.after_offer: bytes | None = None

    def feed_data(self, data: Any) -> None:
        try:
            super().feed_data(data)
        except HttpParserUpgrade as stopped:
            self.after_offer = data[stopped.args[0] :]


class Connection(HttpToolsProtocol):
    parser: Parser

    def __init__(self, *, patience: float, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._sending = Deadline(patience, lambda: self._refuse(HTTPStatus.REQUEST_TIMEOUT))
        self._reading = Deadline(patience, lambda: self.transport.abort())
        self._bytes_without_body = 0
        self.parser = Parser(self)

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
        super().data_received(data)
        while self.parser.after_offer is not None and len(self.pipeline) <= MAX_PIPELINED:
            if self.parser.get_method() == b"CONNECT":  # It is an offer in itself.
                self._refuse(HTTPStatus.BAD_REQUEST)
                return
            # Decline, by parsing the request again without the offer. Java's client offers HTTP/2 by default.
            declined = self._head_without_offer() + self.parser.after_offer
            self.parser = Parser(self)
            super().data_received(declined)
        if self._bytes_without_body > MAX_HEAD:
            self._refuse(HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE)
        elif len(self.pipeline) > MAX_PIPELINED:
            self.transport.abort()

    def on_headers_complete(self) -> None:
        if not self.parser.should_upgrade():
            super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._bytes_without_body = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        if self.parser.should_upgrade():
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

    def _head_without_offer(self) -> bytes:
        method, version = self.parser.get_method(), self.parser.get_http_version().encode()
        headers = (b"%b: %b" % header for header in self.headers if header[0] != b"upgrade")
        return b"\r\n".join([b"%b %b HTTP/%b" % (method, self.url, version), *headers, b"", b""])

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
