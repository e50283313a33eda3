"""An operation is a function. Its signature gives the checks on a request and the OpenAPI page alike."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, Literal, get_type_hints

from attrs import Factory, define, frozen
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from saywell import Server
from saywell_plugins.http.decoding import read_body, read_query
from saywell_plugins.http.encoding import json_response
from saywell_plugins.http.refusals import Problem, Refusal, refusal_for
from saywell_plugins.http.service import Service

Handler = Callable[..., Awaitable[Any]]
Audience = Literal["operator", "session", "anyone"]


@define
class Call:
    service: Service
    request: Request
    is_operator: bool = False

    @property
    def server(self) -> Server:
        return self.service.server


@frozen(kw_only=True)
class Operation:
    """`handler` takes a `Call`, the path's parameters, and a `query` and a `body` if it names them."""

    method: str
    path: str
    handler: Handler
    hints: Mapping[str, Any]
    audience: Audience = "operator"
    """`session` admits the token of the session in the path, and the operator."""
    status: int = 200
    refusals: Sequence[int] = ()
    """Those that its signature does not imply."""
    headers: Mapping[str, Mapping[str, Any]] = Factory(dict)
    """The schemas of the request headers that it reads."""
    content: Callable[[], Mapping[str, Any]] | None = None
    """The answer's schemas by media type, for a handler that makes its own `Response`."""

    async def respond(self, call: Call) -> Response:
        await self._admit(call)
        arguments = dict(call.request.path_params)
        if query := self.hints.get("query"):
            arguments["query"] = read_query(call.request, query)
        if body := self.hints.get("body"):
            arguments["body"] = await read_body(call.request, body, call.service.options.max_body)
        answer = await self.handler(call, **arguments)
        if isinstance(answer, Response):
            return answer
        if query:  # It gives a page of a list, and a long one would hold up the event loop.
            return await asyncio.to_thread(json_response, answer, self.status)
        return json_response(answer, self.status)

    async def _admit(self, call: Call) -> None:
        if self.audience == "anyone":
            return
        session_id = call.service.keys.session_of(call.request.headers.get("authorization", ""))
        if session_id is None:
            call.is_operator = True
        elif self.audience == "session" and session_id == call.request.path_params["session_id"]:
            await call.service.requests.spend(session_id)
        else:
            raise Refusal(403)


def operation(method: str, path: str, **details: Any) -> Callable[[Handler], Operation]:
    def declare(handler: Handler) -> Operation:
        return Operation(method=method, path=path, handler=handler, hints=get_type_hints(handler), **details)

    return declare


@frozen
class Endpoint:
    """The operations on one path, as an ASGI application."""

    service: Service
    operations: Mapping[str, Operation]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        call = Call(self.service, Request(scope, receive))
        try:
            response = await self.operations[scope["method"].replace("HEAD", "GET")].respond(call)
            await response(scope, receive, send)
        except ClientDisconnect:
            pass
        except Exception as error:
            await problem_response(error, to_operator=call.is_operator)(scope, receive, send)


def problem_response(error: Exception, *, to_operator: bool = False) -> Response:
    refusal = refusal_for(error, to_operator=to_operator)
    return json_response(Problem(refusal.detail), refusal.status_code, refusal.headers)
