"""How well scores foretell influence. Scores that are equal to 10 digits are tied."""

from typing import NamedTuple

import numpy as np

from spreadlab.tasks.ties import places


class Kendall(NamedTuple):
    """Concordant less discordant pairs: over all pairs in `a`, and allowing for ties in `b`."""

    a: float
    b: float


def kendall(scores: np.ndarray, influences: np.ndarray) -> Kendall:
    """τ_b is NaN if all nodes are tied on either side.

    >>> tau = kendall(np.array([1, 2, 2, 3]), np.array([1, 2, 3, 4]))
    >>> round(tau.a, 3), round(tau.b, 3)
    (0.833, 0.913)
    """
    from scipy.stats import kendalltau

    x, y = places(scores), places(influences)
    untied = _untied(x) * _untied(y)
    if not untied:
        return Kendall(0.0, np.nan)
    tau_b = float(kendalltau(x, y).statistic)
    return Kendall(tau_b * float(np.sqrt(untied)), tau_b)


def monotonicity(scores: np.ndarray) -> float:
    """The square of the share of pairs that are not tied: 1 if every node has its own place.

    >>> monotonicity(np.array([5, 5, 5, 1]))
    0.25
    """
    return _untied(places(scores)) ** 2


def imprecision(order: np.ndarray, best: np.ndarray, influences: np.ndarray) -> np.ndarray:
    """At [k − 1], the share of the best k nodes' influence that the first k of `order` lack.

    Find `best` on other runs than `influences`, or it is flattered by its luck in them.

    >>> imprecision(np.array([1, 0]), np.array([0, 1]), np.array([4.0, 3.0, 1.0])).tolist()
    [0.25, 0.0]
    """
    return 1 - np.cumsum(influences[order]) / np.cumsum(influences[best])


def _untied(of_nodes: np.ndarray) -> float:
    """The share of the pairs of nodes whose places differ."""
    n, tied = len(of_nodes), np.bincount(of_nodes)
    return 1 - int((tied * (tied - 1)).sum()) / (n * (n - 1)) if n > 1 else 0.0
