"""Hop by hop where links have lengths or lead one way: times follow the shortest paths.

Suspects are scored by the correlation of times with distances. The account's evidence comes from
the order of the reports as the best of them predict it, with a hazard that falls with distance.
"""

import numpy as np

from spreadlab.tasks.graph import paths, search
from spreadlab.tasks.graph.links import Links
from spreadlab.tasks.localization.locators.robust.lists import list_evidence
from spreadlab.tasks.localization.locators.robust.order import (
    Order,
    Verdict,
    log_lift,
    log_mean,
    log_sum,
    normalized,
)
from spreadlab.tasks.localization.locators.robust.readings import LinkReading, totals

_SUSPECTS = 24
_POWERS = 2.0 ** np.arange(7)
# The log-probability that a unit of fit is worth. `python -m research.fit_accounts` finds it.
_TRUST = 1.9


def shortest_paths(reading: LinkReading, order: Order, scouts: int | None = None) -> Verdict:
    """The correlation takes a search from each observer, or from so many `scouts`."""
    fits = fit(reading.backward, order.thinned(scouts or len(order.nodes)))
    return Verdict(normalized(_TRUST * fits), evidence_by_distance(reading, order, fits))


def evidence_by_distance(reading: LinkReading, order: Order, scores: np.ndarray) -> float:
    """That the source is one of the nodes that score best.

    A list of only those who have heard so far gathers round the source, which is evidence too.
    """
    fair = list_evidence(order.nodes, totals(reading.backward))
    # Nodes that tie for the last place are all left out, so that their numbers decide nothing.
    scores = scores.round(6)
    last = np.partition(scores, -_SUSPECTS)[-_SUSPECTS] if len(scores) > _SUSPECTS else -np.inf
    suspects = np.flatnonzero(scores > last)
    if not len(suspects):
        return fair
    distances = paths.distances(reading.onward, suspects)
    of_suspects = _log_lifts(distances[:, order.nodes], order)
    best = scores[suspects] == scores.max()
    gathered = of_suspects[best].max() + list_evidence(order.nodes, -distances[best].min(axis=0))
    return float(log_mean([log_sum(of_suspects) + fair, gathered]) - np.log(len(scores)))


def fit(backward: Links, order: Order) -> np.ndarray:
    """(√K − 1)·artanh ρ. Early reports weigh more in ρ, since delays add up along a path."""
    n_heard, n_blank = len(order.times), len(order.blanks)
    weights = 1 / (order.tie_start / n_heard + 0.1)
    # Blanks count as a little late, and together for no more than a tenth of the others.
    weights = np.append(weights, np.full(n_blank, min(1, weights.sum() / 10 / max(n_blank, 1))))
    weights /= weights.sum()
    span = order.times[-1] - order.times[0]
    times = np.append((order.times - order.times[0]) / (span or 1), np.full(n_blank, 1.25))
    times -= (weights * times).sum()

    d, dd, dt = np.zeros((3, len(backward.degrees)))
    far = 0.0
    for block in search.blocks(len(times), "distances"):
        distances = paths.distances(backward, order.nodes[block])
        far = far or _far(distances)
        distances = np.where(np.isinf(distances), 1, distances / far)
        weighted = weights[block, None] * distances
        d += weighted.sum(axis=0)
        dd += (weighted * distances).sum(axis=0)
        dt += (weighted * times[block, None]).sum(axis=0)
    spread = (weights * times**2).sum() + 1e-12
    correlation = dt / np.sqrt((dd * (1 + 1e-9) - d * d + 1e-12) * spread)
    # A few times can fit perfectly by chance.
    return (np.sqrt(n_heard + 1) - 1) * np.arctanh(correlation * (1 - (n_heard + 1.0) ** -3))


def _log_lifts(distances: np.ndarray, order: Order) -> np.ndarray:
    """If each time were the distance times Weibull noise, whose shape is one of `_POWERS`."""
    far = _far(distances)
    distances = np.minimum(np.where(np.isinf(distances), far, distances), 100 * far)
    nearness = 1 / (distances / far + 0.05)
    hazards = nearness ** _POWERS[:, None, None]
    fits = [log_lift(order.lifts(hazards, wait)) for wait in order.meanings_of_blank]
    return log_mean(np.concatenate(fits))


def _far(distances: np.ndarray) -> float:
    """What a missing path counts as: it is probably a long one that the map lacks."""
    found = distances[np.isfinite(distances) & (distances > 0)]
    return 1.5 * float(np.quantile(found, 0.95)) if len(found) else 1.0
