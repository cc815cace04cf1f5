"""Array types, and the one helper that every stage needs."""

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.float64]
IntArray = NDArray[np.intp]
BoolArray = NDArray[np.bool_]
Image = NDArray[np.uint8]  # (height, width) grey levels


def runs(mask: BoolArray) -> list[slice]:
    """Return each unbroken stretch of True, in order."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return [slice(start, stop) for start, stop in zip(edges[::2], edges[1::2], strict=True)]
