"""Influence rankings: a score for each node, the higher the better.

Each is the converged value on the simple undirected graph, scaled as networkx scales it.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.rankings import local, shells, spectral, walks
from spreadlab.tasks.influence.rankings.betweenness import BETWEENNESS
from spreadlab.tasks.influence.rankings.closeness import CLOSENESS
from spreadlab.tasks.influence.rankings.split import Split
from spreadlab.tasks.ties import order, places

__all__ = ["RANKINGS", "SPLIT", "TEN", "TWINS", "Ranking", "Split", "order", "places"]

Ranking = Callable[[Network, np.random.Generator], np.ndarray]


def random(network: Network, rng: np.random.Generator) -> np.ndarray:
    """The baseline: uniform in [0, 1)."""
    return rng.random(network.n_nodes)


def _ignoring_rng(
    centrality: Callable[[Network], np.ndarray], network: Network, rng: np.random.Generator
) -> np.ndarray:
    return centrality(network)


_CENTRALITIES: dict[str, Callable[[Network], np.ndarray]] = {
    "degree": local.degree,
    "closeness": CLOSENESS,
    "betweenness": BETWEENNESS,
    "hits": spectral.hits,
    "pagerank": walks.pagerank,
    "h_index": local.h_index,
    "leaderrank": walks.leaderrank,
    "k_shell": shells.k_shell,
    "clc": local.clc,
    "eigenvector": spectral.eigenvector,
    "local_centrality": local.local_centrality,
    "clusterrank": local.clusterrank,
    "k_shell_distance": shells.k_shell_distance,
}

RANKINGS: dict[str, Ranking] = {
    **{name: partial(_ignoring_rng, centrality) for name, centrality in _CENTRALITIES.items()},
    "random": random,
}

# Those that Topîrceanu compares, in the order of the paper's tables.
TEN = tuple(RANKINGS)[:10]

SPLIT = {name: ranking for name, ranking in _CENTRALITIES.items() if isinstance(ranking, Split)}

# On an undirected graph the first of each pair orders the nodes as the second does.
TWINS = {"hits": "eigenvector", "leaderrank": "degree"}
