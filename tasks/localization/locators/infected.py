"""What the methods that ignore times do with a batch of reports. Whoever has heard is infected."""

from collections.abc import Callable, Sequence

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.localization.locators.network_map import NetworkMap
from spreadlab.tasks.localization.observations import Observations


def score_infected_subgraph(
    network_map: NetworkMap,
    reports: Sequence[Observations],
    score: Callable[[Network, np.ndarray], np.ndarray],
) -> np.ndarray:
    """(reports, N) scores, −∞ outside the largest connected group of infected nodes.

    `score` gets that group as a network, and its nodes' degrees in the whole one.
    """
    network = network_map.network.skeleton
    scores = np.full((len(reports), network.n_nodes), -np.inf)
    for row, report in zip(scores, reports, strict=True):
        if len(report.observers):
            nodes = report.observers[network.subgraph(report.observers).largest_component]
            row[nodes] = score(network.subgraph(nodes), network.degrees[nodes])
    return scores
