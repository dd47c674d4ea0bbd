"""The Jordan centre of the infected nodes (Zhu and Ying, 2016)."""

from collections.abc import Sequence

import numpy as np

from spreadlab.tasks.graph import search
from spreadlab.tasks.localization.locators.network_map import NetworkMap
from spreadlab.tasks.localization.observations import Observations


def jordan(network_map: NetworkMap, reports: Sequence[Observations]) -> np.ndarray:
    """Minus the distance to the farthest infected node, by paths that avoid the uninfected.

    Only the nodes that reach the most infected ones are scored.

    >>> from spreadlab.tasks.graph.network import Network
    >>> path = Network.from_edges(4, np.arange(3), np.arange(1, 4))
    >>> now = Observations.of_snapshot(np.array([0, 2, 3]), np.array([True, True, False]))
    >>> jordan(NetworkMap(path), [now]).tolist()
    [[-2.0, -1.0, -2.0, -inf]]
    """
    network = network_map.network.skeleton
    scores = np.full((len(reports), network.n_nodes), -np.inf)
    for row, report in zip(scores, reports, strict=True):
        if len(report.observers):
            nodes = np.delete(np.arange(network.n_nodes), report.unreached)
            found = search.totals(network.subgraph(nodes), nodes.searchsorted(report.observers))
            row[nodes] = np.where(found.reached == found.reached.max(), -found.farthest, -np.inf)
    return scores
