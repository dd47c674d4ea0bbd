"""Sums and counts over each node's neighbours: triangles and clustering."""

from itertools import pairwise

import numpy as np

from spreadlab.tasks.graph.network import Links, Network
from spreadlab.tasks.jit.compiled import inlined, kernel
from spreadlab.tasks.progress import steps

# Links followed in one call of a kernel: a fraction of a second.
_SPAN = 10_000_000


def neighbor_sums(network: Network, values: np.ndarray) -> np.ndarray:
    """For each node, the sum over its neighbours in the skeleton."""
    return times(Links(network.indptr, network.indices), np.array(values, np.float64))


def times(links: Links, x: np.ndarray) -> np.ndarray:
    """A · x, with the strengths in A if there are any."""
    return _times(links.indptr, links.indices, links.strengths, x)


def clustering(network: Network) -> np.ndarray:
    """c, the share of a node's pairs of neighbours that are linked; 0 if it has no pair."""
    return triangles(network) / np.maximum(neighbor_pairs(network), 1)


def clustering_in_use(network: Network) -> np.ndarray:
    """c with direction and strengths (Fagiolo, 2007), as networkx has it.

    A triangle counts the geometric mean of its links' strengths, as shares of the largest.
    """
    links = network.outgoing.to_scipy()
    links.data = np.cbrt(links.data / links.data.max(initial=0))
    either_way = (links + links.T).sorted_indices()
    degrees = network.outgoing.degrees + network.incoming.degrees
    mutual = degrees - network.degrees
    possible = degrees * (degrees - 1) - 2 * mutual
    return triangles(network, either_way.data) / np.maximum(possible, 1)


def neighbor_pairs(network: Network) -> np.ndarray:
    return network.degrees * (network.degrees - 1) // 2


def triangles(network: Network, values: np.ndarray | None = None) -> np.ndarray:
    """How many triangles each node is in, each counted as the product of its links' `values`.

    Links are followed only towards the higher degree, which finds each triangle once and never
    reads a hub's whole list.
    """
    n = network.n_nodes
    starts, uphill = np.zeros(n + 1, np.int64), np.empty(len(network.indices), np.uint32)
    values = None if values is None else values.copy()
    _list_uphill(network.indptr, network.indices, network.degrees, starts, uphill, values)
    counts, beside = np.zeros((2, n), np.int64 if values is None else np.float64)
    for first, last in steps(spans(neighbor_sums(network, np.diff(starts))), "triangles"):
        _count_triangles(starts, uphill, values, first, last, beside, counts)
    return counts


def spans(work: np.ndarray) -> list[tuple[int, int]]:
    """Consecutive ranges that each hold about `_SPAN` of the work."""
    cuts = np.flatnonzero(np.diff(np.cumsum(work) // _SPAN)) + 1
    return list(pairwise([0, *cuts.tolist(), len(work)]))


@inlined
def neighbor_sum(indptr: np.ndarray, indices: np.ndarray, values: np.ndarray, node: int) -> float:
    total = 0.0
    # Unsigned, so that numba does not test each index for being negative.
    for arc in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
        total += values[np.uint32(indices[arc])]
    return total


@kernel
def _times(
    indptr: np.ndarray, indices: np.ndarray, strengths: np.ndarray | None, x: np.ndarray
) -> np.ndarray:
    image = np.empty(len(x))
    for node in range(len(x)):
        if strengths is None:
            image[node] = neighbor_sum(indptr, indices, x, node)
        else:
            image[node] = weighted_sum(indptr, indices, strengths, x, node)
    return image


@inlined
def weighted_sum(
    indptr: np.ndarray, indices: np.ndarray, strengths: np.ndarray, x: np.ndarray, node: int
) -> float:
    total = 0.0
    for arc in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
        total += strengths[arc] * x[np.uint32(indices[arc])]
    return total


@kernel
def _list_uphill(
    indptr: np.ndarray,
    indices: np.ndarray,
    degrees: np.ndarray,
    starts: np.ndarray,
    uphill: np.ndarray,
    values: np.ndarray | None,
) -> None:
    """Write neighbour lists with each link once, from the lower (degree, number) to the higher."""
    n, kept = len(degrees), 0
    for node in range(n):
        for arc in range(indptr[node], indptr[node + 1]):
            uphill[kept] = neighbor = indices[arc]
            if values is not None:
                values[kept] = values[arc]
            kept += degrees[neighbor] * n + neighbor > degrees[node] * n + node
        starts[node + 1] = kept


@kernel
def _count_triangles(
    starts: np.ndarray,
    uphill: np.ndarray,
    values: np.ndarray | None,
    first: int,
    last: int,
    beside: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Add the triangles whose lowest corner is from `first` up to `last`.

    `beside` holds the value of each node's link to that corner, or 0.
    """
    for low in range(first, last):
        above = range(np.uint64(starts[low]), np.uint64(starts[low + 1]))
        for arc in above:
            beside[uphill[arc]] = 1 if values is None else values[arc]
        for arc in above:
            middle, found = uphill[arc], 0
            for onward in range(np.uint64(starts[middle]), np.uint64(starts[middle + 1])):
                closed = beside[uphill[onward]]
                if values is not None:
                    closed *= values[arc] * values[onward]
                counts[uphill[onward]] += closed
                found += closed
            counts[middle] += found
            counts[low] += found
        for arc in above:
            beside[uphill[arc]] = 0
