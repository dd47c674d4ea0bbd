"""The account in which a spread crosses the links of a plain graph, one hop after another."""

from typing import NamedTuple

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.localization.locators.robust.posterior import _posterior
from spreadlab.tasks.localization.observations import Observations


class Explanation(NamedTuple):
    """Each node's log-probability of being the source, and the observers that were not believed.

    `evidence` is the log of how much likelier the order of the reports is than by chance.
    """

    log_probabilities: np.ndarray
    discounted: np.ndarray
    evidence: float


def hop_by_hop(network: Network, report: Observations) -> Explanation:
    """For a report in which somebody has heard."""
    log_probabilities, evidence = _posterior(network, report)
    return Explanation(log_probabilities, np.empty(0, np.int32), evidence)
