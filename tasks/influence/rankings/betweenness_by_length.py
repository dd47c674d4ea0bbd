"""Brandes's two passes where links have lengths, with a lane for each source."""

import numpy as np

from spreadlab.tasks.errors import InputError, option
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.paths import links_on_paths
from spreadlab.tasks.jit.aligned import aligned
from spreadlab.tasks.jit.compiled import kernel
from spreadlab.tasks.jit.lanes import WIDTH, load, store, truths, where


def dependencies_by_length(network: Network, sources: np.ndarray) -> np.ndarray:
    """How many ordered pairs each node lies between, of those that start at these sources."""
    counts, dependencies, between = aligned(3, network.n_nodes, WIDTH)
    between.fill(0)
    for start in range(0, len(sources), WIDTH):
        some = sources[start : start + WIDTH]
        own_lanes = some, np.arange(len(some))
        counts[:], dependencies[:], counts[own_lanes] = 0, 0, 1
        _count_and_share(links_on_paths(network, some), counts, dependencies)
        if counts.max() == np.inf:
            raise InputError(
                "more than 1e308 paths tie for the shortest, which betweenness can count only "
                f"without weights: give {option('weights', 'ignore')}"
            )
        dependencies[own_lanes] = 0
        between += dependencies
    return between.sum(axis=1)


@kernel
def _count_and_share(links: np.ndarray, counts: np.ndarray, dependencies: np.ndarray) -> None:
    """Outwards, a node's σ is the sum of those just before it. Inwards, they share its 1 + δ."""
    for link in range(len(links) - 1, -1, -1):
        node, before, lanes = links[link, 0], links[link, 1], truths(links[link, 3])
        store(counts, node, load(counts, node) + where(lanes, load(counts, before), 0.0))
    for link in range(len(links)):
        node, before, lanes = links[link, 0], links[link, 1], truths(links[link, 3])
        share = load(counts, before) / load(counts, node) * (1 + load(dependencies, node))
        store(dependencies, before, load(dependencies, before) + where(lanes, share, 0.0))
