"""The loop that the pickers share."""

from collections.abc import Callable

import numpy as np


def greedy(
    gains: np.ndarray, k: int, tie_order: np.ndarray, take: Callable[[int], object]
) -> np.ndarray:
    """The untaken node of highest gain, k times. Of equals it is the first in `tie_order`.

    `take(node)` lowers `gains` in place and never raises one, so all nodes are scanned only when
    the leading ones have fallen behind.

    >>> gains = np.array([3, 5, 4])
    >>> greedy(gains, 2, np.arange(3), lambda node: gains.put(2, 0)).tolist()
    [1, 0]
    """
    picked: list[int] = []
    untaken = np.ones(len(gains), bool)
    while len(picked) < k:
        left = tie_order[untaken[tie_order]]
        place = min(len(left) - 1, 1024)
        bar = -np.partition(-gains[left], place)[place]
        leading = left[gains[left] >= bar]
        while len(picked) < k and len(leading):
            best = gains[leading].max()
            for node in leading[gains[leading] == best].tolist():
                if gains[node] == best and len(picked) < k:
                    picked.append(node)
                    untaken[node] = False
                    take(node)
            leading = leading[untaken[leading] & (gains[leading] >= bar)]
    return np.array(picked, np.int64)
