"""Taking the node of highest gain, which the greedy placements share."""

from collections.abc import Iterator

import numpy as np

from spreadlab.tasks.progress import steps


def highest_gain_first(gains: np.ndarray, tie_order: np.ndarray) -> Iterator[int]:
    """The node of highest gain, each time, while any gain is positive.

    Between one node and the next, the caller lowers `gains` in place and never raises one. So a
    scan is needed only when the highest gain falls.
    """
    while (best := gains.max()) > 0:
        for node in tie_order[(gains == best)[tie_order]].tolist():
            if gains[node] == best:
                yield node


def first(budget: int, choices: Iterator[int]) -> np.ndarray:
    """So many of the choices, with progress."""
    return np.array([next(choices) for _ in steps(range(budget), "placing observers")], np.int64)
