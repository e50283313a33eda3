"""The server in a process of its own, so that its CPU time is not the client's."""

import json
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path
from pkgutil import resolve_name

from tests.support.wire.script import Received
from tests.support.wire.server import Address, Wire

_ROOT = Path(__file__).parents[3]


class WireProcess(Address):
    def __init__(self, answer):
        """`answer` is "module:function", importable from the repository's root."""
        self._command = [sys.executable, "-c", f"from {__name__} import serve; serve({answer!r})"]

    def __enter__(self):
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(self._command, cwd=_ROOT, stdin=pipe, stdout=pipe, text=True)
        self.url = self._process.stdout.readline().strip()
        if not self.url:
            raise RuntimeError("The loopback server did not start: see its error above.")
        return self

    def __exit__(self, *_):
        self._process.communicate()

    def take_requests(self):
        """The requests since the last call."""
        connection = HTTPConnection(self.url.removeprefix("http://"))
        try:
            connection.request("GET", "/requests")
            return [Received(**request) for request in json.load(connection.getresponse())]
        finally:
            connection.close()


def serve(answer):
    with Wire(resolve_name(answer)) as wire:
        print(wire.url, flush=True)
        sys.stdin.read()  # ends when the parent closes the pipe, or dies
