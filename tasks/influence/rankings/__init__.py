"""Influence rankings: a score for each node, the higher the better.

Each is the converged value, scaled as networkx scales it, with such of the network's direction and
weights as it has a form for.
"""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.gravity import gravity
from spreadlab.tasks.influence.rankings import local, shells, spectral, walks
from spreadlab.tasks.influence.rankings.betweenness import BETWEENNESS
from spreadlab.tasks.influence.rankings.closeness import CLOSENESS
from spreadlab.tasks.influence.rankings.split import Split
from spreadlab.tasks.influence.spreading.rankings import INFLUENCES
from spreadlab.tasks.ties import order, places

__all__ = [
    "LEFT_OUT",
    "RANKINGS",
    "SPLIT",
    "TEN",
    "TWINS",
    "WEIGHTED_UNASKED",
    "Ranking",
    "Split",
    "order",
    "places",
]

Ranking = Callable[..., np.ndarray]


def random(network: Network, rng: np.random.Generator) -> np.ndarray:
    """The baseline: uniform in [0, 1)."""
    return rng.random(network.n_nodes)


def _ignoring_rng(
    centrality: Ranking, network: Network, rng: np.random.Generator, **settings: Any
) -> np.ndarray:
    return centrality(network, **settings)


def _as_ranking(centrality: Ranking) -> Ranking:
    """Takes (network, rng), as one that draws does, and shows the centrality's own settings."""
    ranking: Any = partial(_ignoring_rng, centrality)
    _, *settings = inspect.signature(centrality).parameters.values()
    leading = inspect.signature(random).parameters.values()
    ranking.__signature__ = inspect.Signature([*leading, *settings])
    ranking.__annotations__ = {setting.name: setting.annotation for setting in settings}
    return ranking


_CENTRALITIES: dict[str, Ranking] = {
    "degree": local.degree,
    "closeness": CLOSENESS,
    "betweenness": BETWEENNESS,
    "hits": spectral.hits,
    "pagerank": walks.pagerank,
    "h_index": local.h_index,
    "leaderrank": walks.leaderrank,
    "k_shell": shells.k_shell_in_and_out,
    "clc": local.clc,
    "eigenvector": spectral.eigenvector,
    "local_centrality": local.local_centrality,
    "clusterrank": local.clusterrank,
    "k_shell_distance": shells.k_shell_distance,
}

RANKINGS: dict[str, Ranking] = {
    **{name: _as_ranking(centrality) for name, centrality in _CENTRALITIES.items()},
    "gravity": gravity,
    **INFLUENCES,
    "random": random,
}

# Those that Topîrceanu compares, in the order of the paper's tables.
TEN = tuple(RANKINGS)[:10]

SPLIT = {name: ranking for name, ranking in _CENTRALITIES.items() if isinstance(ranking, Split)}

# On a plain network the first of each pair orders the nodes as the second does.
TWINS = {"hits": "eigenvector", "leaderrank": "degree"}

# What a ranking has no form for, and so leaves out.
LEFT_OUT = dict.fromkeys(["k_shell", "leaderrank"], ("weights",)) | dict.fromkeys(
    ["h_index", "clc", "local_centrality", "clusterrank", "k_shell_distance", "gravity"],
    ("direction", "weights"),
)

# networkx's functions of these names take a link's weight unless told not to.
WEIGHTED_UNASKED = ("pagerank", "hits")
