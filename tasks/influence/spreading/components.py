"""Outbreaks where links are live both ways: a node's outbreak is its component."""

import numpy as np

from spreadlab.tasks.influence.spreading.live_links import (
    Lottery,
    incoming_lottery,
    links_in,
)
from spreadlab.tasks.influence.spreading.models import Contagion
from spreadlab.tasks.jit.compiled import kernel
from spreadlab.tasks.jit.prefetch import prefetch

_AHEAD = 16


def edge_lottery(contagion: Contagion) -> Lottery:
    """For `network.edges`."""
    links = contagion.network.incoming
    return incoming_lottery(contagion).take(np.flatnonzero(links.owners < links.indices))


@kernel
def component_sizes(n: int, edges: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The size of each node's component, summed over the runs that are `rows` of `by_run`."""
    totals, buffer = np.zeros(n, np.int64), np.empty(len(edges), np.int32)
    lowest, sizes = np.empty(n, np.uint32), np.empty(n, np.int32)
    for row in rows:
        find_components(edges, links_in(row, buffer), lowest, sizes)
        for node in range(n):
            totals[node] += sizes[lowest[node]]
    return totals


@kernel
def find_components(
    edges: np.ndarray, live: np.ndarray, lowest: np.ndarray, sizes: np.ndarray
) -> None:
    """Fills `lowest` with the lowest node of each node's component, and `sizes` at those nodes.

    This is Rem's union-find. A node always points to a lower one, so one ascending pass ends it.
    """
    for node in range(len(lowest)):
        lowest[node], sizes[node] = node, 0
    for place in range(len(live)):
        if place + 2 * _AHEAD < len(live):
            prefetch(edges, live[place + 2 * _AHEAD])
            prefetch(lowest, edges[live[place + _AHEAD], 1])
        a, b = np.uint32(edges[live[place], 0]), np.uint32(edges[live[place], 1])
        while lowest[a] != lowest[b]:
            if lowest[a] < lowest[b]:
                a, b = b, a
            above, lowest[a] = lowest[a], lowest[b]
            a = above
    for node in range(len(lowest)):
        lowest[node] = lowest[lowest[node]]
        sizes[lowest[node]] += 1
