"""Pickers: methods that are told k, and return so many distinct nodes, the first pick first.

Unlike a ranking, a picker weighs each node beside those that it already has.
"""

from collections.abc import Callable

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.competition.walk_cover import walk_cover
from spreadlab.tasks.influence.pickers import best_set, degree_discount, voterank

Picker = Callable[[Network, int, np.random.Generator], np.ndarray]

PICKERS: dict[str, Picker] = {
    "voterank": voterank.voterank,
    "degree_discount": degree_discount.degree_discount,
    "best_set": best_set.best_set,
    "walk_cover": walk_cover,
}
