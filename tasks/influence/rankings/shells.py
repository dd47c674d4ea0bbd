"""Rankings by how deep in the network a node lies."""

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.search import totals
from spreadlab.tasks.influence.rankings.closeness import distances_in_forest
from spreadlab.tasks.jit.compiled import kernel


def k_shell(network: Network) -> np.ndarray:
    """The largest k such that the node is in a subgraph whose degrees are all at least k."""
    return _shells(network.indptr, network.indices)


def k_shell_in_and_out(network: Network) -> np.ndarray:
    """`k_shell`, where on a directed network a degree counts the links both in and out."""
    if not network.directed:
        return k_shell(network)
    sides = network.outgoing, network.incoming
    by_owner = np.argsort(np.concatenate([side.owners for side in sides]), kind="stable")
    indices = np.concatenate([side.indices for side in sides])[by_owner]
    return _shells(sides[0].indptr + sides[1].indptr, indices)


def _shells(indptr: np.ndarray, indices: np.ndarray) -> np.ndarray:
    degrees = np.diff(indptr)
    queue = np.argsort(degrees)
    places = np.empty_like(queue)
    places[queue] = np.arange(len(queue))
    counts = np.bincount(degrees)
    _peel(indptr, indices, degrees, queue, places, np.cumsum(counts) - counts)
    return degrees.astype(np.float64)


def k_shell_distance(network: Network) -> np.ndarray:
    """Topîrceanu's equation 9, negated so that higher is better: −(k_max − k + 1) Σd.

    The sum is over the nodes of the innermost shell that the node can reach; with none it is −∞.
    """
    shells = k_shell(network)
    if network.n_edges == 0:
        return shells
    if shells.max() == 1:
        return np.where(shells, -distances_in_forest(network.skeleton), -np.inf)
    to_core = totals(network, np.flatnonzero(shells == shells.max()))
    return np.where(to_core.reached, (shells - shells.max() - 1) * to_core.distance, -np.inf)


@kernel
def _peel(
    indptr: np.ndarray,
    indices: np.ndarray,
    degrees: np.ndarray,
    queue: np.ndarray,
    places: np.ndarray,
    first_of_degree: np.ndarray,
) -> None:
    """Remove nodes from the lowest degree up, leaving each one's shell in `degrees`.

    The queue stays sorted: a node that loses a link swaps with the first of its degree, and that
    boundary moves past it (Batagelj and Zaveršnik).
    """
    for place in range(len(queue)):
        node = queue[place]
        for arc in range(indptr[node], indptr[node + 1]):
            neighbor = indices[arc]
            if degrees[neighbor] > degrees[node]:
                boundary = first_of_degree[degrees[neighbor]]
                displaced = queue[boundary]
                queue[places[neighbor]], places[displaced] = displaced, places[neighbor]
                queue[boundary], places[neighbor] = neighbor, boundary
                first_of_degree[degrees[neighbor]] += 1
                degrees[neighbor] -= 1
