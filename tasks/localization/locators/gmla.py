"""GMLA, the gradient maximum likelihood algorithm (Machura and Paluch, section 2.2.2)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import Annotated

import numpy as np
from annotated_types import Ge

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.search import totals
from spreadlab.tasks.localization.locators.batches import FEWEST_OBSERVERS, score_largest_component
from spreadlab.tasks.localization.locators.likelihood import Likelihood
from spreadlab.tasks.localization.locators.network_map import NetworkMap
from spreadlab.tasks.localization.observations import Observations
from spreadlab.tasks.progress import steps
from spreadlab.tasks.ties import lowest_tie


def gmla(
    network_map: NetworkMap,
    reports: Sequence[Observations],
    *,
    K_f: Annotated[int, Ge(FEWEST_OBSERVERS)] | None = None,
) -> np.ndarray:
    """Equation 6 with the `K_f` earliest observers (√N by default), for the nodes along a climb.

    >>> path = Network.from_edges(5, np.array([0, 1, 2, 3]), np.array([1, 2, 3, 4]))
    >>> report = Observations.of(np.array([0, 3]), np.array([2, 4]), beta=0.5)
    >>> gmla(NetworkMap(path), [report]).round(2).tolist()
    [[-4.46, -1.79, -4.46, -inf, -inf]]
    """
    network = network_map.network
    if K_f is None:
        K_f = max(round(network.n_nodes**0.5), FEWEST_OBSERVERS)
    return score_largest_component(network_map, reports, partial(_climb_together, network_map, K_f))


def _earliest(report: Observations, count: int) -> Observations:
    kept = np.sort(np.argsort(report.times, kind="stable")[:count])
    return replace(report, observers=report.observers[kept], times=report.times[kept])


def _climb(
    network: Network,
    start: int,
    is_suspect: np.ndarray,
    score: Callable[[np.ndarray], np.ndarray],
    scores: np.ndarray,
) -> Iterator[list[int]]:
    """Move to the best unscored neighbour while that is a gain, filling in `scores`.

    Yields each round's suspects, to have them evaluated before it asks for their scores.
    """
    here, suspects = start, np.empty(0, np.int32)
    while True:
        neighbors = network.neighbors(here)
        new = neighbors[scores[neighbors] == -np.inf]
        new = new[is_suspect[new]]
        if not len(new) and not len(suspects):
            new = _nearest_upstream(network, start, is_suspect)
        if not len(new):
            return
        yield new.tolist()
        # All are scored afresh, since at σ² = 0 a score is a place among the others.
        suspects = np.concatenate([suspects, new])
        scores[suspects] = score(suspects)
        new_scores = scores[new]
        best = lowest_tie(new_scores.max())
        if scores[here] >= best:
            return
        here = new[(new_scores >= best).argmax()]


def _nearest_upstream(network: Network, node: int, is_suspect: np.ndarray) -> np.ndarray:
    """The suspects that reach the node in the fewest links, for a climb with none next to it."""
    upstream = totals(network, np.array([node]), way="backward")
    suspects = np.flatnonzero(is_suspect)
    return suspects[upstream.distance[suspects] == upstream.distance[suspects].min()]


def _climb_together(network_map: NetworkMap, K_f: int, reports: list[Observations]) -> np.ndarray:
    """The reports' climbs keep in step, so that each round's suspects share their searches."""
    network = network_map.network
    if network.weighting and len(reports) > 1:  # There they would move each other's last bits.
        return np.vstack([_climb_together(network_map, K_f, [report]) for report in reports])
    likelihood = Likelihood(network, [_earliest(report, K_f) for report in reports])
    scores = np.full((len(reports), network.n_nodes), -np.inf)
    starts = [report.observers[report.times.argmin()] for report in reports]
    climbs = [
        _climb(
            network,
            start,
            network_map.suspects(reports[row]),
            partial(likelihood.scores, row),
            scores[row],
        )
        for row, start in enumerate(starts)
    ]
    evaluated: set[int] = set()
    for wanted in steps(zip_longest(*climbs, fillvalue=[]), "GMLA's moves"):
        suspects = np.array(sorted(set().union(*wanted) - evaluated))
        # Which suspects come together depends on the other reports.
        likelihood.evaluate(suspects, "GMLA", in_node_order=True)
        evaluated.update(suspects.tolist())
    return scores[:, network.largest_component]
