"""Gravity centrality (Ma, Ma, Zhang and Wang, 2016)."""

from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.ordering import breadth_first
from spreadlab.tasks.graph.search import WORD, unsigned_lists
from spreadlab.tasks.jit.bits import count_bits
from spreadlab.tasks.jit.compiled import kernel
from spreadlab.tasks.threads import in_parts

_PART = 8192


def gravity(
    network: Network, rng: np.random.Generator, *, radius: Annotated[int, Ge(1), Le(10**6)] = 3
) -> np.ndarray:
    """Σ k_i k_j / d_ij² over the nodes j within `radius` links of i, where k is the k-shell.

    It is taken on the skeleton: without direction or weights.
    """
    from spreadlab.tasks.influence.rankings.shells import k_shell

    n, shells = network.n_nodes, k_shell(network.skeleton)
    near = breadth_first(network, np.argsort(-network.degrees, kind="stable"))
    by_shell, lists = near[np.argsort(shells[near], kind="stable")], unsigned_lists(network)

    def pulls(first: int) -> np.ndarray:
        return _pulls(*lists, shells, radius, by_shell[first : first + _PART])

    return shells * sum(in_parts(pulls, range(0, n, _PART), "gravity"))


@kernel
def _pulls(
    indptr: np.ndarray, indices: np.ndarray, shells: np.ndarray, radius: int, roots: np.ndarray
) -> np.ndarray:
    """Of the roots on every node. Up to 64 of one shell share a search, as hubs soon join them."""
    pulls, first = np.zeros(len(shells)), 0
    seen, arriving = np.zeros((len(shells), 2), np.uint64).T
    queue = np.empty(min(radius + 1, WORD) * len(shells) + 1, np.uint32)
    words = np.empty(len(queue), np.uint64)
    while first < len(roots):
        shell, front, back = shells[roots[first]], 0, 0
        while first < len(roots) and back < WORD and shells[roots[first]] == shell:
            queue[back] = roots[first]
            words[back] = seen[roots[first]] = np.uint64(1) << np.uint64(back)
            first, back = first + 1, back + 1
        for distance in range(1, radius + 1):
            ring, pull = back, shell / distance**2
            for place in range(np.uint64(front), np.uint64(ring)):
                node, word = queue[place], words[place]
                for link in range(indptr[node], indptr[node + 1]):
                    neighbor = queue[np.uint64(back)] = indices[link]
                    fresh = word & ~seen[neighbor]
                    back += (fresh != 0) & (arriving[neighbor] == 0)
                    arriving[neighbor] |= fresh
            if back == ring:
                break
            for place in range(np.uint64(ring), np.uint64(back)):
                node, front = queue[place], ring
                words[place], arriving[node] = arriving[node], 0
                seen[node] |= words[place]
                pulls[node] += pull * count_bits(words[place])
        for place in range(back):
            seen[queue[place]] = 0
    return pulls
