from math import sqrt

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Rows = NDArray[np.intp]

ENTRIES_AT_ONCE = 500
"""Fitting takes the catalogue in slices of this many, so that its working memory stays small."""


def unit(vectors: Floats) -> Floats:
    """One vector, or each of many, at length 1. A zero vector stays as it is."""
    if vectors.ndim == 1:  # Python's own arithmetic is the quicker for a single figure
        return vectors / max(sqrt(vectors.dot(vectors)), 1e-12)
    lengths = np.sqrt(np.vecdot(vectors, vectors))[..., None]
    return np.asarray(vectors / np.maximum(lengths, np.float32(1e-12)))


def starts_of(counts: Rows) -> Rows:
    """Where each group starts, when groups of these sizes lie end to end."""
    return np.cumsum(counts) - counts
