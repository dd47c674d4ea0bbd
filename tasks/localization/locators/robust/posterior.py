"""Each node's probability of being the source. docs/how-it-works/robust.md derives it."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.localization.locators.network_map import NetworkMap
from spreadlab.tasks.localization.locators.robust.screening import Screening, screen
from spreadlab.tasks.localization.locators.robust.shortlist import Shortlist, examine
from spreadlab.tasks.localization.observations import Observations
from spreadlab.tasks.localization.score import lowest_tie

Weights = Mapping[str, float]

# Added to the log-odds of noisy clocks. Trusting noisy clocks loses far more sources than doubting
# good ones does, which a fit by likelihood does not weigh.
_CAUTION = 2.5


def robust(
    network_map: NetworkMap, reports: Sequence[Observations], *, use_beta: bool = True
) -> np.ndarray:
    """Log-probabilities (reports, N); a row of −∞ where nobody has heard.

    >>> path = Network.from_edges(7, np.arange(6), np.arange(1, 7))
    >>> report = Observations.of(np.array([0, 1, 3, 4, 6]), np.array([12, 11, 11, 12, 14]))
    >>> int(robust(NetworkMap(path), [report]).argmax())
    2
    """
    network = network_map.network
    scores = np.full((len(reports), network.n_nodes), -np.inf)
    for row, report in enumerate(reports):
        if len(report.observers):
            told = report if use_beta else replace(report, beta=None)
            scores[row] = _posterior(network, told)[0]
    return scores


def credible_set(log_probabilities: np.ndarray, confidence: float) -> np.ndarray:
    """The fewest nodes whose probabilities add up to `confidence`, likeliest first.

    Nodes that tie with the last one are all included.

    >>> credible_set(np.log([0.1, 0.6, 0.15, 0.15]), 0.7).tolist()
    [1, 2, 3]
    """
    possible = np.flatnonzero(log_probabilities > -np.inf)
    best_first = possible[np.argsort(-log_probabilities[possible], kind="stable")]
    if not len(best_first):
        return best_first
    descending = log_probabilities[best_first]
    last = np.searchsorted(np.cumsum(np.exp(descending))[:-1], lowest_tie(np.array(confidence)))
    return best_first[descending >= lowest_tie(descending[last])]


def _posterior(network: Network, report: Observations) -> tuple[np.ndarray, float]:
    """A mixture of two answers: one if the clocks are good, one if they are noisy."""
    weights = _fitted_weights()
    screening = screen(network, report)
    log_prior = screened(weights["screening"], screening, report)
    shortlist = examine(network, report, screening, log_prior)
    if_good = shortlisted(weights["shortlist"], shortlist, log_prior)
    if_noisy = screened(weights["noisy_clocks"], screening, report)
    log_odds = _weighted_sum(weights["doubt"], doubts(screening, shortlist, if_good, if_noisy))
    return _normalized(np.logaddexp(if_good, if_noisy + log_odds + _CAUTION)), shortlist.evidence


def screened(weights: Weights, screening: Screening, report: Observations) -> np.ndarray:
    """Log-probabilities from the first look. An observer that has not heard is not the source."""
    scores = _weighted_sum(weights, screening.clues)
    scores[report.unreached] = -np.inf
    return _normalized(scores)


def shortlisted(weights: Weights, shortlist: Shortlist, log_prior: np.ndarray) -> np.ndarray:
    """Log-probabilities after the close look."""
    scores = log_prior.copy()
    scores[shortlist.suspects] += _weighted_sum(weights, shortlist.clues)
    return _normalized(scores)


def doubts(
    screening: Screening, shortlist: Shortlist, if_good: np.ndarray, if_noisy: np.ndarray
) -> dict[str, float]:
    """The clues to whether the clocks are noisy."""
    return {
        "always": 1.0,
        "stepwise": float(screening.clock.stepwise),
        "discord": screening.discord,
        "explained": shortlist.explained,
        "unsure_if_good": np.log(0.01 - if_good.max()),
        "unsure_if_noisy": np.log(0.01 - if_noisy.max()),
    }


@cache
def _fitted_weights() -> dict[str, Weights]:
    return tomllib.loads(files(__package__).joinpath("weights.toml").read_text("utf-8"))


def _weighted_sum(weights: Weights, clues: Mapping[str, Any]) -> Any:
    return sum(weight * clues[name] for name, weight in weights.items())


def _normalized(scores: np.ndarray) -> np.ndarray:
    scores = scores - scores.max()
    return scores - np.log(np.exp(scores).sum())
