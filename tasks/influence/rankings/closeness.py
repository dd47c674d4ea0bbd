"""Closeness: Topîrceanu's equation 8, scaled as Wasserman and Faust do.

As in networkx, the distances on a directed network are those to the node.
"""

from collections.abc import Iterable

import numpy as np

from spreadlab.tasks.graph import paths
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.search import WORD, search
from spreadlab.tasks.influence.rankings.folding import fold
from spreadlab.tasks.influence.rankings.split import Split
from spreadlab.tasks.jit.bits import count_bits
from spreadlab.tasks.jit.compiled import kernel


def _parts(network: Network) -> list[range]:
    return fold(network).parts(1.5e7 if network.weighting else 1.5e8)


def _core_distances(network: Network, part: range) -> np.ndarray:
    """Each core node's distances to these sources, each counted for all that it stands for.

    Unless the network is plain, a second column says how many of the sources reach the node.
    """
    folded = fold(network)
    core, sources = folded.around(part)
    if not network.is_plain:
        found = paths.totals(core, sources)
        return np.column_stack([found.distance, found.reached])
    sizes, totals = folded.sizes[core.labels], np.zeros(core.n_nodes, np.int64)
    for start in range(0, len(sources), WORD):
        word = sources[start : start + WORD]
        _add_distances(*search(core, word), sizes[word], totals)
    return totals


def _closeness(network: Network, core_distances: Iterable[np.ndarray]) -> np.ndarray:
    """r / Σd for the r other nodes that reach it, times their share r / (N − 1) of all others."""
    if network.is_plain:
        totals, reached = _unfolded(network, core_distances), fold(network).component_sizes - 1
    else:
        sums = np.zeros((network.n_nodes, 2))
        fold(network).add_up(_parts(network), core_distances, sums)
        totals, reached = sums[:, 0], np.maximum(sums[:, 1] - 1, 0)
    return reached / np.where(reached, totals, 1) * (reached / max(network.n_nodes - 1, 1))


def distances_in_forest(network: Network) -> np.ndarray:
    """Each node's sum of distances to the others, on a plain network without a cycle."""
    return _unfolded(network, [np.empty(0, np.int64)])


def _unfolded(network: Network, core_distances: Iterable[np.ndarray]) -> np.ndarray:
    folded = fold(network)
    # From a core node, the link above a child is crossed once for each node that it stands for.
    components, children = network.components, folded.children
    within_trees = np.bincount(components[children], folded.sizes[children], network.n_nodes)
    totals = within_trees.astype(np.int64)[components]
    folded.add_up(_parts(network), core_distances, totals)
    # A child is one link nearer than its parent to its own tree, and one further from the rest.
    return folded.unfolded(totals, folded.component_sizes - 2 * folded.sizes)


CLOSENESS = Split("closeness", _parts, _core_distances, _closeness)


@kernel
def _add_distances(
    nodes: np.ndarray, words: np.ndarray, starts: np.ndarray, sizes: np.ndarray, totals: np.ndarray
) -> None:
    """A count in which each source has its size is a plain count for each binary digit of those."""
    digit = 0
    while sizes.max() >> digit:
        having = np.uint64(0)
        for source, size in enumerate(sizes):
            having |= np.uint64(size >> digit & 1) << np.uint64(source)
        for distance in range(1, len(starts) - 1):
            for i in range(np.uint64(starts[distance]), np.uint64(starts[distance + 1])):
                totals[nodes[i]] += (distance << digit) * count_bits(words[i] & having)
        digit += 1
