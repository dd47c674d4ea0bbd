"""The account in which a spread crosses the links of a plain graph, one hop after another.

docs/how-it-works/robust.md derives it.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.localization.locators.robust.clues import (
    Weights,
    fitted_weights,
    mixed,
    screened,
    shortlisted,
    weighted_sum,
)
from spreadlab.tasks.localization.locators.robust.order import normalized
from spreadlab.tasks.localization.locators.robust.screening import Screening, screen
from spreadlab.tasks.localization.locators.robust.shortlist import Shortlist, examine
from spreadlab.tasks.localization.locators.robust.snapshot import snapshot_clues, snapshot_evidence
from spreadlab.tasks.localization.observations import Observations

# The weights are a compromise with rings and spatial networks, and err towards doubt on small
# worlds, which most real networks are. This power on the probabilities splits the difference.
_SHARPER = 1.1


class Explanation(NamedTuple):
    """Each node's log-probability of being the source.

    `evidence` is the log of how much likelier the order of the reports is than by chance.
    """

    log_probabilities: np.ndarray
    evidence: float


def hop_by_hop(network: Network, report: Observations) -> Explanation:
    """For a report in which somebody has heard. Direction and weights are not read.

    >>> path = Network.from_edges(7, np.arange(6), np.arange(1, 7))
    >>> report = Observations.of(np.array([0, 1, 3, 4, 6]), np.array([12, 11, 11, 12, 14]))
    >>> int(hop_by_hop(path, report).log_probabilities.argmax())
    2
    """
    network, weights = network.skeleton, fitted_weights()
    if report.snapshot:
        found = screened(weights["snapshot"], snapshot_clues(network, report), report.unreached)
        return Explanation(found, snapshot_evidence(network, report, int(found.argmax())))
    if_waiting = of_times(weights, network, report)
    if not len(report.unreached):
        return if_waiting
    if_unknown = of_times(weights, network, report.without(report.unreached))
    log_odds = weighted_sum(weights["unknown_blanks"], blank_clues(if_waiting, if_unknown))
    return Explanation(
        mixed(if_waiting.log_probabilities, if_unknown.log_probabilities, log_odds),
        float(np.logaddexp(if_waiting.evidence, if_unknown.evidence) - np.log(2)),
    )


def of_times(weights: Mapping[str, Weights], network: Network, report: Observations) -> Explanation:
    """Blanks have not heard yet. It mixes two answers: if the times are exact, and if noisy."""
    screening = screen(network, report)
    log_prior = screened(weights["screening"], screening.clues, report.unreached)
    shortlist = examine(network, report, screening, log_prior)
    if_exact = shortlisted(weights["shortlist"], shortlist, log_prior)
    if_noisy = screened(weights["noisy_times"], screening.clues, report.unreached)
    clues = noise_clues(screening, shortlist, if_exact, if_noisy)
    log_odds = weighted_sum(weights["noise"], clues)
    return Explanation(
        mixed(normalized(_SHARPER * if_exact), if_noisy, log_odds), shortlist.evidence
    )


def noise_clues(
    screening: Screening, shortlist: Shortlist, if_exact: np.ndarray, if_noisy: np.ndarray
) -> dict[str, float]:
    """The clues to whether times are off, as by an incubation or a bad clock."""
    return {
        "always": 1.0,
        "stepwise": float(screening.clock.stepwise),
        "beta_known": float(screening.clock.beta is not None),
        "discord": screening.discord,
        "evidence": np.arcsinh(shortlist.evidence / 3),
        "unsure_if_exact": np.log(0.01 - if_exact.max()),
        "unsure_if_noisy": np.log(0.01 - if_noisy.max()),
    }


def blank_clues(if_waiting: Explanation, if_unknown: Explanation) -> dict[str, float]:
    """The clues to whether a blank means that nothing is known."""
    return {"always": 1.0, "ahead": np.arcsinh((if_unknown.evidence - if_waiting.evidence) / 3)}
