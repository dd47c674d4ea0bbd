"""The correlation method (Machura and Paluch, section 2.2.3)."""

from collections.abc import Sequence

import numpy as np

from spreadlab.tasks.localization.locators.batches import score_largest_component
from spreadlab.tasks.localization.locators.moments import Moments, moments
from spreadlab.tasks.localization.locators.network_map import NetworkMap
from spreadlab.tasks.localization.observations import Observations

# No relative tolerance can tie a correlation of 0 with its rounding error.
_AS_GOOD_AS_ZERO = 1e-13


def pearson(network_map: NetworkMap, reports: Sequence[Observations]) -> np.ndarray:
    """ρ(t, dₛ) (equation 9). A suspect is unscored if all times, or all its distances, are equal.

    >>> from spreadlab.tasks.graph.network import Network
    >>> path = Network.from_edges(3, np.array([0, 1]), np.array([1, 2]))
    >>> pearson(NetworkMap(path), [Observations.of(np.array([0, 2]), np.array([5, 7]))]).tolist()
    [[1.0, -inf, -1.0]]
    """
    return score_largest_component(
        network_map, reports, lambda usable: map(_correlation, moments(network_map, usable))
    )


def _correlation(spread: Moments) -> np.ndarray:
    scale = np.sqrt(spread.of_times * spread.of_distances)
    covariance = np.where(np.abs(spread.of_both) > _AS_GOOD_AS_ZERO * scale, spread.of_both, 0)
    return np.divide(covariance, scale, out=np.full_like(scale, -np.inf), where=scale > 0)
