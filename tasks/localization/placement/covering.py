"""Greedy coverage: an observer covers itself and the nodes that link to it."""

from collections.abc import Iterator

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.jit.compiled import kernel
from spreadlab.tasks.localization.placement.greedy import best_first, first


def coverage(network: Network, budget: int, rng: np.random.Generator) -> np.ndarray:
    """Each observer covers the most nodes that are not yet covered.

    Once none is left, the aim is to cover every node twice, then three times, and so on.
    """
    return first(budget, _choices(network, rng.permutation(network.n_nodes)))


def _choices(network: Network, tie_order: np.ndarray) -> Iterator[int]:
    times_covered = np.zeros(network.n_nodes, np.int64)
    is_free = np.ones(network.n_nodes, bool)
    for aim in range(1, network.n_nodes + 1):
        gains = _count_nearby(network, times_covered < aim) * is_free
        for node in best_first(gains, tie_order):
            yield node
            gains[node], is_free[node] = 0, False
            _cover(*network.incoming[:2], *network.outgoing[:2], node, aim, times_covered, gains)


def _count_nearby(network: Network, is_short: np.ndarray) -> np.ndarray:
    """For each node, how many of those that it would cover are short of the aim."""
    before = np.append(0, np.cumsum(is_short[network.incoming.indices]))
    return np.diff(before[network.incoming.indptr]) + is_short


@kernel
def _cover(
    indptr: np.ndarray,
    indices: np.ndarray,
    out_indptr: np.ndarray,
    out_indices: np.ndarray,
    observer: int,
    aim: int,
    times_covered: np.ndarray,
    gains: np.ndarray,
) -> None:
    """A node that now meets the aim is no longer a gain to itself or to those it links to."""
    last = indptr[observer + 1]
    for arc in range(indptr[observer], last + 1):
        node = indices[arc] if arc < last else observer
        times_covered[node] += 1
        if times_covered[node] == aim:
            gains[node] -= 1
            for onward in range(out_indptr[node], out_indptr[node + 1]):
                gains[out_indices[onward]] -= 1
