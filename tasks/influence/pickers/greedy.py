"""The loop that the pickers share."""

from collections.abc import Callable

import numpy as np


def greedy(
    gains: np.ndarray, k: int, tie_order: np.ndarray, take: Callable[[int], object]
) -> np.ndarray:
    """The untaken node of highest gain, k times. Of equals it is the first in `tie_order`.

    `take(node)` lowers `gains` in place and never raises one, so a scan is needed only when the
    highest gain falls.

    >>> gains = np.array([3, 5, 4])
    >>> greedy(gains, 2, np.arange(3), lambda node: gains.put(2, 0)).tolist()
    [1, 0]
    """
    turn, untaken = np.empty_like(tie_order), np.ones(len(gains), bool)
    turn[tie_order] = np.arange(len(gains))
    picked: list[int] = []
    while len(picked) < k:
        best = gains[untaken].max()
        tied = np.flatnonzero((gains == best) & untaken)
        for node in tied[np.argsort(turn[tied])].tolist():
            if gains[node] == best and len(picked) < k:
                picked.append(node)
                untaken[node] = False
                take(node)
    return np.array(picked, np.int64)
