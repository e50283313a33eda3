"""What every built-in store asks of the vectors that it is given."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from saywell import InvalidInputError
from saywell.contracts import Vector

Floats = NDArray[np.float32]


def as_rows(vectors: Iterable[Vector]) -> Floats:
    try:
        rows = np.array(list(vectors), dtype=np.float32)
    except (TypeError, ValueError):
        raise InvalidInputError("Vectors must be lists of numbers, all of one length.") from None
    if rows.ndim != 2 or not rows.size or not np.isfinite(rows).all():
        raise InvalidInputError("A vector must be a list of finite numbers, with at least one.")
    return rows


def check_length(namespace: str, given: int, kept: int) -> None:
    if kept and given != kept:
        raise InvalidInputError(
            f"The vectors in {namespace!r} have {kept} numbers, not {given}: give each embedder its own "
            "`identity`, and each length its own namespace."
        )
