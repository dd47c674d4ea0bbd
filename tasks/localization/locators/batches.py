"""What the first paper's methods, and TRBS, all do with a batch of reports."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from spreadlab.tasks.errors import InputError
from spreadlab.tasks.localization.locators.network_map import NetworkMap
from spreadlab.tasks.localization.observations import Delay, Observations

# The start of the spread is unknown, so one time alone says nothing.
FEWEST_OBSERVERS = 2


def score_largest_component(
    network_map: NetworkMap,
    reports: Sequence[Observations],
    score: Callable[[list[Observations]], Iterable[np.ndarray]],
) -> np.ndarray:
    """(reports, N) scores, −∞ outside the largest component or with too few observers in it.

    On a directed map, so is a node without a path to each observer that is kept.
    `score` gets the usable reports, cropped, and gives each one's scores for the component's nodes.
    """
    network = network_map.network
    scores = np.full((len(reports), network.n_nodes), -np.inf)
    cropped = enumerate(map(network_map.cropped, reports))
    usable = {row: report for row, report in cropped if len(report.observers) >= FEWEST_OBSERVERS}
    if usable:
        for row, found in zip(usable, score(list(usable.values())), strict=True):
            scores[row][network.largest_component] = found
            if network.directed:
                scores[row][~network_map.suspects(usable[row])] = -np.inf
    return scores


def all_observers(reports: Sequence[Observations]) -> np.ndarray:
    """Those who heard in any of the reports, ascending."""
    nodes = np.concatenate([report.observers for report in reports])
    return np.flatnonzero(np.bincount(nodes))


def delay_of(report: Observations) -> Delay:
    if report.delay is None:
        raise InputError("this method must know how long a link takes: give beta or a delay")
    return report.delay
