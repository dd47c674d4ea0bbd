"""Rankings by where a random walk spends its time. Equation numbers are Topîrceanu's."""

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.rankings.linear import solve

DAMPING = 0.85


def pagerank(network: Network) -> np.ndarray:
    """Equation 10, summing to 1. From an isolated node the walk jumps anywhere.

    Up to a factor, the equation is x = 1 + d A K⁻¹x for the degrees K. In y = d K⁻¹x it is
    symmetric, (K / d − A) y = 1, and needs a quarter of the steps that iterating it would.
    """
    diagonal = np.maximum(network.degrees, 1) / DAMPING
    x = diagonal * solve(network, diagonal, np.ones(network.n_nodes), 1e-15, "pagerank")
    return x / x.sum()


def leaderrank(network: Network) -> np.ndarray:
    """Equations 12 and 13, summing to N.

    A walk on an undirected graph settles in proportion to degree: k + 1 for a node with its link
    to the ground node, and N for the ground node, which then hands each node an equal share.
    """
    shares = network.degrees + 2
    return network.n_nodes * shares / shares.sum()
