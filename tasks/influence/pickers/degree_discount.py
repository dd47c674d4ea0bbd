"""Degree discount (Chen, Wang and Yang, 2009)."""

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.pickers.greedy import greedy
from spreadlab.tasks.influence.spreading.models import Infection


def degree_discount(
    network: Network, k: int, rng: np.random.Generator, *, infection: Infection = 0.01
) -> np.ndarray:
    """A node of degree d with t spreaders among its neighbours is worth d − 2t − (d − t)tλ.

    With direction, d counts the links out and t the spreaders that link in. A worth never rises
    again, as the formula would let it once it is far below 0. Weights play no part.
    """
    links = network.outgoing
    degrees, beside = links.degrees, np.zeros(network.n_nodes, np.int64)
    worth = degrees.astype(float)

    def take(node: int) -> None:
        neighbors = links.indices[links.indptr[node] : links.indptr[node + 1]]
        beside[neighbors] += 1
        d, t = degrees[neighbors], beside[neighbors]
        worth[neighbors] = np.minimum(worth[neighbors], d - 2 * t - (d - t) * t * infection)

    return greedy(worth, k, rng.permutation(network.n_nodes), take)
