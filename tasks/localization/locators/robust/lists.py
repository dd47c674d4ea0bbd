"""Who is on the list at all: a fair sample, the busiest nodes, or those near to each other."""

import math

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.localization.locators.robust.order import log_mean

_NEARLY_ALL = 0.75
_DEVIATIONS = 3


def list_evidence(nodes: np.ndarray, priority: np.ndarray) -> float:
    """The log of how much likelier the list is if it may favour nodes by `priority` than if fair.

    The nodes fall into classes: the first by priority, the next 2, the next 4, and so on. Each
    class takes an unknown share of the list (Dirichlet, ½), and is sampled fairly within.

    >>> [round(list_evidence(np.arange(0, 10 * gap, gap), -np.arange(100))) for gap in (1, 10)]
    [17, -1]
    """
    ahead = len(priority) - np.sort(priority).searchsorted(priority, "right")
    classes = np.frexp(ahead + 1)[1]
    sizes = np.bincount(classes)
    listed = np.bincount(classes[nodes], minlength=len(sizes))[sizes > 0]
    sizes, count = sizes[sizes > 0], len(nodes)
    favoured = -_log_ways(count + len(sizes) / 2 - 1, count) + _log_ways(len(priority), count)
    for size, taken in zip(sizes.tolist(), listed.tolist(), strict=True):
        favoured += _log_ways(taken - 0.5, taken) - _log_ways(size, taken)
    return float(log_mean([0.0, favoured]))


def hangs_together(network: Network, nodes: np.ndarray) -> bool:
    """Whether the list could be everyone reached, by what random links of the same degrees give.

    It could if it has too many links within, or too many to one node, or is nearly every node.
    """
    share = network.degrees[nodes].sum() / max(len(network.indices), 1)
    if len(nodes) > _NEARLY_ALL * network.n_nodes or share in (0, 1):
        return bool(share)
    listed_neighbors = np.bincount(
        network.indices[positions(network.indptr, nodes)], minlength=network.n_nodes
    )
    within, expected = listed_neighbors[nodes].sum() / 2, share**2 * network.n_edges
    if within > expected + _DEVIATIONS * (1 - share) * np.sqrt(expected) + 1:
        return True
    hubs = np.flatnonzero(listed_neighbors > 1)
    found, due = listed_neighbors[hubs], network.degrees[hubs] * share
    # Chernoff's bound on a Poisson count, against the number of nodes that had a try.
    surprise = (found * np.log(found / due) - found + due)[found > due]
    return bool(surprise.max(initial=0) > np.log(network.n_nodes) + _DEVIATIONS)


def positions(indptr: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """Where the links of these nodes stand in `indices`, one node after another."""
    counts = indptr[nodes + 1] - indptr[nodes]
    return np.repeat(indptr[nodes] - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())


def _log_ways(n: float, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
