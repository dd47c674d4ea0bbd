"""Stage 5: how well a method's scores single out the source."""

import numpy as np

from spreadlab.tasks.ties import lowest_tie


def score(scores: np.ndarray, source: int) -> tuple[np.ndarray, np.ndarray]:
    """Precision (equation 10) and the source's rank, for each row of (reports, N) scores.

    Precision is shared equally among the nodes tied at the top. A source scored −∞ or NaN has
    precision 0 and rank N + 1.

    >>> precision, rank = score(np.array([[2.0, 2.0, 1.0], [0.0, 2.0, 1.0], [-np.inf, 0, 0]]), 0)
    >>> precision.tolist(), rank.tolist()
    ([0.5, 0.0, 0.0], [2, 3, 4])
    """
    of_source = scores[:, source]
    scored = of_source > -np.inf
    top = lowest_tie(np.fmax.reduce(scores, axis=1))
    found = scored & (of_source >= top)
    precision = found / np.maximum(_count_at_least(scores, top), 1)
    rank = np.where(scored, _count_at_least(scores, lowest_tie(of_source)), scores.shape[1] + 1)
    return precision, rank


def ranks(scores: np.ndarray) -> np.ndarray:
    """For each node, how many score at least as high; N + 1 if it is unscored.

    >>> ranks(np.array([0.3, 0.1 + 0.2, 0.5, np.nan])).tolist()
    [3, 3, 1, 5]
    """
    best_first = np.flatnonzero(scores > -np.inf)
    best_first = best_first[np.argsort(-scores[best_first])]
    descending = scores[best_first]
    rank = np.full(len(scores), len(scores) + 1)
    rank[best_first] = np.searchsorted(-descending, -lowest_tie(descending), side="right")
    return rank


def credible_set_size(ranks: np.ndarray, alpha: float) -> float:
    """CSS: the smallest rank that a share `alpha` of the trials reach. NaN marks no trial.

    >>> credible_set_size(np.array([1, 1, 4, 90, np.nan]), 0.75)
    4.0
    """
    trials = np.sort(ranks[~np.isnan(ranks)])
    if not len(trials):
        return np.nan
    # Comparing shares, not alpha × trials: 0.07 × 100 is a little over 7.
    shares = np.arange(1, len(trials) + 1) / len(trials)
    return float(trials[np.searchsorted(shares, alpha)])


def _count_at_least(scores: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    return (scores >= thresholds[:, None]).sum(axis=1)
