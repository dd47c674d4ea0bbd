"""TRBS, time-reversal backward spreading: from the source, all observers agree on the start."""

from collections.abc import Sequence

import numpy as np

from spreadlab.tasks.localization.locators.batches import delay_of, score_largest_component
from spreadlab.tasks.localization.locators.moments import Moments, moments
from spreadlab.tasks.localization.locators.network_map import NetworkMap
from spreadlab.tasks.localization.observations import Observations

# A difference this far below its terms is their rounding error, and would split a tie at 0.
_AS_GOOD_AS_ZERO = 1e-14


def trbs(network_map: NetworkMap, reports: Sequence[Observations]) -> np.ndarray:
    """−Var(t − μ dₛ), over the observers.

    >>> from spreadlab.tasks.graph.network import Network
    >>> path = Network.from_edges(3, np.array([0, 1]), np.array([1, 2]))
    >>> report = Observations.of(np.array([0, 2]), np.array([5, 9]), beta=0.5)
    >>> trbs(NetworkMap(path), [report]).tolist()
    [[0.0, -4.0, -16.0]]
    """
    return score_largest_component(
        network_map, reports, lambda usable: map(_agreement, moments(network_map, usable), usable)
    )


def _agreement(spread: Moments, report: Observations) -> np.ndarray:
    mean = delay_of(report).mean
    apart = spread.of_times + mean**2 * spread.of_distances
    variance = apart - 2 * mean * spread.of_both
    return np.where(variance > _AS_GOOD_AS_ZERO * apart, -variance, 0) / len(report.observers) ** 2
