"""Each node's probability of being the source."""

from collections.abc import Sequence

import numpy as np

from spreadlab.tasks.methods.network_map import NetworkMap
from spreadlab.tasks.observations import Observations
from spreadlab.tasks.score import lowest_tie


def robust(
    network_map: NetworkMap, reports: Sequence[Observations], *, use_beta: bool = True
) -> np.ndarray:
    """Log-probabilities (reports, N); a row of −∞ where nobody has heard."""
    scores = np.full((len(reports), network_map.network.n_nodes), -np.inf)
    for row, report in zip(scores, reports, strict=True):
        if len(report.observers):
            evidence = _evidence(network_map, report)
            row[:] = evidence - np.logaddexp.reduce(evidence)
    return scores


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
    last = np.searchsorted(np.cumsum(np.exp(descending))[:-1], lowest_tie(np.float64(confidence)))
    return best_first[descending >= lowest_tie(descending[last])]


def _evidence(network_map: NetworkMap, report: Observations) -> np.ndarray:
    nodes = np.concatenate([report.observers, report.unreached])
    late = report.as_of + (report.times.std() or 1)
    times = np.concatenate([report.times, np.full(len(report.unreached), late)])
    weights = 1 / (np.searchsorted(np.sort(times), times) / len(times) + 0.1)
    weights /= weights.sum()
    times = times - weights @ times
    mean, square, product = np.zeros((3, network_map.network.n_nodes))
    for block, hops in network_map.distance_blocks(nodes):
        hops = np.where(hops < 0, np.maximum(hops.max(axis=1, keepdims=True), 8) + 1.0, hops)
        mean += weights[block] @ hops
        square += weights[block] @ hops**2
        product += (weights * times)[block] @ hops
    scale = np.sqrt(np.maximum(square - mean**2, 0) * (weights @ times**2)) + 1e-300
    return 2 * np.sqrt(len(times)) * np.clip(product / scale, -1, 1)
