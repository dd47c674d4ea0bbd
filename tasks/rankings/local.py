"""Rankings that look no further than a few links. Equation numbers are Topîrceanu's."""

from itertools import pairwise

import numpy as np

from spreadlab.tasks.compiled import kernel
from spreadlab.tasks.network import Network
from spreadlab.tasks.progress import steps
from spreadlab.tasks.rankings.linear import neighbor_sums

# Links followed in one call of a kernel: a fraction of a second.
_SPAN = 10_000_000


def degree(network: Network) -> np.ndarray:
    """k / (N − 1), the share of the other nodes that are neighbours."""
    if network.n_nodes == 1:
        return np.ones(1)
    return network.degrees / (network.n_nodes - 1)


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


def clustering(network: Network) -> np.ndarray:
    """c, the share of a node's pairs of neighbours that are linked; 0 if it has no pair."""
    return triangles(network) / np.maximum(neighbor_pairs(network), 1)


def neighbor_pairs(network: Network) -> np.ndarray:
    return network.degrees * (network.degrees - 1) // 2


def triangles(network: Network) -> np.ndarray:
    """How many triangles each node is in.

    Links are followed only towards the higher degree, which finds each triangle once and never
    reads a hub's whole list.
    """
    n = network.n_nodes
    starts, uphill = np.zeros(n + 1, np.int64), np.empty(len(network.indices), np.uint32)
    _list_uphill(network.indptr, network.indices, network.degrees, starts, uphill)
    counts, marked_by = np.zeros(n, np.int64), np.full(n, -1, np.int32)
    for first, last in steps(_spans(neighbor_sums(network, np.diff(starts))), "triangles"):
        _count_triangles(starts, uphill, first, last, marked_by, counts)
    return counts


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
    for first, last in steps(_spans(work[nodes]), "neighbourhoods"):
        _count_within_two(network.indptr, network.indices, nodes[first:last], hubs, marks, counts)
    return counts


def _spans(work: np.ndarray) -> list[tuple[int, int]]:
    """Consecutive ranges that each hold about `_SPAN` of the work."""
    cuts = np.flatnonzero(np.diff(np.cumsum(work) // _SPAN)) + 1
    return list(pairwise([0, *cuts.tolist(), len(work)]))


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
def _list_uphill(
    indptr: np.ndarray,
    indices: np.ndarray,
    degrees: np.ndarray,
    starts: np.ndarray,
    uphill: np.ndarray,
) -> None:
    """Write neighbour lists with each link once, from the lower (degree, number) to the higher."""
    n, kept = len(degrees), 0
    for node in range(n):
        for arc in range(indptr[node], indptr[node + 1]):
            uphill[kept] = neighbor = indices[arc]
            kept += degrees[neighbor] * n + neighbor > degrees[node] * n + node
        starts[node + 1] = kept


@kernel
def _count_triangles(
    starts: np.ndarray,
    uphill: np.ndarray,
    first: int,
    last: int,
    marked_by: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Add the triangles whose lowest corner is from `first` up to `last`."""
    for low in range(first, last):
        above = uphill[starts[low] : starts[low + 1]]
        for corner in above:
            marked_by[corner] = low
        for middle in above:
            found = 0
            for high in uphill[starts[middle] : starts[middle + 1]]:
                closed = marked_by[high] == low
                counts[high] += closed
                found += closed
            counts[middle] += found
            counts[low] += found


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
