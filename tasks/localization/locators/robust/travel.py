"""The account in which nodes are populations, and travellers carry an outbreak between them.

Real dates of first cases say more by their order than by their values. The next report is an export
from the source, or one from a place that has reported, or just comes from a busy place.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from spreadlab.tasks.graph.links import Links
from spreadlab.tasks.localization.locators.effective_distance import walk_closeness
from spreadlab.tasks.localization.locators.robust.order import (
    STRAY,
    Order,
    Verdict,
    log_lift,
    log_mean,
    log_sum,
    normalized,
)
from spreadlab.tasks.localization.locators.robust.readings import LinkReading, totals


class Constants(NamedTuple):
    """What was fitted or chosen; docs/how-it-works/accounts.md says how.

    Attributes:
        first_share: the chance that the first report is an export from the source.
        half_lives: the number of reports after which that chance has halved is one of these.
        listed_source: the factor on the odds of a node that has a row of its own.
        head_start: the power of 1 + its head start that multiplies the odds of the first to report.
    """

    first_share: float = 0.95
    half_lives: tuple[float, ...] = (1.5, 20)
    listed_source: float = 0.25
    head_start: float = 2


CONSTANTS = Constants()

# The chance that a source with a date is the first to report, and that a source reports nothing.
_REPORTS_FIRST, _STAYS_SILENT = 0.7, 0.03
# A hazard is the exports to one of these powers, since the map's flows are rough,
_POWERS = (0.7, 1.0)
# over the traffic to one of these, since a busy place may be slower to report than its imports say.
_DAMPINGS = (0, 0.3, 0.7)
# A map errs alike for many reports, so past this many they count as their square root.
_TRUSTED_WITH_WEIGHTS, _TRUSTED_WITHOUT = 100, 15
# Among populations, log-weights at a node correlate, and log-traffic deviates, by more than this.
_TOGETHER, _UNEVEN = 0.1, 0.7
# Tables of nodes × observers stay within this size, by leaving out later observers.
_MOST_ENTRIES, _MOST_OBSERVERS, _FEWEST_OBSERVERS = 2**22, 512, 16


def travel(reading: LinkReading, order: Order, constants: Constants = CONSTANTS) -> Verdict:
    """Beforehand, a node is the source in proportion to its traffic.

    Weights are read as the numbers of travellers; without any, every link carries as many.
    """
    traffic = totals(reading.backward)
    traffic = traffic / (traffic.mean() or 1) + 1e-4
    room = np.clip(_MOST_ENTRIES // len(traffic), _FEWEST_OBSERVERS, _MOST_OBSERVERS)
    seen = order.thinned(int(room))
    exports = walk_closeness(reading.onward, seen.nodes)
    exports[seen.nodes, np.arange(len(seen.nodes))] = 0
    exports += 1e-100

    of_seen = traffic[seen.nodes]
    fits: list[np.ndarray] = []
    for power, damping in product(_POWERS, _DAMPINGS):
        hazards, sizes = exports**power / of_seen**damping, of_seen ** (power - damping)
        for wait in seen.meanings_of_blank:
            fits += _log_lifts(hazards, sizes, of_seen, seen, wait, constants)
    fit, log_prior = log_mean(fits), normalized(np.log(traffic))
    # Other accounts are scored on all the observers, so those left out count like those seen.
    evidence = float(log_sum(fit + log_prior)) * len(order.nodes) / len(seen.nodes)
    fit[order.nodes] += np.log(constants.listed_source)
    fit[order.nodes[0]] += constants.head_start * np.log1p(_head_start(order.times))
    trusted = _TRUSTED_WITH_WEIGHTS if reading.network.weighting else _TRUSTED_WITHOUT
    trust = min(np.sqrt(trusted / len(order.times)), 1)
    return Verdict(normalized(trust * fit + log_prior), evidence)


def joins_populations(links: Links) -> bool:
    """Whether nodes differ widely in traffic, and a node's links tend to be heavy together."""
    assert links.strengths is not None
    if len(links.strengths) < 2:
        return False
    logs, owners = np.log(links.strengths), links.owners
    logs = logs - logs.mean()
    n_others = np.maximum(links.degrees[owners] - 1, 1)
    of_others = (np.bincount(owners, logs)[owners] - logs) / n_others
    together = (logs * of_others).mean() > _TOGETHER * logs.std() * of_others.std()
    return bool(together and np.log(totals(links)[links.degrees > 0]).std() > _UNEVEN)


def _head_start(times: np.ndarray) -> float:
    """The first report's lead, over the time that five more take after the second; at most 3."""
    lead, pace = np.diff(times[np.minimum([0, 1, 6], len(times) - 1)])
    return min(lead / pace, 3) if pace else 0.0


def _log_lifts(
    exports: np.ndarray,
    sizes: np.ndarray,
    traffic: np.ndarray,
    order: Order,
    blanks_wait: bool,
    constants: Constants,
) -> Iterator[np.ndarray]:
    """For each half-life, of each node as the source, given its `exports` to each observer."""
    n_heard, first = len(order.times), order.tie_start == 0
    places = np.arange(n_heard)
    by_size = order.lifts(sizes, blanks_wait)
    # Row k has the exports of all who heard before the k-th.
    secondary = np.cumsum(exports[order.heard] * np.sqrt(traffic[:n_heard, None]), axis=0)
    passed_on = order.lifts(secondary[order.tie_start - 1], blanks_wait)[places, places]
    otherwise = (by_size + np.where(first, by_size, passed_on)) / 2
    exported = order.lifts(exports, blanks_wait)

    # The source's own report is no export. It comes first, or else is likelier early than late.
    n_waiting = len(order.nodes) if blanks_wait else n_heard
    own = (1 - _REPORTS_FIRST) * by_size / (1 + order.tie_start)
    own += first * _REPORTS_FIRST * n_waiting / first.sum()
    for half_life in constants.half_lives:
        share = order.shared_in_ties(constants.first_share / (1 + places / half_life))
        lifts = share * exported + (1 - share) * otherwise
        lifts[order.heard, places] = (own - STRAY) / (1 - STRAY)
        fits = log_lift(lifts)
        fits[order.blanks] += np.log(_STAYS_SILENT) * blanks_wait
        yield fits
