"""The sockets, the script and the faults."""

import json
import sys
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from urllib.parse import urlsplit

from attrs import asdict

from saywell.records import ModelConfig
from tests.support.wire import chat, embeddings, messages, moderations, responses
from tests.support.wire.script import Answer, Received, Rejected, require

PROVIDERS = ("openai", "anthropic", "compatible")
KEY = "sk-loopback-0123456789abcdef"

_GENERATION = {"/v1/responses": responses, "/v1/messages": messages, "/v1/chat/completions": chat}
_APIS = _GENERATION | {"/v1/embeddings": embeddings, "/v1/moderations": moderations}
_HTML = b"<html><body>Welcome to the hotel's network</body></html>"


class Address:
    url: str

    def base_url(self, provider):
        return self.url if provider == "anthropic" else f"{self.url}/v1"

    def config(self, model, **settings):
        """The `ModelConfig` that reaches this server, for "provider" or "provider:model"."""
        provider = model.partition(":")[0]
        defaults = {"base_url": self.base_url(provider), "api_key": None if provider == "compatible" else KEY}
        return ModelConfig("compatible:local" if model == "compatible" else model, **defaults | settings)


class Wire(Address):
    """Generation is answered from the script, then by `answer`. Any other request needs neither."""

    def __init__(self, answer=None):
        self.answer = answer
        self.requests = []
        self.closing = Event()
        self._script = deque()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.wire = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def script(self, *answers):
        """Queue answers. Embedding and moderation requests take only faults and raw answers."""
        self._script.extend(map(_as_answer, answers))

    @property
    def rejections(self):
        return [request.rejection for request in self.requests if request.rejection]

    def answer_to(self, request):
        if request.warming:
            return Answer()
        if urlsplit(request.path).path not in _GENERATION:
            faulty = self._script and (self._script[0].fault or self._script[0].raw)
            return self._script.popleft() if faulty else Answer()
        if self._script:
            return self._script.popleft()
        return (
            _as_answer(self.answer(request)) if self.answer else Answer(fault=400, message="No script left.")
        )


def _as_answer(answer):
    return answer if isinstance(answer, Answer) else Answer(answer)


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):  # a client may hang up
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def log_message(self, *_):
        pass

    def do_GET(self):
        """For `WireProcess`: the requests since it last asked."""
        wire = self.server.wire
        taken, wire.requests = wire.requests, []
        self._send(200, [asdict(request, recurse=False) for request in taken])

    def do_POST(self):
        wire, api = self.server.wire, _APIS.get(urlsplit(self.path).path)
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if api is None:
            return self._send(404, responses.error(404, f"There is nothing at {self.path}."))
        request = self._read(api, body)
        wire.requests.append(request)
        if api not in (chat, embeddings) and request.headers.get("authorization") != f"Bearer {KEY}":
            return self._send(401, api.error(401, f"Incorrect key: {request.headers.get('authorization')}"))
        if request.rejection:
            return self._send(400, api.error(400, request.rejection))
        answer = wire.answer_to(request)
        if wire.closing.wait(None if answer.fault == "stall" else answer.delay) or answer.fault == "hang-up":
            self.close_connection = True
            return None
        if isinstance(answer.fault, int):
            return self._send(answer.fault, api.error(answer.fault, answer.message), answer.headers)
        return self._stream(api, answer, body) if body.get("stream") else self._send_whole(api, answer, body)

    def _read(self, api, body):
        headers = {name.lower(): value for name, value in self.headers.items()}
        try:
            require(headers["content-type"] == "application/json", "The body must be JSON.")
            require(api is not messages or "anthropic-version" in headers, "anthropic-version is required.")
            understood = api.read(body)
        except (Rejected, LookupError, TypeError, ValueError, AttributeError) as fault:
            understood = {"rejection": str(fault) if isinstance(fault, Rejected) else f"Malformed: {fault!r}"}
        return Received(
            path=self.path, headers=headers, body=body, connection=self.client_address[1], **understood
        )

    def _send_whole(self, api, answer, body):
        data = json.dumps(answer.raw or api.whole(answer, body)).encode()
        if answer.fault == "garbage":
            self._send(200, _HTML, {"Content-Type": "text/html"})
        elif answer.fault in ("cut", "dropped"):
            self.close_connection = answer.fault == "dropped"
            self._send(200, data[:-20], {"Content-Length": len(data)} if self.close_connection else {})
        else:
            self._send(200, data)

    def _send(self, status, body, headers=None):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self._begin(
            status, {"Content-Type": "application/json", "Content-Length": len(data), **(headers or {})}
        )
        self.wfile.write(data)

    def _begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def _stream(self, api, answer, body):
        start, end = (answer.raw, []) if answer.raw else api.events(answer, body)
        ending = {"cut": [], "dropped": [], "garbage": [_HTML.decode(), *end]}.get(answer.fault, end)
        self._begin(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        for event in [*start, *ending]:
            name, text = (
                (event.get("type"), json.dumps(event)) if isinstance(event, dict) else ("data", event)
            )
            data = (("" if api is chat else f"event: {name}\n") + f"data: {text}\n\n").encode()
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
            self.wfile.flush()
        if answer.fault == "dropped":
            self.close_connection = True
        else:
            self.wfile.write(b"0\r\n\r\n")
