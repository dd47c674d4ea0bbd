"""When two scores are a tie, and the order that follows."""

import numpy as np

DIGITS = 10
# Scores this close differ by floating-point error alone, even if they round to different digits.
_NOISE = 1e-13


def order(scores: np.ndarray, tie_order: np.ndarray) -> np.ndarray:
    """Node numbers, best first. Tied nodes keep the order of the permutation `tie_order`.

    >>> order(np.array([0.3, 1.0, 0.1 + 0.2]), np.array([0, 1, 2])).tolist()
    [1, 0, 2]
    """
    return tie_order[np.argsort(places(scores)[tie_order], kind="stable")]


def places(scores: np.ndarray) -> np.ndarray:
    """Each node's place: one more than the number of nodes that beat it.

    Scores that are equal to 10 significant digits share a place.

    >>> places(np.array([0.3, 1.0, 0.1 + 0.2, -np.inf])).tolist()
    [2, 1, 2, 4]
    """
    values, value_of, counts = np.unique(
        -np.asarray(scores, np.float64), return_inverse=True, return_counts=True
    )
    better = np.cumsum(counts) - counts
    better[1:][_tied(values[:-1], values[1:])] = 0
    return np.maximum.accumulate(better)[value_of] + 1


def _tied(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Decimal rounding is exact only through text, so only close pairs go that way."""
    with np.errstate(over="ignore", invalid="ignore"):
        gap = np.abs(a - b) / np.maximum(np.abs(a), np.abs(b))
    tied = gap <= _NOISE
    for pair in np.flatnonzero(~tied & (gap < 2 * 10.0 ** (1 - DIGITS))):
        tied[pair] = f"{a[pair]:.{DIGITS - 1}e}" == f"{b[pair]:.{DIGITS - 1}e}"
    return tied
