"""The account in which the list is everyone reached, and most links passed nothing on.

Every node is waiting, listed or not. The next to hear follows the source, or follows somebody who
has heard, or heard from outside the map.
"""

from collections.abc import Iterable
from itertools import product

import numpy as np

from spreadlab.tasks.jit.compiled import kernel
from spreadlab.tasks.localization.locators.robust.lists import positions
from spreadlab.tasks.localization.locators.robust.order import (
    Order,
    Verdict,
    log_mean,
    log_sum,
    normalized,
)
from spreadlab.tasks.localization.locators.robust.readings import LinkReading, totals

# The share of the reports that come from outside the map.
_OUTSIDE = (0.02, 0.15, 0.5)
# A node with no links still hears from outside, as if it had this share of the mean traffic.
_LEAST_APPEAL = 0.1
# The number of reports after which the source's share of them has halved, from nearly all.
_HALF_LIVES = (0.2, 2.0, 100.0)
_FIRST_SHARE = 0.9
# Factors on the odds of the node that heard first, and of one whose time was left blank.
_LISTED_SOURCE, _BLANK_SOURCE = 3, 0.2
# Lists have gaps and maps lack links, so differences in log-likelihood count for only this much.
_TRUST = 0.7


def cascade(reading: LinkReading, order: Order) -> Verdict:
    """Beforehand, a node is the source in proportion to its links, as it must have passed it on."""
    reach, first = totals(reading.onward), order.heard[order.tie_start == 0]
    fits = log_likelihoods(reading, order, product(_OUTSIDE, _HALF_LIVES))
    joint = log_mean(fits) + normalized(np.log(reach + (reach.mean() or 1) / 100))
    by_chance = np.log(len(first)) - np.log(len(reach) - np.arange(len(order.times))).sum()
    evidence = float(log_sum(joint) - by_chance)
    # A full list most often has its source at the head, and alone there.
    joint[first] += np.log(_LISTED_SOURCE / len(first) ** 2)
    joint[order.blanks] += np.log(_BLANK_SOURCE)
    return Verdict(normalized(_TRUST * joint), evidence)


def log_likelihoods(
    reading: LinkReading, order: Order, settings: Iterable[tuple[float, float]]
) -> list[np.ndarray]:
    """Of each node as the source, for each share from outside with a half-life of the source's."""
    reach, appeal = totals(reading.onward), totals(reading.backward)
    n_nodes, heard, places = len(reach), order.heard, np.arange(len(order.times))
    appeal = appeal + (appeal.mean() or 1) * _LEAST_APPEAL
    # Those who tie are each scored as if at the middle of the tie.
    gone = (order.tie_end - order.tie_start - 1) / (order.tie_end - order.tie_start) / 2
    first = order.tie_start == 0

    taken = np.append(0, np.cumsum(appeal[heard]))
    from_outside = appeal[heard] / (appeal.sum() - _midway(taken, order, gone))
    passed_on = _passed_on(reading, order, gone)
    passed_on = np.where(np.isnan(passed_on), from_outside, passed_on)
    follower, followed, strengths = _links_to(reading, heard)
    from_source, spent_at = _from_source(follower, followed, strengths, reach, order, gone)
    # The first report opens the cascade. If several tie for that, the others follow as usual.
    counts = np.where(first, 1 - 1 / first.sum(), 1)
    opening = np.bincount(followed, first[follower] * strengths / reach[followed], n_nodes)
    opening[heard[first]] = 1

    fits = []
    for outside, half_life in settings:
        share = order.shared_in_ties(_FIRST_SHARE / (1 + places / half_life))
        otherwise = outside * from_outside + (1 - outside) * passed_on
        # The source takes its share for as long as any of its followers waits.
        forgone = np.append(0, np.cumsum(counts * np.log1p(-share)))
        gains = np.log1p((share / (1 - share) / otherwise)[follower] * from_source)
        fit = forgone[spent_at] + np.bincount(followed, counts[follower] * gains, n_nodes)
        fit += np.log((1 - outside) * opening + outside * from_outside[first].sum())
        fit[heard[~first]] += np.log(outside / len(heard))
        fits.append(fit + (counts * np.log(otherwise)).sum())
    return fits


def _midway(before_place: np.ndarray, order: Order, gone: np.ndarray) -> np.ndarray:
    return before_place[order.tie_start] * (1 - gone) + before_place[order.tie_end] * gone


def _links_to(reading: LinkReading, heard: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each link to somebody who heard: their place, the node it comes from, its strength."""
    links = reading.backward
    at = positions(links.indptr, heard)
    strengths = np.ones(len(at)) if links.strengths is None else links.strengths[at]
    return np.repeat(np.arange(len(heard)), links.degrees[heard]), links.indices[at], strengths


def _passed_on(reading: LinkReading, order: Order, gone: np.ndarray) -> np.ndarray:
    """Each report's share of the links from those who have heard to those who wait; NaN if none."""
    heard, n_heard = order.heard, len(order.times)
    follower, followed, strengths = _links_to(reading, heard)
    heard_at = np.full(len(reading.onward.degrees), n_heard)
    heard_at[heard] = order.tie_start
    lead = order.tie_start[follower] - heard_at[followed]
    earlier = np.bincount(follower, strengths * (lead > 0), n_heard)
    tied = np.bincount(follower, strengths * (lead == 0), n_heard)
    # A link is open from when its tail hears until its head does.
    closed = np.bincount(
        np.minimum(heard_at[followed], n_heard), strengths * (lead < 0), n_heard + 1
    )
    opened = totals(reading.onward)[heard]
    open_links = np.append(0, np.cumsum(opened - earlier - tied - closed[:n_heard]))
    within = order.shared_in_ties(tied) * (order.tie_end - order.tie_start)
    total = _midway(open_links, order, gone) + gone * (1 - gone) * within
    nothing = np.full(n_heard, np.nan)
    return np.divide(earlier + gone * tied, total, out=nothing, where=total > 1e-9 * opened.sum())


def _from_source(
    follower: np.ndarray,
    followed: np.ndarray,
    strengths: np.ndarray,
    reach: np.ndarray,
    order: Order,
    gone: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Each link's share of its tail's links to those who wait, and the place where they end."""
    shares, waiting = np.empty(len(follower)), reach.copy()
    spent_at = np.where(reach > 0, len(order.times), 0)
    _use_up(followed, strengths, order.tie_end[follower], gone[follower], waiting, shares)
    last = np.zeros_like(spent_at)
    np.maximum.at(last, followed, order.tie_end[follower])
    return shares, np.where(waiting > 1e-9 * reach, spent_at, last)


@kernel
def _use_up(
    followed: np.ndarray,
    strengths: np.ndarray,
    tie: np.ndarray,
    gone: np.ndarray,
    waiting: np.ndarray,
    shares: np.ndarray,
) -> None:
    """Takes the links out of `waiting`, a tie at a time, and fills their `shares` of it."""
    start = 0
    while start < len(tie):
        end = start + np.searchsorted(tie[start:], tie[start], side="right")
        for link in range(start, end):
            shares[link] = waiting[followed[link]]
        for link in range(start, end):
            waiting[followed[link]] -= strengths[link]
        for link in range(start, end):
            others = shares[link] - waiting[followed[link]] - strengths[link]
            left = max(shares[link] - gone[link] * others, strengths[link])
            shares[link] = strengths[link] / left
        start = end
