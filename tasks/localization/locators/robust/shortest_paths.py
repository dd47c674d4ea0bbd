"""Hop by hop where links have lengths or lead one way: times follow the shortest paths.

Suspects are scored by the correlation of times with distances. The account's evidence comes from
the order of the reports as the best of them predict it, with a hazard that falls with distance.
"""

import numpy as np

from spreadlab.tasks.graph import paths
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
# Blanks bend a correlation, so it uses them only with fewer times than this.
_ENOUGH = 5
_POWERS = 2.0 ** np.arange(7)
# The log-probability that a unit of fit is worth, fitted on simulations.
_TRUST = 1.05


def shortest_paths(reading: LinkReading, order: Order, scouts: int | None = None) -> Verdict:
    """The correlation takes a search from each observer, or from so many `scouts`."""
    fits = fit(reading.backward, order, scouts)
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


def fit(backward: Links, order: Order, scouts: int | None = None) -> np.ndarray:
    """(√K − 1)·artanh ρ, added over two correlations ρ of time with distance.

    In one, all reports weigh alike. In the other, early ones weigh more, since delays add up.
    """
    if len(order.times) >= _ENOUGH:
        order = order._replace(nodes=order.heard)
    order = order.thinned(scouts or len(order.nodes))
    n_heard, n_blank = len(order.times), len(order.blanks)
    weights = (order.tie_start / n_heard + 0.1) ** np.array([[0], [-2]])
    # Blanks count as a little late, and together for no more than a tenth of the others.
    of_blank = np.minimum(weights.sum(axis=1, keepdims=True) / 10 / max(n_blank, 1), 1)
    weights = np.hstack([weights, of_blank.repeat(n_blank, axis=1)])
    weights /= weights.sum(axis=1, keepdims=True)
    times = (order.times - order.times[0]) / (np.ptp(order.times) or 1)
    times = np.append(times, np.full(n_blank, 1.25))
    times = times - (weights * times).sum(axis=1, keepdims=True)

    d, dd, dt = np.zeros((3, 2, len(backward.degrees)))
    far = 0.0
    for block, distances in paths.distance_blocks(backward, order.nodes):
        far = far or _far(distances)
        for row, weight, time in zip(distances, weights.T[block], times.T[block], strict=True):
            scaled = np.where(np.isinf(row), 1, row / far)
            weighted = weight[:, None] * scaled
            d += weighted
            dd += weighted * scaled
            dt += weighted * time[:, None]
    tt = (weights * times**2).sum(axis=1, keepdims=True)
    correlations = dt / np.sqrt((dd * (1 + 1e-9) - d * d + 1e-12) * (tt + 1e-12))
    # A few times can fit perfectly by chance.
    shrunk = correlations * (1 - (n_heard + 1.0) ** -3)
    return (np.sqrt(n_heard + 1) - 1) * np.arctanh(shrunk).sum(axis=0)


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
    distances = distances[:, :: distances.shape[1] // 10_000 + 1]
    found = distances[np.isfinite(distances) & (distances > 0)]
    return 1.5 * float(np.quantile(found, 0.95)) if len(found) else 1.0
