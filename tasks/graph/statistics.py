"""The statistics by which both papers describe their networks, in their Tables 1."""

import numpy as np

from spreadlab.tasks.graph.neighborhoods import clustering, neighbor_pairs
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.search import WORD, search, totals
from spreadlab.tasks.streams import stream

# Searching gets this many steps, a few seconds' worth. A clock would not give repeatable results.
_BUDGET = 6e8
_LARGEST_SAMPLE = 16 * WORD


def describe(network: Network) -> dict[str, int | float]:
    """Sizes, degrees, distances, clustering and components, as plain numbers.

    Distances are over the pairs that a path joins. Where searching from every node would take more
    than a few seconds, `sampled_sources` is above 0: the mean distance is then an estimate from
    that many nodes, and the diameter a lower bound.

    >>> describe(Network.from_edges(4, np.array([0, 1]), np.array([1, 2])))["mean_distance"]
    1.3333333333333333
    """
    mean_distance, diameter, sampled_sources = _distances(network)
    local, pairs = clustering(network), neighbor_pairs(network)
    return {
        "nodes": network.n_nodes,
        "edges": network.n_edges,
        "mean_degree": 2 * network.n_edges / network.n_nodes,
        "max_degree": int(network.degrees.max()),
        "mean_distance": mean_distance,
        "diameter": diameter,
        "mean_clustering": float(local.mean()),
        "global_clustering": float((local * pairs).sum() / max(pairs.sum(), 1)),
        "components": int(network.components.max()) + 1,
        "largest_component": len(network.largest_component),
        "sampled_sources": sampled_sources,
    }


def _distances(network: Network) -> tuple[float, int, int]:
    """The mean, the largest, and the size of the sample that they come from, if they do."""
    linked = np.flatnonzero(network.degrees)
    if len(linked) == 0:
        return 0.0, 0, 0
    shuffled = stream("distance sample").permutation(linked)
    affordable = _affordable_sources(network, shuffled[:WORD])
    exact = affordable >= len(linked)
    sources = linked if exact else shuffled[: min(affordable, _LARGEST_SAMPLE)]
    found = totals(network, sources)
    mean = float(found.distance.sum() / (found.reached.sum() - len(sources)))
    if exact:
        return mean, int(found.farthest.max()), 0
    # The nodes farthest from the sample are the likeliest ends of a longest path.
    outermost = np.argsort(found.farthest, kind="stable")[-WORD:]
    return mean, int(totals(network, outermost).farthest.max()), len(sources)


def _affordable_sources(network: Network, trial: np.ndarray) -> int:
    """How many sources fit in the budget, going by a search from those of the trial."""
    visited = search(network, trial).nodes
    work = network.n_nodes + len(visited) + network.degrees[visited].sum() / 4
    return WORD * max(1, int(_BUDGET / work))
