import json
from collections.abc import Mapping

from starlette.responses import Response

from saywell.plugin import plain

HEADERS = {
    "cache-control": "no-store",
    "content-security-policy": "default-src 'none'; frame-ancestors 'none'",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
}

_encode = json.JSONEncoder(allow_nan=False, separators=(",", ":")).encode


def to_json(value: object) -> bytes:
    return _encode(plain(value)).encode()


def json_response(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    if status == 204:
        return Response(None, status, HEADERS)
    return Response(to_json(value), status, {**HEADERS, **(headers or {})}, "application/json")
