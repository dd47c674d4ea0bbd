"""The smallest set that holds the source with a given probability."""

import numpy as np

from spreadlab.tasks.ties import lowest_tie


def credible_set(log_probabilities: np.ndarray, confidence: float) -> np.ndarray:
    """The fewest nodes whose probabilities add up to `confidence`, likeliest first.

    Nodes that tie with the last one are all included.

    >>> credible_set(np.log([0.1, 0.6, 0.15, 0.15]), 0.7).tolist()
    [1, 2, 3]
    """
    possible = np.flatnonzero(log_probabilities > -np.inf)
    best_first = possible[np.argsort(-log_probabilities[possible], kind="stable")]
    if not len(best_first):
        return best_first
    descending = log_probabilities[best_first]
    last = np.searchsorted(np.cumsum(np.exp(descending))[:-1], lowest_tie(np.array(confidence)))
    return best_first[descending >= lowest_tie(descending[last])]
