"""Where the map's own shape says that links belong, and so which may be false or hidden.

A pair of nodes is linked at a rate with two parts: one by their degrees, and one by the neighbours
that they share. Hidden links follow that rate, and false links stand out against it.
"""

from typing import NamedTuple

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.search import unsigned_lists
from spreadlab.tasks.jit.compiled import kernel

# A share of links below this is not worth its passes over the map.
_NEGLIGIBLE_CLOSURE = 0.03
_ROUNDS = 8
_QUANTILES = 64


class LikelyLinks(NamedTuple):
    """The map, for the filter.

    Attributes:
        indptr, indices: its neighbour lists.
        reach: each node's share of the ends of links that go by degree.
        closure: τ, the share of links that go by shared neighbours.
        oddity: (2, arcs). How much likelier than the average link each is to be false, if false
            links fall on all pairs alike (row 0) or by degree (row 1).
        typical_oddity: (2, some) evenly spaced quantiles of those.
    """

    indptr: np.ndarray
    indices: np.ndarray
    reach: np.ndarray
    closure: float
    oddity: np.ndarray
    typical_oddity: np.ndarray


def likely_links(network: Network) -> LikelyLinks:
    lists, degrees = unsigned_lists(network), network.degrees
    # Degrees that vary no more than Poisson's say nothing about a node's hidden links.
    even = min(degrees.mean() / degrees.var(), 1) if degrees.var() else 1
    reach = (1 - even) * degrees / max(degrees.sum(), 1) + even / network.n_nodes
    if not network.n_edges:
        return LikelyLinks(*lists, reach.astype("f4"), 0, np.ones((2, 0), "f4"), np.ones((2, 1)))

    by_degree = np.repeat(reach * degrees.sum(), degrees) * reach[network.indices]
    shared = _shared_neighbors(*lists, degrees)
    in_triangle = np.flatnonzero(shared)
    closure, ratios = 0.3, by_degree[in_triangle] / shared[in_triangle]
    for _ in range(_ROUNDS):  # Expectation and maximization.
        closure = float((closure / (closure + (1 - closure) * ratios)).sum() / len(shared))

    oddity = np.array([np.ones(len(shared)), by_degree])
    oddity /= closure * shared + (1 - closure) * by_degree
    oddity = (oddity / oddity.mean(axis=1, keepdims=True)).astype(np.float32)
    places = ((np.arange(_QUANTILES) + 0.5) / _QUANTILES * len(shared)).astype(int)
    closure *= closure > _NEGLIGIBLE_CLOSURE
    return LikelyLinks(*lists, reach.astype("f4"), closure, oddity, np.sort(oddity)[:, places])


def false_odds(real: np.ndarray, typical_oddity: np.ndarray) -> np.ndarray:
    """The κ at which a share `real` of the links exist, if each is false at odds κ·oddity.

    >>> false_odds(np.array([0.8, 1]), np.ones((2, 5))).round(6).tolist()
    [0.25, 0.0]
    """
    wanted = odds = 1 / real - 1
    for _ in range(_ROUNDS):
        found = 1 / (1 / (1 + odds[:, None] * typical_oddity)).mean(axis=1) - 1
        odds = odds * wanted / np.maximum(found, 1e-12)
    return odds


@kernel
def _shared_neighbors(indptr: np.ndarray, indices: np.ndarray, degrees: np.ndarray) -> np.ndarray:
    """For each arc, Σ 1/(k − 1) over its ends' shared neighbours. Only the shorter list is read."""
    n = len(degrees)
    shared, marked_by = np.zeros(len(indices)), np.full(n, -1, np.int32)
    # Lists are ascending, so the arcs back to each node in turn are met in their order.
    back = indptr.copy()
    for node in range(n):
        for arc in range(indptr[node], indptr[node + 1]):
            marked_by[indices[arc]] = node
        for arc in range(indptr[node], indptr[node + 1]):
            neighbor = indices[arc]
            if degrees[neighbor] * n + neighbor < degrees[node] * n + node:
                total = 0.0
                for onward in range(indptr[neighbor], indptr[neighbor + np.uint32(1)]):
                    if marked_by[indices[onward]] == node:
                        total += 1 / (degrees[indices[onward]] - 1)
                if total:
                    shared[arc] = shared[back[neighbor]] = total
            back[neighbor] += np.uint64(1)
    return shared
