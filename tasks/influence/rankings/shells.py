"""Rankings by how deep in the network a node lies."""

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.ordering import close_together
from spreadlab.tasks.graph.search import totals, unsigned_lists
from spreadlab.tasks.influence.rankings.closeness import distances_in_forest
from spreadlab.tasks.influence.rankings.folding import fold
from spreadlab.tasks.jit.compiled import kernel
from spreadlab.tasks.threads import in_parts

_NOT_WORTH_FOLDING = 20_000


def k_shell(network: Network) -> np.ndarray:
    """The largest k such that the node is in a subgraph whose degrees are all at least k."""
    return _peel((unsigned_lists(network),), network.degrees.astype(np.int32))


def k_shell_in_and_out(network: Network) -> np.ndarray:
    """`k_shell`, where on a directed network a degree counts the links both in and out."""
    if not network.directed:
        return k_shell(network)
    degrees = (network.outgoing.degrees + network.incoming.degrees).astype(np.int32)
    return _peel((unsigned_lists(network.outgoing), unsigned_lists(network.incoming)), degrees)


def k_shell_distance(network: Network) -> np.ndarray:
    """Topîrceanu's equation 9, negated so that higher is better: −(k_max − k + 1) Σd.

    The sum is over the nodes of the innermost shell that the node can reach; with none it is −∞.
    """
    network, shells = network.skeleton, k_shell(network)
    deepest = shells.max()
    if deepest == 0:
        return shells
    if deepest == 1:
        return np.where(shells, -distances_in_forest(network), -np.inf)
    innermost = np.flatnonzero(shells == deepest)
    if deepest > 2 and len(innermost) <= _NOT_WORTH_FOLDING:
        sums = totals(network, close_together(network, innermost)).distance
    else:
        sums = _distances_to(network, shells == deepest)
    return np.where(sums, (shells - deepest - 1) * sums, -np.inf)


def _distances_to(network: Network, is_target: np.ndarray) -> np.ndarray:
    """Each node's sum of distances to a shell within the 2-core, a few components at a time.

    Round a ring of L nodes that is ⌊L²/4⌋, which takes no search.
    """
    folded, components = fold(network), network.components
    core, counts = folded.core, np.bincount(components, is_target).astype(np.int64)[components]
    on_ring = np.bincount(core.components, core.degrees > 2)[core.components] == 0
    sums = np.zeros(network.n_nodes, np.int64)
    sums[core.labels] = on_ring * (counts[core.labels] ** 2 // 4)
    is_source = is_target[core.labels] & ~on_ring

    def from_part(part: range) -> np.ndarray:
        around, sources = folded.around(part)
        return totals(around, sources[is_source[part.start : part.stop]]).distance

    parts = [part for part in folded.parts(1.5e8) if is_source[part.start : part.stop].any()]
    folded.add_up(parts, in_parts(from_part, parts, "k_shell_distance"), sums)
    return folded.unfolded(sums, counts)


@kernel
def _peel(sides: tuple[tuple[np.ndarray, np.ndarray], ...], degrees: np.ndarray) -> np.ndarray:
    """Remove nodes from the lowest degree up, which leaves each one's shell as its degree.

    A node is looked at once for each shell up to its own, so no more often than it has links.
    """
    n_left = len(degrees)
    left, queue = np.arange(n_left).astype(np.uint32), np.empty(n_left + 1, np.uint32)
    for shell in range(2 * len(degrees)):
        kept = front = end = 0
        for node in left[:n_left]:
            left[np.uint64(kept)] = queue[np.uint64(end)] = node
            kept, end = kept + (degrees[node] > shell), end + (degrees[node] == shell)
        n_left = kept
        if not n_left:
            break
        while front < end:
            node = queue[np.uint64(front)]
            front += 1
            for indptr, indices in sides:
                for arc in range(indptr[node], indptr[node + np.uint32(1)]):
                    queue[np.uint64(end)] = neighbor = indices[arc]
                    degree = degrees[neighbor]
                    degrees[neighbor] = degree - (degree > shell)
                    end += degree == shell + 1
    return degrees.astype(np.float64)
