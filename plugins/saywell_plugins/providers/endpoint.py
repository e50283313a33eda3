"""Plain JSON in and out through either SDK, whose low-level clients have the same shape.

`client.post` keeps an SDK's authentication and event decoding, and skips its costly typed models.
"""

from collections.abc import AsyncGenerator, Callable, Mapping
from functools import partial
from types import ModuleType
from typing import Any, Self

import aiohttp
import httpx2

from saywell import ModelError
from saywell.records import compact_json
from saywell_plugins.providers.access import Access
from saywell_plugins.providers.faults import Faults
from saywell_plugins.providers.options import Options
from saywell_plugins.providers.pool import Pool

Json = dict[str, Any]

# The SDKs drop a connection after 5 idle seconds, which would cost every turn of a chat a new handshake.
_LIMITS = httpx2.Limits(max_connections=1000, max_keepalive_connections=100, keepalive_expiry=50)
_TIMEOUT = httpx2.Timeout(None, connect=5)  # core sets the deadline
_SDK_TELEMETRY = ("X-Stainless-Async", "x-stainless-retry-count")
"""Left out, since every header is copied and searched many times on its way."""


class Endpoint:
    def __init__(
        self,
        sdk: ModuleType,
        client_class: Callable[..., Any],
        access: Access,
        options: Options,
        pool: Pool,
    ) -> None:
        self.access = access
        self.faults = Faults(access)
        self._sdk = sdk
        self._events = sdk.AsyncStream[object]
        self._client_class = client_class
        self._extra_body = options.extra_body
        headers = dict.fromkeys(_SDK_TELEMETRY, sdk.omit) | dict(access.headers)
        if not access.key and "authorization" not in map(str.lower, access.headers):
            headers["Authorization"] = sdk.omit
        self._options = {"headers": headers, "max_retries": 0, "timeout": _TIMEOUT}
        self._pool = pool

    def open(self) -> None:
        self._client = self._client_class(
            api_key=self.access.key or "none",  # without one, an SDK takes the key in the environment
            base_url=self.access.origin,
            default_query=self.access.query,
            http_client=self._pool.join(self._connect),
        )

    async def close(self) -> None:
        await self._pool.leave()

    async def post(self, path: str, body: Json) -> Json:
        try:
            answer = (await self._send(path, body, cast_to=httpx2.Response)).json()
        except Exception as error:
            raise self._explain(error, body["model"]) from None
        if not isinstance(answer, dict):
            raise self.faults.unreadable()
        if answer.get("error"):
            raise self.faults.reported(answer)
        return answer

    async def stream(self, path: str, body: Json) -> AsyncGenerator[Json, None]:
        events = None
        try:
            events = await self._send(
                path, body | {"stream": True}, cast_to=object, stream=True, stream_cls=self._events
            )
            async with events:
                async for event in events:
                    yield event
        except Exception as error:
            raise self._explain(error, body["model"], streaming=events is not None) from None

    def _connect(self) -> httpx2.AsyncClient:
        # Following a redirect would hand the extra headers to whichever host it named.
        http: httpx2.AsyncClient = self._sdk.DefaultAioHttpClient(limits=_LIMITS, follow_redirects=False)
        for name in ("Accept", "User-Agent", "Connection"):  # the SDKs set two, and HTTP/1.1 implies the last
            http.headers.pop(name, None)
        return http

    async def _send(self, path: str, body: Json, **how: Any) -> Any:
        # A whole URL and a ready body spare the SDK some of its costliest work.
        text = compact_json(_merged(body, self._extra_body))
        post = partial(
            self._client.post,
            self.access.origin + self.access.path + path,
            content=text.encode(errors="replace"),
            options=self._options,
            **how,
        )
        try:
            return await post()
        except self._sdk.APIConnectionError as error:
            if not _hung_up(error):
                raise
        # Servers close kept connections without notice, llama.cpp after every stream. That is no outage.
        return await post()

    def _explain(self, error: Exception, model: str, streaming: bool = False) -> ModelError:
        sdk = self._sdk
        failure: Any = error
        if isinstance(failure, sdk.APIStatusError) and not streaming:
            return self.faults.rejected(failure.status_code, failure.body, failure.response.headers, model)
        if isinstance(failure, sdk.APIError) and failure.body:
            return self.faults.reported(failure.body)
        if isinstance(error, ValueError | RecursionError):
            return self.faults.unreadable()
        return self.faults.cut_short() if streaming else self.faults.unreachable()


class Remote:
    """A model of any kind that is reached through an endpoint."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.faults = endpoint.faults

    async def __aenter__(self) -> Self:
        self.endpoint.open()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.endpoint.close()


def _hung_up(error: BaseException | None) -> bool:
    """Whether an open connection was closed before an answer began."""
    while error and not isinstance(error, aiohttp.ClientError):
        error = error.__cause__
    never_opened = isinstance(error, aiohttp.ClientConnectorError | TimeoutError)
    return isinstance(error, aiohttp.ClientConnectionError) and not never_opened


def _merged(body: Json, extra: Mapping[str, Any]) -> Json:
    """Objects are merged too, so that setting `text.verbosity` keeps `text.format`."""
    merged = dict(body)
    for name, value in extra.items():
        both_objects = isinstance(value, Mapping) and isinstance(body.get(name), dict)
        merged[name] = _merged(body[name], value) if both_objects else value
    return merged
