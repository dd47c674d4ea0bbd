"""When two scores are a tie, and the order that follows."""

import numpy as np

# Scores that are equal on paper differ in their last digits; within this share, they tie.
TIE = 1e-9


def lowest_tie(scores: np.ndarray) -> np.ndarray:
    """The lowest value that ties with each score."""
    return scores * (1 - TIE * np.sign(scores))


def places(scores: np.ndarray) -> np.ndarray:
    """Each node's place: one more than the number of nodes that beat it.

    >>> places(np.array([0.3, 1.0, 0.1 + 0.2, -np.inf])).tolist()
    [2, 1, 2, 4]
    """
    values, value_of, counts = np.unique(scores, return_inverse=True, return_counts=True)
    last_tied = np.searchsorted(lowest_tie(values), values, side="right") - 1
    return len(scores) + 1 - np.cumsum(counts)[last_tied][value_of]


def order(scores: np.ndarray, tie_order: np.ndarray) -> np.ndarray:
    """Node numbers, best first. Tied nodes keep the order of the permutation `tie_order`.

    >>> order(np.array([0.3, 1.0, 0.1 + 0.2]), np.array([0, 1, 2])).tolist()
    [1, 0, 2]
    """
    return tie_order[np.argsort(places(scores)[tie_order], kind="stable")]
