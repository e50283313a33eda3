"""Reaching the server. Nothing here lets a URL, and so a password, into an error."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import ceil
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from saywell import ConfigurationError, StoreError

# Each side notices within about 15 seconds that the other's machine has gone.
_CLIENT_DEFAULTS = {
    "application_name": "saywell",
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 5,
    "tcp_user_timeout": 15_000,
}
_SESSION_SETTINGS = """
SET tcp_keepalives_idle = 5;
SET tcp_keepalives_interval = 2;
SET tcp_keepalives_count = 5;
SET tcp_user_timeout = 15000;
SET idle_session_timeout = 0;
SET statement_timeout = {milliseconds};
SET idle_in_transaction_session_timeout = {milliseconds};
SET default_transaction_isolation = 'read committed';
SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'
"""


class Address:
    def __init__(self, url: str, timeout: float) -> None:
        self.timeout = timeout
        self.parameters: dict[str, Any] = {
            **_CLIENT_DEFAULTS,
            "connect_timeout": ceil(min(timeout, 10)),
            **_parse(url),
            "client_encoding": "UTF8",
        }


class Link:
    """A connection that another thread can cut, however deeply it is stuck."""

    def __init__(self, address: Address) -> None:
        self.connection = psycopg.connect(autocommit=True, **address.parameters)
        self._socket = socket.fromfd(self.connection.fileno(), socket.AF_INET, socket.SOCK_STREAM)
        self._timeout = address.timeout

    def configure(self) -> None:
        self.connection.execute(_SESSION_SETTINGS.format(milliseconds=ceil(self._timeout * 1000)))

    def cut(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.connection.close()
        self._socket.close()


@contextmanager
def explaining() -> Iterator[None]:
    try:
        yield
    except psycopg.Error as error:
        # Only the first line, since the details may quote a row.
        cause = (error.diag.message_primary or str(error)).partition("\n")[0].rstrip(".")
        if isinstance(error, psycopg.errors.DiskFull):
            advice = "free some space on the server's disk"
        elif isinstance(error, psycopg.OperationalError):
            advice = "check that the server is running and that the store's URL is right"
        else:
            advice = "check that it is version 14 or later, and that this user may create and write tables"
        raise StoreError(f"The PostgreSQL store cannot be used ({cause}): {advice}.") from None


def _parse(url: str) -> dict[str, Any]:
    with suppress(psycopg.Error, ValueError):
        parts = conninfo_to_dict(url)
        # A stray @ means that the rest of a password has been taken for something that errors quote.
        if not any("@" in str(parts.get(name)) for name in ("host", "port", "dbname")):
            return parts
    raise ConfigurationError(
        "The store's URL is not of the form `postgresql://user:password@host:port/database`; "
        "percent-encode any @, /, % or space in the password."
    )
