"""Rankings by where a random walk spends its time. Equation numbers are Topîrceanu's."""

import math
from typing import Annotated

import numpy as np
from annotated_types import Gt, Le

from spreadlab.tasks.graph.neighborhoods import neighbor_sum, weighted_sum
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.rankings.linear import dot, solve
from spreadlab.tasks.jit.compiled import kernel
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
    x, (indptr, indices, strengths, _) = np.ones(network.n_nodes), network.incoming
    staying, chances = network.outgoing.total_strengths / divisors, 1 / divisors
    # Each sweep keeps at most this share of the error.
    kept = max(0.5, staying.max())
    for _ in steps(range(math.ceil(math.log(_SETTLED * (1 - kept) / len(x), kept))), what):
        jump = dot(x, 1 - staying) / len(x)
        if _sweep(indptr, indices, strengths, chances, jump, x):
            break
    return x / x.sum()


@kernel
def _sweep(
    indptr: np.ndarray,
    indices: np.ndarray,
    strengths: np.ndarray | None,
    chances: np.ndarray,
    jump: float,
    x: np.ndarray,
) -> bool:
    """Renew x in place (Gauss–Seidel), which halves the steps. Returns whether it has settled."""
    shares, is_settled = x * chances, True
    for node in range(len(x)):
        if strengths is None:
            new = jump + neighbor_sum(indptr, indices, shares, node)
        else:
            new = jump + weighted_sum(indptr, indices, strengths, shares, node)
        is_settled &= abs(new - x[node]) <= _SETTLED * new
        x[node], shares[node] = new, new * chances[node]
    return is_settled
