"""Where to put observers.

Each placement gives `budget` node numbers in the order chosen, so that a smaller budget gets a
prefix of a larger one's. Ties are broken at random.
"""

from collections.abc import Callable

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.localization.placement.covering import coverage
from spreadlab.tasks.localization.placement.medians import k_median
from spreadlab.tasks.ties import order


def random(network: Network, budget: int, rng: np.random.Generator) -> np.ndarray:
    """Uniformly, as Machura and Paluch do."""
    return rng.permutation(network.n_nodes)[:budget]


def by_ranking(scores: np.ndarray, budget: int, rng: np.random.Generator) -> np.ndarray:
    """The nodes with the highest scores."""
    return order(scores, rng.permutation(len(scores)))[:budget]


PLACEMENTS: dict[str, Callable[..., np.ndarray]] = {
    "random": random,
    "coverage": coverage,
    "k_median": k_median,
}
