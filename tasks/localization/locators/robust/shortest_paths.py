"""Hop by hop where links have lengths or lead one way: times follow the shortest paths.

Suspects are scored by the correlation of times with distances. The account's evidence comes from
the order of the reports as the best of them predict it, with a hazard that falls with distance.
"""

from itertools import chain

import numpy as np

from spreadlab.tasks.graph import paths
from spreadlab.tasks.graph.links import Links
from spreadlab.tasks.localization.locators.robust.correlation import correlations, significance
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
    """The significance of two correlations of time with distance, added up.

    In one, all reports weigh alike. In the other, early ones weigh more, since delays add up.
    """
    if len(order.times) >= _ENOUGH:
        order = order._replace(nodes=order.heard)
    order = order.thinned(scouts or len(order.nodes))
    n_heard, n_blank = len(order.times), len(order.blanks)
    # Blanks count as a little late, and together for no more than a tenth of the others.
    times = np.append(order.times / (order.times[-1] or 1), np.full(n_blank, 1.25))
    weights = (order.tie_start / n_heard + 0.1) ** np.array([[0], [-2]])
    of_blank = np.minimum(weights.sum(axis=1, keepdims=True) / 10 / max(n_blank, 1), 1)
    weights = np.hstack([weights, of_blank.repeat(n_blank, axis=1)])

    blocks = paths.distance_blocks(backward, order.nodes)
    first = next(blocks)
    far = _far(first[1])
    scaled = ((block, distances / far) for block, distances in chain([first], blocks))
    uncapped = np.full(len(times), np.inf)
    found = correlations(scaled, order.nodes, times, weights, 1.0, uncapped, levelled=False)
    return significance(found, n_heard + 1).sum(axis=0)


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
