"""Reading a model's structured answer. It forgives sloppiness, but never completes what was cut off."""

import json
import re
from typing import Any, TypeVar

from saywell.conversion import structure
from saywell.errors import InvalidInputError, UnusableAnswerError
from saywell.records import Route

T = TypeVar("T")

_FENCED = re.compile(r"[^`{]*```(?:json)?(.*)```[^`{]*", re.DOTALL | re.IGNORECASE)
_MAX_SLOPPY_ANSWER = 20_000


def read_answer(text: str, answer: type[T], route: Route) -> T:
    problem = f"The answer on the route {route} is unreadable"
    try:
        return structure(_read_object(text), answer, problem)
    except InvalidInputError as error:  # The faults name keys that the model wrote.
        raise UnusableAnswerError(str(error), quote=str(error).removeprefix(f"{problem}: ")) from None
    except (ValueError, RecursionError):
        raise UnusableAnswerError(f"{problem}: it is not one whole JSON object.") from None


def _read_object(text: str) -> dict[str, Any]:
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1]
    try:
        found = _DECODER.decode(text)
    except json.JSONDecodeError:
        import json5

        found = json5.loads(text, allow_duplicate_keys=False) if len(text) < _MAX_SLOPPY_ANSWER else None
    if not isinstance(found, dict):
        raise ValueError
    return {key: value for key, value in found.items() if value is not None}


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError
    return found


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats)
