"""Influence rankings: a score for each node, the higher the better.

Each is the converged value, scaled as networkx scales it, with such of the network's direction and
weights as it has a form for.
"""

from collections.abc import Callable

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.gravity import gravity
from spreadlab.tasks.influence.rankings import local, shells, spectral, walks
from spreadlab.tasks.influence.rankings.betweenness import BETWEENNESS
from spreadlab.tasks.influence.rankings.closeness import CLOSENESS
from spreadlab.tasks.influence.rankings.split import Split
from spreadlab.tasks.influence.spreading.rankings import INFLUENCES


def random(network: Network, rng: np.random.Generator) -> np.ndarray:
    """The baseline: uniform in [0, 1)."""
    return rng.random(network.n_nodes)


# Each takes the `network`, and an `rng` if it draws.
RANKINGS: dict[str, Callable[..., np.ndarray]] = {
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
    "gravity": gravity,
    **INFLUENCES,
    "random": random,
}

# Those that Topîrceanu compares, in the order of the paper's tables.
TEN = tuple(RANKINGS)[:10]

SPLIT = {name: ranking for name, ranking in RANKINGS.items() if isinstance(ranking, Split)}

# On a plain network the first of each pair orders the nodes as the second does.
TWINS = {"hits": "eigenvector", "leaderrank": "degree"}

# What a ranking has no form for, and so leaves out.
LEFT_OUT = dict.fromkeys(["k_shell", "leaderrank"], ("weights",)) | dict.fromkeys(
    ["h_index", "clc", "local_centrality", "clusterrank", "k_shell_distance", "gravity"],
    ("direction", "weights"),
)

# networkx's functions of these names take a link's weight unless told not to.
WEIGHTED_UNASKED = ("pagerank", "hits")
