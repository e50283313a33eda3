"""What a caller is told when a request is not served."""

import logging
from traceback import format_tb

from attrs import frozen
from starlette.exceptions import HTTPException

from saywell import ConfigurationError, ConflictError, InvalidInputError, NotFoundError, StoreError

logger = logging.getLogger("saywell")

MEANINGS = {
    400: "The body is not JSON.",
    401: "There is no valid key or token.",
    403: "A session token does not allow this.",
    404: "Nothing has that id.",
    409: "The idempotency key was used for another message.",
    413: "The body or the message is too long.",
    422: "A parameter or the body has the wrong shape.",
    429: "A limit is reached. Try again after `Retry-After` seconds.",
    503: "The store cannot be used just now. Try again after `Retry-After` seconds.",
}


@frozen
class Problem:
    detail: str


class Refusal(HTTPException):
    """Its words are fit for anyone."""

    def __init__(self, status: int, detail: str | None = None, *, retry_after: int = 1) -> None:
        headers = {"Retry-After": str(retry_after)} if status in (429, 503) else {}
        if status == 401:
            headers["WWW-Authenticate"] = "Bearer"
        super().__init__(status, detail or MEANINGS[status], headers)


def refusal_for(error: Exception, *, to_operator: bool) -> HTTPException:
    """Core's errors are written for operators: others hear only of faults in what they sent."""
    told = str(error) if to_operator else None
    match error:
        case HTTPException():
            return error
        case InvalidInputError() | ConfigurationError():
            return Refusal(422, str(error)[:1_000])
        case NotFoundError():
            return Refusal(404, told)
        case ConflictError():
            return Refusal(409, told)
        case StoreError():
            logger.error("A request was refused: %s", error)
            return Refusal(503, told)
    # Without the error's own words, which may quote a customer.
    logger.error("A request raised %s.\n%s", type(error).__name__, "".join(format_tb(error.__traceback__)))
    return Refusal(500, "The server failed; its log says where.")
