"""Arrays for vector instructions."""

import math
from typing import Any

import numpy as np

_CACHE_LINE = 64


def aligned(*shape: int, dtype: Any = np.float64) -> np.ndarray:
    """An empty array that starts on a cache line, so that no vector straddles two.

    >>> aligned(3, 16, dtype=np.float32).ctypes.data % 64
    0
    """
    spare = np.empty(math.prod(shape) * np.dtype(dtype).itemsize + _CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, buffer=spare, offset=-spare.ctypes.data % _CACHE_LINE)
