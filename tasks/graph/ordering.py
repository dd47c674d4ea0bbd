"""Orders of the nodes in which neighbours stay near each other."""

import numpy as np

from spreadlab.tasks.graph.forests import spanning_forest
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.search import WORD
from spreadlab.tasks.jit.compiled import kernel
from spreadlab.tasks.jit.lanes import WIDTH


def breadth_first(network: Network, nodes: np.ndarray) -> np.ndarray:
    """The nodes as a search among them meets them, from the first that it has not yet met."""
    return _in_balls(network, nodes, len(nodes), within=len(nodes))


def close_together(network: Network, nodes: np.ndarray) -> np.ndarray:
    """The nodes in clusters of a `WORD`, whose searches then have much in common.

    Those are balls, cut into smaller ones of `WIDTH`; or where weights are in use, stretches of the
    minimum spanning forest.
    """
    if not network.weighting:
        words = _in_balls(network, breadth_first(network, nodes), WORD, within=len(nodes))
        return _in_balls(network, words, WIDTH, within=WORD)
    links = network.outgoing
    assert links.lengths is not None
    longest_first = np.argsort(-links.lengths, kind="stable")
    ends = np.column_stack([links.owners, links.indices])[longest_first]
    forest = network.with_edges(ends[spanning_forest(network.n_nodes, ends)])
    return _depth_first(forest.indptr, forest.indices, np.array(nodes, np.int64))


def _in_balls(network: Network, nodes: np.ndarray, size: int, within: int) -> np.ndarray:
    """Each run of `within` nodes keeps its members."""
    waiting = np.zeros(network.n_nodes, np.int32)
    waiting[nodes] = 1 + np.arange(len(nodes)) // max(within, 1)
    return _grow_balls(network.indptr, network.indices, np.array(nodes, np.int64), waiting, size)


@kernel
def _grow_balls(
    indptr: np.ndarray, indices: np.ndarray, seeds: np.ndarray, waiting: np.ndarray, size: int
) -> np.ndarray:
    """List the waiting nodes breadth first, starting afresh at each multiple of `size`.

    A ball takes only nodes that are `waiting` under its seed's number.
    """
    listed, end = np.empty(len(seeds), np.int64), 0
    for seed in seeds:
        if not waiting[seed]:
            continue
        front, full, run = end, (end // size + 1) * size, waiting[seed]
        listed[end], waiting[seed] = seed, 0
        end += 1
        while front < end < full:
            for arc in range(indptr[listed[front]], indptr[listed[front] + 1]):
                if waiting[indices[arc]] == run and end < full:
                    listed[end], waiting[indices[arc]] = indices[arc], 0
                    end += 1
            front += 1
    return listed


@kernel
def _depth_first(indptr: np.ndarray, indices: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    waiting = np.zeros(len(indptr) - 1, np.bool_)
    waiting[nodes] = True
    listed, stack, count = np.empty_like(nodes), np.empty_like(nodes), 0
    for root in nodes:
        stack[0], height, waiting[root] = root, int(waiting[root]), False
        while height:
            height -= 1
            listed[count] = node = stack[height]
            count += 1
            for neighbor in indices[indptr[node] : indptr[node + 1]]:
                if waiting[neighbor]:
                    stack[height], waiting[neighbor] = neighbor, False
                    height += 1
    return listed
