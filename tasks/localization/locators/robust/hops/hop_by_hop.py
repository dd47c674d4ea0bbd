"""The account in which a spread crosses the links of a plain graph, one hop after another.

docs/how-it-works/robust.md derives it.
"""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.localization.locators.robust.hops.screening import Screening, screen
from spreadlab.tasks.localization.locators.robust.hops.shortlist import Shortlist, examine
from spreadlab.tasks.localization.locators.robust.hops.snapshot import (
    snapshot_clues,
    snapshot_evidence,
)
from spreadlab.tasks.localization.locators.robust.order import Verdict, log_mean, normalized
from spreadlab.tasks.localization.observations import Observations

Weights = Mapping[str, float]

_FEW_TRIANGLES = 0.1


def hop_by_hop(network: Network, report: Observations) -> Verdict:
    """For a report in which somebody has heard. Direction and weights are not read.

    >>> path = Network.from_edges(7, np.arange(6), np.arange(1, 7))
    >>> report = Observations.of(np.array([0, 1, 3, 4, 6]), np.array([12, 11, 11, 12, 14]))
    >>> int(hop_by_hop(path, report).log_probabilities.argmax())
    2
    """
    network, weights = network.skeleton, fitted_weights()
    if report.snapshot:
        found = screened(weights["snapshot"], snapshot_clues(network, report), report.unreached)
        return Verdict(found, snapshot_evidence(network, report, int(found.argmax())))
    if_waiting = of_times(weights, network, report)
    if not len(report.unreached):
        return if_waiting
    if_unknown = of_times(weights, network, report.without(report.unreached))
    log_odds = weighted_sum(weights["unknown_blanks"], blank_clues(if_waiting, if_unknown))
    return Verdict(
        mixed(if_waiting.log_probabilities, if_unknown.log_probabilities, log_odds),
        float(log_mean([if_waiting.evidence, if_unknown.evidence])),
    )


def of_times(weights: Mapping[str, Weights], network: Network, report: Observations) -> Verdict:
    """Blanks have not heard yet. It mixes two answers: if the times are exact, and if noisy."""
    screening = screen(network, report)
    log_prior = screened(weights["screening"], screening.clues, report.unreached)
    shortlist = examine(network, report, screening, log_prior)
    if_exact = shortlisted(weights["shortlist"], network, shortlist, log_prior)
    if_noisy = screened(weights["noisy_times"], screening.clues, report.unreached)
    log_odds = weighted_sum(weights["noise"], noise_clues(screening, shortlist))
    found = mixed(if_exact, if_noisy, log_odds)
    found[found.argmax()] += weighted_sum(
        weights["sureness"], sureness_clues(screening, shortlist, found)
    )
    return Verdict(normalized(found), shortlist.evidence)


def screened(
    weights: Weights, clues: Mapping[str, np.ndarray], ruled_out: np.ndarray
) -> np.ndarray:
    """Log-probabilities from a first look at every node."""
    scores = weighted_sum(weights, clues)
    scores[ruled_out] = -np.inf
    return normalized(scores)


def shortlisted(
    weights: Weights, network: Network, shortlist: Shortlist, log_prior: np.ndarray
) -> np.ndarray:
    """Log-probabilities after the close look.

    A spread that leaves its source by one link looks as if it began at the other end. The filter
    sends a little down every link, and misses that. So each node also gains from its neighbours.
    """
    scores = log_prior.copy()
    scores[shortlist.suspects] += weighted_sum(weights, shortlist.clues | {"relayed": 0})
    own = normalized(scores)
    gains = shortlist.relays * np.exp(own)[network.indices]
    with np.errstate(divide="ignore"):
        relayed = np.log(np.bincount(network.outgoing.owners, gains, network.n_nodes))
    return mixed(own, relayed, weights["relayed"])


def noise_clues(screening: Screening, shortlist: Shortlist) -> dict[str, float]:
    """The clues to whether times are off, as by an incubation or a bad clock."""
    return {
        "always": 1.0,
        "stepwise": float(screening.clock.stepwise),
        "beta_known": float(screening.clock.beta is not None),
        "discord": screening.discord,
        "evidence": np.arcsinh(shortlist.evidence / 3),
    }


def sureness_clues(
    screening: Screening, shortlist: Shortlist, log_probabilities: np.ndarray
) -> dict[str, float]:
    """The clues to whether the best suspect is right more often than it claims, or less.

    All grow with its lead over the second, so that ties stay ties.
    """
    second, best = np.exp(np.partition(np.append(log_probabilities, -np.inf), -2)[-2:])
    # The filter takes neighbours as independent, which they nearly are with no triangles.
    is_treelike = shortlist.closure < _FEW_TRIANGLES
    clues = {
        "always": 1.0,
        "claimed": best,
        "unlisted": 1 - np.exp(log_probabilities[shortlist.suspects]).sum(),
        "assortativity": screening.assortativity,
        "treelike": is_treelike,
        "claimed_x_treelike": best * is_treelike,
        "claimed_x_discord": best * screening.discord,
    }
    lead = np.log1p(max(-np.log(second / best + 1e-3), 0))
    return {name: lead * value for name, value in clues.items()}


def blank_clues(if_waiting: Verdict, if_unknown: Verdict) -> dict[str, float]:
    """The clues to whether a blank means that nothing is known."""
    return {"always": 1.0, "ahead": np.arcsinh((if_unknown.evidence - if_waiting.evidence) / 3)}


def mixed(first: np.ndarray, second: np.ndarray, log_odds_of_second: float) -> np.ndarray:
    return normalized(np.logaddexp(first, second + log_odds_of_second))


def weighted_sum(weights: Weights, clues: Mapping[str, Any]) -> Any:
    return sum(weight * clues[name] for name, weight in weights.items())


@cache
def fitted_weights() -> dict[str, Weights]:
    return tomllib.loads(files(__package__).joinpath("weights.toml").read_text("utf-8"))
