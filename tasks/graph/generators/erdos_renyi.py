"""Graphs in which every pair is as likely to be linked as any other."""

from functools import partial
from typing import Annotated

import numpy as np
from annotated_types import Ge, Gt, Le

from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.pairs import MOST_LINKS, check_size, pair_count, pair_ends, sample

# A graph with λ isolated nodes on average is connected about once in e^λ draws.
_MOST_ISOLATED = 2
_MOST_DRAWS = 200

_RAND_LINKS_PER_NODE = 25_061 / 5000


def er(
    rng: np.random.Generator,
    *,
    N: Annotated[int, Ge(2), Le(MOST_LINKS)] = 1000,
    k: Annotated[float, Gt(0)] = 8,
) -> Network:
    """G(N, p) of mean degree k, redrawn until it is connected wherever that is within reach."""
    if k > N - 1:
        raise InputError(f"er: {N} nodes cannot have mean degree k = {k:g}; lower k or raise N")
    check_size(N * k / 2, "er", N)
    p = k / (N - 1)
    within_reach = N * (1 - p) ** (N - 1) <= _MOST_ISOLATED
    mean_degrees = partial(np.full, N, float(k))
    for _ in range(_MOST_DRAWS):
        network = Network.from_edges(N, *binomial_links(rng, N, p), mean_degrees=mean_degrees)
        if not within_reach or not network.components.any():
            break
    return network


def rand(rng: np.random.Generator, *, N: Annotated[int, Ge(12), Le(MOST_LINKS)] = 5000) -> Network:
    """G(N, E), with 25,061 links for every 5,000 nodes."""
    links = round(N * _RAND_LINKS_PER_NODE)
    check_size(links, "rand")
    return Network.from_edges(N, *_uniform_links(rng, N, links))


def binomial_links(
    rng: np.random.Generator, n_nodes: int, p: float
) -> tuple[np.ndarray, np.ndarray]:
    """The two ends of each link, when every pair is linked with probability p."""
    return _uniform_links(rng, n_nodes, rng.binomial(pair_count(n_nodes), p))


def _uniform_links(
    rng: np.random.Generator, n_nodes: int, links: int
) -> tuple[np.ndarray, np.ndarray]:
    return pair_ends(n_nodes, sample(rng, pair_count(n_nodes), links))
