"""What a tool returned, in words that can be compared with a rule's."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice

from saywell.records import ToolFinished

MAX_VALUES = 200
MAX_WORDS = 40

_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]{2,}|[A-Z]{3,}")
_SAYS_NOTHING = frozenset({"id", "ids", "get", "is", "has", "data", "result", "results"})


def describe(result: ToolFinished) -> str:
    """`get_account` giving `{"id": 7, "status": "frozen"}` is "account status frozen".

    Figures are left out and each word is said once, so a long list reads like one of its rows.
    """
    outcome = "" if result.status == "succeeded" else "failed error"
    pieces = [result.name, outcome, *islice(_pieces([result.data, result.fields]), MAX_VALUES)]
    words = (word.lower() for piece in pieces for word in _WORD.findall(piece[:500]))
    return " ".join(islice(dict.fromkeys(word for word in words if word not in _SAYS_NOTHING), MAX_WORDS))


def _pieces(value: object) -> Iterator[str]:
    if isinstance(value, Mapping):
        for name, inner in value.items():
            if inner is not None and inner is not False:  # `"frozen": false` is not about being frozen
                yield str(name)
                yield from _pieces(inner)
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from _pieces(inner)
    else:
        yield value if isinstance(value, str) else ""
