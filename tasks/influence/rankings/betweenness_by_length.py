"""Brandes's two passes where links have lengths, for a word of sources at once."""

import numpy as np

from spreadlab.tasks.errors import InputError, option
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.paths import shortest_paths
from spreadlab.tasks.graph.search import WORD, lowest_bit, unsigned_lists, without_lowest_bit
from spreadlab.tasks.jit.compiled import kernel


def dependencies_by_length(network: Network, sources: np.ndarray) -> np.ndarray:
    """How many ordered pairs each node lies between, of those that start at these sources."""
    between, incoming = np.zeros(network.n_nodes), unsigned_lists(network.incoming)
    for start in range(0, len(sources), WORD):
        word = sources[start : start + WORD]
        paths = shortest_paths(network, word)
        counts, dependencies = np.zeros((2, network.n_nodes, len(word)))
        counts[word, np.arange(len(word))] = 1
        _count_paths(*incoming, *paths, counts)
        if counts.max() == np.inf:
            raise InputError(
                "more than 1e308 paths tie for the shortest, which betweenness can count only "
                f"without weights: give {option('weights', 'ignore')}"
            )
        _add_dependencies(*incoming, *paths, counts, dependencies)
        dependencies[word, np.arange(len(word))] = 0
        between += dependencies.sum(axis=1)
    return between


@kernel
def _count_paths(
    indptr: np.ndarray,
    indices: np.ndarray,
    nodes: np.ndarray,
    words: np.ndarray,
    arriving: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Outwards: a node's σ is the sum of those just before it."""
    for visit in range(len(nodes)):
        node = nodes[visit]
        for arc in range(indptr[node], indptr[node + np.uint32(1)]):
            before, lanes = indices[arc], words[visit] & arriving[arc]
            while lanes:
                lane, lanes = lowest_bit(lanes), without_lowest_bit(lanes)
                counts[node, lane] += counts[before, lane]


@kernel
def _add_dependencies(
    indptr: np.ndarray,
    indices: np.ndarray,
    nodes: np.ndarray,
    words: np.ndarray,
    arriving: np.ndarray,
    counts: np.ndarray,
    dependencies: np.ndarray,
) -> None:
    """Inwards: a node shares 1 + δ among those just before it, in proportion to their σ."""
    for visit in range(len(nodes) - 1, -1, -1):
        node = nodes[visit]
        for arc in range(indptr[node], indptr[node + np.uint32(1)]):
            before, lanes = indices[arc], words[visit] & arriving[arc]
            while lanes:
                lane, lanes = lowest_bit(lanes), without_lowest_bit(lanes)
                share = counts[before, lane] / counts[node, lane]
                dependencies[before, lane] += share * (1 + dependencies[node, lane])
