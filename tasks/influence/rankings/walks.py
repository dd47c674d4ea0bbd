"""Rankings by where a random walk spends its time. Equation numbers are Topîrceanu's."""

import math
from typing import Annotated

import numpy as np
from annotated_types import Gt, Le

from spreadlab.tasks.graph.neighborhoods import times
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.rankings.linear import solve
from spreadlab.tasks.progress import steps

_SETTLED = 1e-14


def pagerank(
    network: Network, *, damping: Annotated[float, Gt(0), Le(0.9999)] = 0.85
) -> np.ndarray:
    """Equation 10, summing to 1. The walk picks links by strength, and without one jumps anywhere.

    Up to a factor, the equation is x = 1 + d A K⁻¹x for the degrees K. In y = d K⁻¹x it is
    symmetric on a plain network, (K / d − A) y = 1, and needs a quarter of the steps of iterating.
    """
    if not network.is_plain:
        leaving = network.outgoing.total_strengths
        return _steady_state(network, np.where(leaving, leaving, 1) / damping, "pagerank")
    diagonal = np.maximum(network.degrees, 1) / damping
    x = diagonal * solve(network, diagonal, np.ones(network.n_nodes), 1e-15, "pagerank")
    return x / x.sum()


def leaderrank(network: Network) -> np.ndarray:
    """Equations 12 and 13, summing to N.

    A walk on an undirected graph settles in proportion to degree: k + 1 for a node with its link
    to the ground node, and N for the ground node, which then hands each node an equal share.
    """
    shares = network.degrees + 2.0
    if network.directed:
        network = network.read_as(weights="ignore")
        choices = network.outgoing.degrees + 1.0
        x = _steady_state(network, choices, "leaderrank")
        shares = x + np.mean(x / choices)
    return network.n_nodes * shares / shares.sum()


def _steady_state(network: Network, divisors: np.ndarray, what: str) -> np.ndarray:
    """Of a walk that takes a link with chance strength / its tail's divisor, and else jumps."""
    x = np.full(network.n_nodes, 1 / network.n_nodes)
    # Each step keeps at most this share of the error.
    kept = max(0.5, (network.outgoing.total_strengths / divisors).max())
    for _ in steps(range(math.ceil(math.log(_SETTLED * (1 - kept) * x[0], kept))), what):
        before, x = x, times(network.incoming, x / divisors)
        x += (1 - x.sum()) / len(x)
        if (np.abs(x - before) <= _SETTLED * x).all():
            break
    return x
