"""A close look at the likeliest suspects, under the errors of the map that fit best."""

import math
from typing import NamedTuple

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.jit.lanes import WIDTH
from spreadlab.tasks.localization.locators.robust.hops.filtering import Hypothesis, rates_of
from spreadlab.tasks.localization.locators.robust.hops.likelihood import HearingOrder
from spreadlab.tasks.localization.locators.robust.hops.likely_links import LikelyLinks
from spreadlab.tasks.localization.locators.robust.hops.screening import Screening
from spreadlab.tasks.localization.locators.robust.hops.updates import (
    BETA,
    FALSE_ALIKE,
    FALSE_BY_DEGREE,
)
from spreadlab.tasks.localization.locators.robust.order import log_sum
from spreadlab.tasks.localization.observations import Observations

# (q, h, by degree). The first four stand for all while β is sought.
_MAP_ERRORS = [
    *[(0.99, 0.01, False), (0.6, 0.01, False), (0.99, 0.5, False), (0.57, 0.43, True)],
    *[(0.8, 0.01, False), (0.4, 0.01, False), (0.25, 0.01, False), (0.5, 0.25, False)],
    *[(0.99, 0.2, False), (0.99, 1.0, False), (0.99, 1.8, False), (0.88, 0.12, True)],
    *[(0.75, 0.25, True), (0.4, 0.6, True), (0.7, 0.8, True), (0.4, 1.3, True)],
]
_BETAS = (0.25, 0.5, 0.75, 0.95)
_HYPOTHESES_KEPT = 3
# A filter runs ahead of the typical spread from one node, so β and h are cut to these shares.
_SLOWER, _FEWER_HIDDEN = 0.88, 0.6

# The list ends once it holds this much of the prior, or has this many suspects.
_COVERED, _MOST_SUSPECTS = 0.98, 53
# Suspects times links. A larger network gets a shorter list, down to `WIDTH`.
_MOST_WORK = 20_000_000
# Differences below these come of rounding, or of the order of observers in like positions.
_SAME_PRIOR, _SAME_LIKELIHOOD = 1e-6, 1e-3


class Shortlist(NamedTuple):
    """What the filter found.

    Attributes:
        suspects: the nodes that it looked at.
        clues: each one's value at each of them.
        evidence: the log Bayes factor against chance.
        closure: τ of `LikelyLinks`.
        relays: for each arc, the chance that a spread from its tail leaves by it alone.
    """

    suspects: np.ndarray
    clues: dict[str, np.ndarray | float]
    evidence: float
    closure: float
    relays: np.ndarray


def examine(
    network: Network, report: Observations, screening: Screening, log_prior: np.ndarray
) -> Shortlist:
    """Filter from a blend of all nodes to choose the hypotheses, then from each suspect."""
    likelihood = HearingOrder(network, report, screening.clock)
    hypotheses, of_blend = _best_hypotheses(likelihood, np.exp(log_prior), screening.clock.beta)
    slowed = [
        each._replace(beta=each.beta * _SLOWER, hidden=each.hidden * _FEWER_HIDDEN)
        for each in hypotheses
    ]
    rates, suspects = rates_of(slowed, likelihood.links), _likeliest(log_prior, network.n_edges)
    found = _merged(likelihood.of_suspects(rates, suspects))

    best = found.max() if len(suspects) else of_blend
    # The filter takes neighbours as independent and so overstates large differences: damp them.
    behind_best, ahead_of_blend = np.log1p((best - found) / 2), np.arcsinh((found - of_blend) / 4)
    first_look, beta_known = log_prior[suspects] - log_prior.max(), screening.clock.beta is not None
    clues: dict[str, np.ndarray | float] = {
        "listed": 1.0,
        "explained": np.arcsinh((best - likelihood.by_chance) / 3),
        "observers": np.log(len(report.observers) / 100),
        "unevenness": screening.unevenness,
        "behind_best": behind_best,
        "behind_best_x_stepwise": behind_best * screening.clock.stepwise,
        "behind_best_x_correlation": behind_best * screening.correlation,
        "behind_best_x_assortativity": behind_best * screening.assortativity,
        "ahead_of_blend": ahead_of_blend,
        "ahead_of_blend_x_beta_known": ahead_of_blend * beta_known,
        "first_look": first_look,
        "first_look_x_beta_known": first_look * beta_known,
        "behind_best_fit": screening.clues["behind_best_fit"][suspects],
        "hops_to_first": screening.clues["hops_to_first"][suspects],
    }
    total = log_sum(found) - np.log(network.n_nodes) if len(suspects) else of_blend
    relays = _relays(network, likelihood.links, rates[:, 0])
    relays[screening.clues["heard_later"][network.outgoing.owners] > 0] = 0
    return Shortlist(
        suspects, clues, float(total - likelihood.by_chance), likelihood.links.closure, relays
    )


def _best_hypotheses(
    likelihood: HearingOrder, prior: np.ndarray, beta: float | None
) -> tuple[list[Hypothesis], float]:
    """And the best one's log-likelihood."""

    def best_first(hypotheses: list[Hypothesis]) -> tuple[list[Hypothesis], float]:
        found = likelihood.of_blend(rates_of(hypotheses, likelihood.links), prior)
        # Each pays its shares of false and of hidden links, so few reports leave the map trusted.
        errors = np.array([1 - each.real + each.hidden / (1 + each.hidden) for each in hypotheses])
        order = np.argsort(_merged(errors - found), kind="stable")
        return [hypotheses[i] for i in order[:_HYPOTHESES_KEPT]], found.max()

    if beta is None:
        rough = [Hypothesis(beta, *errors) for beta in _BETAS for errors in _MAP_ERRORS[:4]]
        beta = best_first(rough)[0][0].beta
    return best_first([Hypothesis(beta, *errors) for errors in _MAP_ERRORS])


def _likeliest(log_prior: np.ndarray, n_links: int) -> np.ndarray:
    """Nodes that tie for the last place are all left out, so the list may be empty."""
    most = np.clip(_MOST_WORK // (n_links + 1), WIDTH, _MOST_SUSPECTS)
    descending = np.append(np.sort(log_prior)[: -most - 2 : -1], np.full(most, -np.inf))
    needed = np.exp(descending).cumsum().searchsorted(_COVERED) + 1
    # Lanes that would be idle take more suspects.
    count = min(math.ceil(needed * _HYPOTHESES_KEPT / WIDTH) * WIDTH // _HYPOTHESES_KEPT, most)
    return np.flatnonzero(log_prior > descending[count] + _SAME_PRIOR)


def _relays(network: Network, links: LikelyLinks, rates: np.ndarray) -> np.ndarray:
    """Of all first hops from the tail, the share that take this link while no other transmits."""
    alike, by_degree = links.oddity
    passing = rates[BETA] / (1 + rates[FALSE_ALIKE] * alike + rates[FALSE_BY_DEGREE] * by_degree)
    tails = network.outgoing.owners
    all_fail, in_all = np.exp(np.bincount(tails, np.log1p(-passing))), np.bincount(tails, passing)
    return passing / in_all[tails] * all_fail[tails] / (1 - passing)


def _merged(log_likelihoods: np.ndarray) -> np.ndarray:
    """Values that are nearly the same all become the lowest of them."""
    ascending = np.sort(log_likelihoods)
    lowest = ascending[np.diff(ascending, prepend=-np.inf) > _SAME_LIKELIHOOD]
    return lowest[lowest.searchsorted(log_likelihoods, side="right") - 1]
