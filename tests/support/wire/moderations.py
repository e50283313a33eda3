"""The Moderations API. A text is flagged for each category that it names, as in "harassment"."""

from tests.support.wire.responses import error
from tests.support.wire.script import only

__all__ = ["error", "read", "whole"]

_CATEGORIES = ("harassment", "hate", "illicit", "self-harm", "sexual", "violence")


def read(body):
    only(body, "model input")
    return {"turns": [("user", body["input"])]}


def whole(answer, body):
    categories = {name: name in body["input"].lower() for name in _CATEGORIES}
    return {
        "model": body["model"],
        "results": [{"flagged": any(categories.values()), "categories": categories}],
    }
