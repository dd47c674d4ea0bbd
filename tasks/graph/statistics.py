"""The statistics by which both papers describe their networks, in their Tables 1."""

import numpy as np

from spreadlab.tasks.graph.neighborhoods import clustering, clustering_in_use, neighbor_pairs
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.ordering import close_together
from spreadlab.tasks.graph.paths import totals
from spreadlab.tasks.graph.search import WORD, search
from spreadlab.tasks.streams import stream

# Searching gets this many steps, a few seconds' worth. A clock would not give repeatable results.
_BUDGET = 6e8
_COST_OF_LENGTHS = 20
_LARGEST_SAMPLE = 16 * WORD


def describe(network: Network) -> dict[str, int | float]:
    """Sizes, degrees, distances, clustering and components, as plain numbers.

    Distances are over the pairs that a path joins. Where searching from every node would take more
    than a few seconds, `sampled_sources` is above 0: the mean distance is then an estimate from
    that many nodes, and the diameter a lower bound. All but `global_clustering` and the
    components go by the direction and weights in use, as networkx's functions do; degrees count
    links, both in and out.

    >>> describe(Network.from_edges(4, np.array([0, 1]), np.array([1, 2])))["mean_distance"]
    1.3333333333333333
    """
    mean_distance, diameter, sampled_sources = _distances(network)
    local, pairs = clustering(network), neighbor_pairs(network)
    degrees = network.outgoing.degrees + network.directed * network.incoming.degrees
    return {
        "nodes": network.n_nodes,
        "edges": network.n_links,
        "mean_degree": 2 * network.n_links / network.n_nodes,
        "max_degree": int(degrees.max()),
        "mean_distance": mean_distance,
        "diameter": diameter,
        "mean_clustering": float(
            (local if network.is_plain else clustering_in_use(network)).mean()
        ),
        "global_clustering": float((local * pairs).sum() / max(pairs.sum(), 1)),
        "components": int(network.components.max()) + 1,
        "largest_component": len(network.largest_component),
        "sampled_sources": sampled_sources,
    }


def _distances(network: Network) -> tuple[float, float, int]:
    """The mean, the largest, and the size of the sample that they come from, if they do."""
    linked = np.flatnonzero(network.outgoing.degrees)
    if len(linked) == 0:
        return 0.0, 0, 0
    shuffled = stream("distance sample").permutation(linked)
    affordable = _affordable_sources(network, shuffled[:WORD])
    exact = affordable >= len(linked)
    sources = linked if exact else shuffled[: min(affordable, _LARGEST_SAMPLE)]
    found = totals(network, close_together(network, sources))
    mean = float(found.distance.sum() / (found.reached.sum() - len(sources)))
    if exact:
        return mean, found.farthest.max().item(), 0
    # The nodes farthest from the sample are the likeliest ends of a longest path.
    outermost = np.argsort(found.farthest, kind="stable")[-WORD:]
    diameter = max(found.farthest.max(), totals(network, outermost).farthest.max())
    return mean, diameter.item(), len(sources)


def _affordable_sources(network: Network, trial: np.ndarray) -> int:
    """How many sources fit in the budget, going by a search from those of the trial."""
    visited = search(network, trial).nodes
    work = network.n_nodes + len(visited) + network.degrees[visited].sum() / 4
    work *= _COST_OF_LENGTHS if network.weighting else 1
    return WORD * max(1, int(_BUDGET / work))
