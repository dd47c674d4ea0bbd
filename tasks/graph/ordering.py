"""Orders of the nodes in which neighbours stay near each other."""

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.search import WORD
from spreadlab.tasks.jit.compiled import kernel


def breadth_first(network: Network, nodes: np.ndarray) -> np.ndarray:
    """The nodes as a search among them meets them, from the first that it has not yet met."""
    return _in_balls(network, nodes, len(nodes))


def close_together(network: Network, nodes: np.ndarray) -> np.ndarray:
    """The nodes in balls of a `WORD`, whose searches then have much in common."""
    return _in_balls(network, breadth_first(network, nodes), WORD)


def _in_balls(network: Network, nodes: np.ndarray, size: int) -> np.ndarray:
    waiting = np.zeros(network.n_nodes, np.bool_)
    waiting[nodes] = True
    return _grow_balls(network.indptr, network.indices, np.array(nodes, np.int64), waiting, size)


@kernel
def _grow_balls(
    indptr: np.ndarray, indices: np.ndarray, seeds: np.ndarray, waiting: np.ndarray, size: int
) -> np.ndarray:
    """List the waiting nodes breadth first, starting afresh at each multiple of `size`."""
    listed, end = np.empty(len(seeds), np.int64), 0
    for seed in seeds:
        if not waiting[seed]:
            continue
        front, full = end, (end // size + 1) * size
        listed[end], waiting[seed] = seed, False
        end += 1
        while front < end < full:
            for arc in range(indptr[listed[front]], indptr[listed[front] + 1]):
                if waiting[indices[arc]] and end < full:
                    listed[end], waiting[indices[arc]] = indices[arc], False
                    end += 1
            front += 1
    return listed
