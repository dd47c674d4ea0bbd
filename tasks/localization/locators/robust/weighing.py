"""Weighs the accounts of a spread by how well each predicts who reported, and in what order.

docs/how-it-works/accounts.md states them.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.localization.locators.network_map import NetworkMap
from spreadlab.tasks.localization.locators.robust.accounts import Account, AccountName, Inquiry
from spreadlab.tasks.localization.locators.robust.order import log_sum, normalized
from spreadlab.tasks.localization.locators.robust.readings import LinkReading
from spreadlab.tasks.localization.observations import Observations

# The log-odds beforehand that no account is right.
_CHANCE = -3.0


class Weighing(NamedTuple):
    """The answer, and how it came about.

    Attributes:
        log_probabilities: of each node being the source, over all the accounts.
        accounts: those that were tried, the likeliest first.
        shares: the probability of each, if one of them is right.
        lead: the log of how much likelier they make the reports than chance does.
        discounted: the observers whose dates were set aside.
    """

    log_probabilities: np.ndarray
    accounts: list[Account]
    shares: np.ndarray
    lead: float
    discounted: np.ndarray


def robust(
    network_map: NetworkMap,
    reports: Sequence[Observations],
    *,
    use_beta: bool = True,
    account: AccountName | None = None,
) -> np.ndarray:
    """Log-probabilities (reports, N), on the map as it is read; −∞ where nobody has heard.

    >>> path = Network.from_edges(7, np.arange(6), np.arange(1, 7))
    >>> report = Observations.of(np.array([0, 1, 3, 4, 6]), np.array([12, 11, 11, 12, 14]))
    >>> int(robust(NetworkMap(path), [report]).argmax())
    2
    """
    network: Network = network_map.network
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
    inquiry = Inquiry(readings, report if use_beta else replace(report, beta=None, delay=None))
    accounts = inquiry.accounts(account)
    odds = np.array([each.log_odds for each in accounts])
    log_shares, by_chance = normalized(odds), inquiry.by_chance
    lead = float(
        log_sum(odds) - log_sum([each.log_prior for each in accounts]) - by_chance.evidence
    )
    mixed = log_sum([each.verdict.log_probabilities for each in accounts] + log_shares[:, None])
    if lead < 0:
        # However well chance does, the accounts keep enough weight to put the nodes in order.
        doubt = min(_CHANCE + np.log(-np.expm1(lead)) - lead, -_CHANCE)
        mixed = np.logaddexp(mixed, by_chance.log_probabilities + doubt)
    return Weighing(normalized(mixed), accounts, np.exp(log_shares), lead, np.empty(0, int))
