"""Sums and counts over each node's neighbours: triangles and clustering."""

from itertools import pairwise

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.jit.compiled import inlined, kernel
from spreadlab.tasks.progress import steps

# Links followed in one call of a kernel: a fraction of a second.
_SPAN = 10_000_000


def neighbor_sums(network: Network, values: np.ndarray) -> np.ndarray:
    """A · values: for each node, the sum over its neighbours."""
    return _neighbor_sums(network.indptr, network.indices, np.array(values, np.float64))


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
    for first, last in steps(spans(neighbor_sums(network, np.diff(starts))), "triangles"):
        _count_triangles(starts, uphill, first, last, marked_by, counts)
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
def _neighbor_sums(indptr: np.ndarray, indices: np.ndarray, values: np.ndarray) -> np.ndarray:
    sums = np.empty(len(values))
    for node in range(len(values)):
        sums[node] = neighbor_sum(indptr, indices, values, node)
    return sums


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
