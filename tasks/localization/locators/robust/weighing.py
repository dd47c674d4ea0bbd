"""Weighs the accounts of a spread by how well each predicts who reported, and in what order.

docs/how-it-works/accounts.md states them.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from spreadlab.tasks.localization.locators.network_map import NetworkMap
from spreadlab.tasks.localization.locators.robust.accounts import (
    Account,
    AccountName,
    Inquiry,
)
from spreadlab.tasks.localization.locators.robust.order import log_sum, normalized
from spreadlab.tasks.localization.locators.robust.readings import LinkReading
from spreadlab.tasks.localization.locators.robust.wild_dates import wild_dates
from spreadlab.tasks.localization.observations import Observations

# The log-odds beforehand that no account is right; they are even if the list is of the busy.
_CHANCE = -3.5
# Whoever gives β knows that it went by steps over links, and the filter has doubts of its own.
_CHANCE_GIVEN_BETA = -6.0
# Fewer times than this cannot outvote one of them, nor tell accounts apart.
ENOUGH_TIMES = 7


class Weighing(NamedTuple):
    """The answer, and how it came about.

    Attributes:
        log_probabilities: of each node being the source, over all the accounts.
        accounts: those that were tried, the likeliest first.
        shares: the probability of each, if one of them is right.
        evidence: of the accounts together.
        lead: that, less the evidence of chance.
        n_times: how many times it rests on; for a snapshot, the number of infected.
        discounted: the observers whose dates were set aside.
    """

    log_probabilities: np.ndarray
    accounts: list[Account]
    shares: np.ndarray
    evidence: float
    lead: float
    n_times: int
    discounted: np.ndarray


def robust(
    network_map: NetworkMap,
    reports: Sequence[Observations],
    *,
    use_beta: bool = True,
    account: AccountName | None = None,
) -> np.ndarray:
    """Log-probabilities (reports, N), on the map as it is read; −∞ where nobody has heard.

    >>> from spreadlab.tasks.graph.network import Network
    >>> path = Network.from_edges(7, np.arange(6), np.arange(1, 7))
    >>> report = Observations.of(np.array([0, 1, 3, 4, 6]), np.array([12, 11, 11, 12, 14]))
    >>> int(robust(NetworkMap(path), [report]).argmax())
    2
    """
    network = network_map.network
    scores = np.full((len(reports), network.n_nodes), -np.inf)
    for row, report in enumerate(reports):
        if len(report.observers):
            weighing = weigh([LinkReading(network)], report, use_beta=use_beta, account=account)
            scores[row] = weighing.log_probabilities
    return scores


def weigh(
    readings: Sequence[LinkReading],
    report: Observations,
    *,
    use_beta: bool = True,
    account: AccountName | None = None,
) -> Weighing:
    """Mix the answers of the accounts, under each of the readings. Somebody must have heard."""
    if not use_beta:
        report = replace(report, beta=None)
    wild = wild_dates(report)
    believed = report.without(wild)
    far_ahead = _leads_by_half(believed, up_to=1)
    weighing = _weigh(Inquiry(readings, believed, contested=far_ahead), account)
    # A first hop often takes long. Elsewhere a slip is the likelier, and long tails can hide one.
    over_links = weighing.accounts[0].name == "hops"
    if far_ahead or (not over_links and _leads_by_half(believed, up_to=0.5)):
        # It is the source, or near it, or a slip; and if a slip, the others fit better without it.
        more = np.append(wild, believed.observers[believed.times.argmin()])
        doubting = _weigh(Inquiry(readings, report.without(more), contested=True), account)
        log_odds = doubting.evidence - weighing.evidence + (-1 if over_links else 1)
        either = np.logaddexp(weighing.log_probabilities, doubting.log_probabilities + log_odds)
        if log_odds > 0:
            weighing, wild = doubting, more
        weighing = weighing._replace(log_probabilities=normalized(either))
    # The source's own date may well be far ahead of the rest.
    return weighing._replace(discounted=np.sort(wild[wild != weighing.log_probabilities.argmax()]))


def _leads_by_half(report: Observations, up_to: float) -> bool:
    """Whether the first leads by over half the span of the rest, `up_to` a quantile of them."""
    first, *rest = np.sort(report.times)
    return (
        len(rest) >= ENOUGH_TIMES and rest[0] - first > (np.quantile(rest, up_to) - rest[0]) / 2 > 0
    )


def _weigh(inquiry: Inquiry, account: AccountName | None) -> Weighing:
    accounts = inquiry.accounts(account)
    odds = np.array([each.log_odds for each in accounts])
    log_shares, by_chance = normalized(odds), inquiry.by_chance
    evidence = float(log_sum(odds) - log_sum([each.log_prior for each in accounts]))
    lead = evidence - by_chance.evidence
    mixed = log_sum([each.verdict.log_probabilities for each in accounts] + log_shares[:, None])
    if lead < 0 or inquiry.of_the_busy:
        prior = _CHANCE if inquiry.report.beta is None else _CHANCE_GIVEN_BETA
        doubt = -lead if inquiry.of_the_busy else prior + np.log(-np.expm1(lead)) - lead
        # However well chance does, the accounts keep enough weight to put the nodes in order.
        mixed = np.logaddexp(mixed, by_chance.log_probabilities + min(doubt, -_CHANCE))
    shares, n_times = np.exp(log_shares), len(inquiry.order.times)
    return Weighing(normalized(mixed), accounts, shares, evidence, lead, n_times, np.empty(0, int))
