"""Rankings that look no further than a few links. Equation numbers are Topîrceanu's."""

from typing import Literal

import numpy as np

from spreadlab.tasks.graph.neighborhoods import clustering, neighbor_sums, spans
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.jit.compiled import kernel
from spreadlab.tasks.progress import steps


def degree(network: Network, *, links: Literal["all", "in", "out"] = "all") -> np.ndarray:
    """k / (N − 1), the share of the other nodes that are neighbours; with weights, strength for k.

    `links` says which of a directed network's links count.
    """
    if network.n_nodes == 1:
        return np.ones(1)
    totals = (network.incoming if links == "in" else network.outgoing).total_strengths
    if network.directed and links == "all":
        totals = totals + network.incoming.total_strengths
    return totals / (network.n_nodes - 1)


def h_index(network: Network) -> np.ndarray:
    """The largest h such that h neighbours have a degree of at least h."""
    return _h_indices(network.indptr, network.indices, network.degrees)


def local_centrality(network: Network) -> np.ndarray:
    """Equation 4: LC(i) = Σ Q(j) over i's neighbours, and Q(j) = Σ N(k) over j's."""
    q = neighbor_sums(network, nodes_within_two(network))
    return neighbor_sums(network, q)


def clusterrank(network: Network) -> np.ndarray:
    """Equation 5: 10^(−c) Σ (k_j + 1) over the neighbours j."""
    return 10.0 ** -clustering(network) * neighbor_sums(network, network.degrees + 1.0)


def clc(network: Network) -> np.ndarray:
    """Equation 6: e^(−c) LC."""
    return np.exp(-clustering(network)) * local_centrality(network)


def nodes_within_two(network: Network) -> np.ndarray:
    """N(v) of equation 4: how many nodes lie at distance 1 or 2.

    The nodes that have the same largest neighbour go together and read its list once between
    them, or a star would take quadratic time.
    """
    n, degrees = network.n_nodes, network.degrees
    hubs = _largest_neighbors(network.indptr, network.indices, degrees)
    nodes = np.argsort(hubs, kind="stable")
    work = neighbor_sums(network, degrees) - degrees[hubs]
    counts, marks = np.zeros(n), np.full((2, n), -1, np.int32)
    for first, last in steps(spans(work[nodes]), "neighbourhoods"):
        _count_within_two(network.indptr, network.indices, nodes[first:last], hubs, marks, counts)
    return counts


@kernel
def _h_indices(indptr: np.ndarray, indices: np.ndarray, degrees: np.ndarray) -> np.ndarray:
    """Tally the neighbours' degrees, capped at the node's own, and count down from there."""
    n = len(degrees)
    h_indices, tally = np.empty(n), np.empty(n, np.int32)
    for node in range(n):
        h = degrees[node]
        for k in range(h + 1):
            tally[k] = 0
        for arc in range(indptr[node], indptr[node + 1]):
            tally[min(degrees[indices[arc]], h)] += 1
        at_least_h = tally[h]
        while at_least_h < h:
            h -= 1
            at_least_h += tally[h]
        h_indices[node] = h
    return h_indices


@kernel
def _largest_neighbors(indptr: np.ndarray, indices: np.ndarray, degrees: np.ndarray) -> np.ndarray:
    """Each node's neighbour of the highest degree; an isolated node gets itself."""
    hubs = np.empty(len(degrees), np.int32)
    for node in range(len(degrees)):
        hubs[node], most = node, 0
        for arc in range(indptr[node], indptr[node + 1]):
            if degrees[indices[arc]] > most:
                hubs[node], most = indices[arc], degrees[indices[arc]]
    return hubs


@kernel
def _count_within_two(
    indptr: np.ndarray,
    indices: np.ndarray,
    nodes: np.ndarray,
    hubs: np.ndarray,
    marks: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Count the hub and its other neighbours, then whatever the other neighbours add to them."""
    beside_hub, counted_for = marks[0], marks[1]
    for node in nodes:
        hub = hubs[node]
        if beside_hub[hub] != hub:
            beside_hub[hub] = hub
            for arc in range(indptr[hub], indptr[hub + 1]):
                beside_hub[indices[arc]] = hub
        count = indptr[hub + 1] - indptr[hub]
        for arc in range(indptr[node], indptr[node + 1]):
            if count == len(hubs) - 1:
                break
            # The node's own list stands in for the hub's, and brings in the neighbours themselves.
            via = node if indices[arc] == hub else indices[arc]
            for onward in range(indptr[via], indptr[via + 1]):
                other = np.uint32(indices[onward])
                count += (beside_hub[other] != hub) & (counted_for[other] != node)
                counted_for[other] = node
        counts[node] = count
