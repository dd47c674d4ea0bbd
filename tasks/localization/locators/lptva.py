"""LPTVA, the limited Pinto–Thiran–Vetterli algorithm (Machura and Paluch, section 2.2.1)."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from spreadlab.tasks.graph.ordering import close_together
from spreadlab.tasks.localization.locators.batches import score_largest_component
from spreadlab.tasks.localization.locators.likelihood import Likelihood
from spreadlab.tasks.localization.locators.network_map import NetworkMap
from spreadlab.tasks.localization.observations import Observations


def lptva(network_map: NetworkMap, reports: Sequence[Observations]) -> np.ndarray:
    """−(t′ − μₛ)ᵀ Λ⁻¹ (t′ − μₛ) − ln |Λ| (equation 6), on each suspect's tree of shortest paths.

    >>> from spreadlab.tasks.graph.network import Network
    >>> path = Network.from_edges(4, np.array([0, 1, 2]), np.array([1, 2, 3]))
    >>> report = Observations.of(np.array([0, 3]), np.array([2, 4]), beta=0.5)
    >>> lptva(NetworkMap(path), [report]).round(2).tolist()
    [[-4.46, -1.79, -4.46, -12.46]]
    """
    return score_largest_component(network_map, reports, partial(_score_all, network_map))


def _score_all(network_map: NetworkMap, reports: list[Observations]) -> list[np.ndarray]:
    network = network_map.without_detours
    likelihood, suspects = Likelihood(network, reports), network.largest_component
    in_turn = close_together(network, suspects) if network.weighting else suspects
    likelihood.evaluate(in_turn, "LPTVA")
    return [likelihood.scores(report, suspects) for report in range(len(reports))]
