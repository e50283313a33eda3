"""What went wrong with a call, as one sentence with the fix and no key."""

import re
from collections.abc import Mapping
from textwrap import shorten

from attrs import frozen

from saywell import ModelError, UnusableAnswerError
from saywell_plugins.providers.access import Access

MALFORMED = (LookupError, TypeError, AttributeError, ValueError, RecursionError)
"""What reading an answer of the wrong shape raises."""

_LASTING = re.compile(r"invalid|quota|billing|policy|permission|authentication|not_found|exceed_context")
"""In the type or code of an error that sending the request again would only repeat."""


@frozen
class Faults:
    access: Access

    def unreachable(self) -> ModelError:
        return ModelError(
            f"No answer came from {self.access.origin}: check that the server is running and can be reached.",
            transient=True,
        )

    def unreadable(self) -> ModelError:
        return ModelError(
            f"The answer from {self.access.origin} could not be read: "
            "check that base_url is this provider's API.",
            transient=True,
        )

    def cut_short(self) -> ModelError:
        return ModelError(
            f"The stream from {self.access.origin} ended before the answer did: "
            "if it recurs, check the server and any proxy in front of it.",
            transient=True,
        )

    def rejected(self, status: int, body: object, headers: Mapping[str, str], model: str) -> ModelError:
        answered = f"{self.access.origin} answered {status}"
        if status == 401:  # servers quote the key here, in part or whole
            return ModelError(f"{answered}, refusing the key: set {self.access.key_source} to a valid one.")
        quote, is_spent = self._quote(body), status == 402 or "insufficient_quota" in _kind(body)
        transient = not is_spent and (status >= 500 or status in (408, 409, 429))
        fix = "add credit to the account" if is_spent else self._fix(status, model, transient)
        return ModelError(
            f"{answered}{_aside(quote)}: {fix}.",
            transient=transient,
            retry_after=_retry_after(headers) if transient else None,
            quote=quote,
        )

    def reported(self, error: object) -> ModelError:
        """An error that came in place of an answer, after the status 200."""
        quote = self._quote(error)
        return ModelError(
            f"{self.access.origin} reported an error{_aside(quote)}: try again or add a fallback.",
            transient=not _LASTING.search(_kind(error)),
            quote=quote,
        )

    def unfinished(self, reason: object) -> UnusableAnswerError:
        """The model stopped, in its API's words, for any reason but having finished."""
        if reason in ("length", "max_tokens", "max_output_tokens", "model_context_window_exceeded"):
            return UnusableAnswerError(
                "The answer was cut off at the token limit: "
                "raise the max_output_tokens option or the server's context size."
            )
        if reason in ("refusal", "content_filter"):
            return UnusableAnswerError("The model refused to answer: add a fallback if it recurs.")
        return UnusableAnswerError(
            f"The model stopped without finishing{_aside(self._quote(reason))}: add a fallback if it recurs."
        )

    def _fix(self, status: int, model: str, transient: bool) -> str:
        if status == 403:
            return f"check that {self.access.key_source} may use {model!r}"
        if status == 404:
            return f"check that it has the model {model!r}, and base_url's path"
        if status == 429:
            return "lower rate_limit or raise the account's limit"
        if status < 400:
            return "that is a redirect, so set base_url to the final address"
        if not transient:
            return f"check that {model!r} supports the request and its options"
        return "try again or add a fallback"

    def _quote(self, body: object) -> str:
        error = _unwrapped(body)
        said = error.get("message") or error.get("detail") if isinstance(error, dict) else error
        if not isinstance(said, str) or said.lstrip().startswith("<"):  # a proxy's HTML page
            return ""
        said = shorten(self.access.redact(said)[:1000], 300, placeholder=" ...").rstrip(".")
        return repr(said) if said else ""


def _aside(quote: str) -> str:
    return f" ({quote})" if quote else ""


def _unwrapped(body: object) -> object:
    return body.get("error") or body if isinstance(body, dict) else body


def _kind(body: object) -> str:
    error = _unwrapped(body)
    return f"{error.get('type')} {error.get('code')}" if isinstance(error, dict) else ""


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, seconds in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", value := headers.get(name, "")):
            return float(value) * seconds
    return None
