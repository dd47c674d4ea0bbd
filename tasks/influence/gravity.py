"""Gravity centrality (Ma, Ma, Zhang and Wang, 2016)."""

from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.jit.compiled import kernel
from spreadlab.tasks.threads import in_parts

_PART = 4096


def gravity(
    network: Network, rng: np.random.Generator, *, radius: Annotated[int, Ge(1), Le(10**6)] = 3
) -> np.ndarray:
    """Σ k_i k_j / d_ij² over the nodes j within `radius` links of i, where k is the k-shell.

    It is taken on the skeleton: without direction or weights.
    """
    from spreadlab.tasks.influence.rankings.shells import k_shell

    n, shells = network.n_nodes, k_shell(network.skeleton)
    masses = shells.astype(np.int64)

    def pulls(first: int) -> np.ndarray:
        last = min(first + _PART, n)
        return _pulls(network.indptr, network.indices, masses, radius, first, last)

    return shells * np.concatenate(list(in_parts(pulls, range(0, n, _PART), "gravity")))


@kernel
def _pulls(
    indptr: np.ndarray, indices: np.ndarray, masses: np.ndarray, radius: int, first: int, last: int
) -> np.ndarray:
    pulls = np.zeros(last - first)
    seen_from, queue = np.full(len(masses), -1, np.int32), np.empty(len(masses) + 1, np.uint32)
    for root in range(first, last):
        queue[0], seen_from[root], front, back = root, root, 0, 1
        for distance in range(1, radius + 1):
            ring = back
            for node in queue[front:ring]:
                for link in range(indptr[node], indptr[node + 1]):
                    neighbor = np.uint32(indices[np.uint64(link)])
                    queue[np.uint64(back)] = neighbor
                    back += seen_from[neighbor] != root
                    seen_from[neighbor] = root
            if back == ring:
                break
            front, mass = ring, 0
            for node in queue[ring:back]:
                mass += masses[node]
            pulls[root - first] += mass / distance**2
    return pulls
