"""Spanning forests, by Kruskal's algorithm."""

import numpy as np

from spreadlab.tasks.jit.compiled import inlined, kernel


def spanning_forest(n_nodes: int, links: np.ndarray) -> np.ndarray:
    """Whether each of the (E, 2) links joins two nodes that the links after it do not.

    >>> spanning_forest(3, np.array([[0, 1], [1, 2], [0, 2]])).tolist()
    [False, True, True]
    """
    in_forest = np.zeros(len(links), bool)
    _mark_forest_from_last(links, np.arange(n_nodes, dtype=np.int32), in_forest)
    return in_forest


@kernel
def _mark_forest_from_last(links: np.ndarray, leaders: np.ndarray, in_forest: np.ndarray) -> None:
    for link in range(len(links) - 1, -1, -1):
        one, other = _leader(leaders, links[link, 0]), _leader(leaders, links[link, 1])
        in_forest[link] = one != other
        leaders[max(one, other)] = min(one, other)


@inlined
def _leader(leaders: np.ndarray, node: int) -> int:
    """The node that stands for this one's tree. Halves the way there for next time."""
    while leaders[node] != node:
        leaders[node] = leaders[leaders[node]]
        node = leaders[node]
    return node
