import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Rows = NDArray[np.intp]


def unit(vectors: Floats) -> Floats:
    """One vector, or each of many, at length 1. A zero vector stays as it is."""
    lengths = np.sqrt(np.vecdot(vectors, vectors))[..., None]
    return np.asarray(vectors / np.maximum(lengths, np.float32(1e-12)))
