"""The plainest guess: whoever heard first."""

from collections.abc import Sequence

import numpy as np

from spreadlab.tasks.localization.locators.network_map import NetworkMap
from spreadlab.tasks.localization.observations import Observations


def earliest(network_map: NetworkMap, reports: Sequence[Observations]) -> np.ndarray:
    """Minus each observer's time since the first report. All other nodes are unscored.

    >>> from spreadlab.tasks.graph.network import Network
    >>> path = Network.from_edges(3, np.array([0, 1]), np.array([1, 2]))
    >>> earliest(NetworkMap(path), [Observations.of(np.array([0, 2]), np.array([7, 5]))]).tolist()
    [[-2.0, -inf, 0.0]]
    """
    scores = np.full((len(reports), network_map.network.n_nodes), -np.inf)
    for row, report in zip(scores, reports, strict=True):
        row[report.observers] = 0 - report.times
    return scores
