"""Greedy coverage: an observer covers itself and the nodes that link to it."""

from collections.abc import Iterator

import numpy as np

from spreadlab.tasks.graph.neighborhoods import times
from spreadlab.tasks.graph.network import Links, Network
from spreadlab.tasks.jit.compiled import kernel
from spreadlab.tasks.localization.placement.gains import first, highest_gain_first


def coverage(network: Network, budget: int, rng: np.random.Generator) -> np.ndarray:
    """Each observer covers the most nodes that are not yet covered.

    Once none is left, the aim is to cover every node twice, then three times, and so on.
    """
    return first(budget, _choices(network, rng.permutation(network.n_nodes)))


def percent_covered(network: Network, observers: np.ndarray) -> np.ndarray:
    """After each of the observers."""
    links, covered_by = network.incoming, np.full(network.n_nodes, len(observers))
    covered_by[observers] = np.arange(len(observers))
    np.minimum.at(covered_by, links.indices, np.repeat(covered_by, links.degrees))
    return (
        100 * np.bincount(covered_by, minlength=len(observers) + 1)[:-1].cumsum() / network.n_nodes
    )


def _choices(network: Network, tie_order: np.ndarray) -> Iterator[int]:
    incoming, outgoing = (Links(*each[:2]) for each in (network.incoming, network.outgoing))
    lists = (*incoming[:2], *outgoing[:2])
    times_covered = np.zeros(network.n_nodes, np.int64)
    is_free = np.ones(network.n_nodes, bool)
    for aim in range(1, network.n_nodes + 1):
        is_short = (times_covered < aim).astype(float)
        gains = (times(incoming, is_short) + is_short).astype(np.int64) * is_free
        for node in highest_gain_first(gains, tie_order):
            yield node
            gains[node], is_free[node] = 0, False
            _cover(*lists, node, aim, times_covered, gains)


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
