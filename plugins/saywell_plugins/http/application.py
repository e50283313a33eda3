from collections import defaultdict
from functools import cache

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from saywell_plugins.http import console
from saywell_plugins.http.encoding import json_response
from saywell_plugins.http.openapi import describe
from saywell_plugins.http.operations import Endpoint, Operation, problem_response
from saywell_plugins.http.routes import OPERATIONS
from saywell_plugins.http.service import Service

_description = cache(lambda: describe(OPERATIONS))


def application(service: Service) -> Starlette:
    paths: dict[str, dict[str, Operation]] = defaultdict(dict)
    for operation in OPERATIONS:
        paths[operation.path][operation.method] = operation
    origins = service.options.allowed_origins
    app = Starlette(
        routes=[
            *(Route(path, Endpoint(service, methods), methods=methods) for path, methods in paths.items()),
            Route("/openapi.json", _openapi),
            Route("/", _to_console),
            *console.routes(),
        ],
        middleware=[_cors(origins)] if origins else [],
        exception_handlers={HTTPException: _unrouted},
        lifespan=lambda _: service.server.serving(),
    )
    app.router.redirect_slashes = False  # Behind a proxy, the address that it would name is the wrong one.
    return app


def _cors(origins: tuple[str, ...]) -> Middleware:
    """Only what a session token can use: the operator key has no place in another site's page."""
    return Middleware(
        CORSMiddleware,
        allow_origins=origins,
        allow_methods=["GET", "POST"],
        allow_headers=["*"],
        expose_headers=["Retry-After"],
    )


async def _openapi(request: Request) -> Response:
    return json_response({**_description(), "servers": [{"url": request.scope.get("root_path") or "/"}]})


async def _to_console(request: Request) -> Response:
    return RedirectResponse("console/")


async def _unrouted(request: Request, error: Exception) -> Response:
    return problem_response(error)
