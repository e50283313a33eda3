"""The web console: static files that hold no data, and so need no key. The page itself asks for one."""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Route

MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}

HEADERS = {
    # With Trusted Types required and no policy allowed, the browser refuses to parse any string as HTML.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


def routes() -> list[BaseRoute]:
    static = Path(__file__).with_name("static")
    files = sorted(file for file in static.rglob("*") if file.suffix in MEDIA_TYPES)
    return [
        Route("/console", _add_slash, include_in_schema=False),
        *(_serve(file, file.relative_to(static).as_posix().removesuffix("index.html")) for file in files),
    ]


def _serve(file: Path, address: str) -> Route:
    content = file.read_bytes()

    async def respond(request: Request) -> Response:
        return Response(content, media_type=MEDIA_TYPES[file.suffix], headers=HEADERS)

    return Route(f"/console/{address}", respond, include_in_schema=False)


async def _add_slash(request: Request) -> Response:
    return RedirectResponse("console/")  # relative, so that it holds behind a proxy that strips a prefix
