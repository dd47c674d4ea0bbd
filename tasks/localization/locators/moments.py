"""How the observers' times vary with their distances to each suspect, for Pearson and TRBS."""

from typing import NamedTuple

import numpy as np

from spreadlab.tasks.jit.compiled import kernel
from spreadlab.tasks.localization.locators.batches import all_observers
from spreadlab.tasks.localization.locators.network_map import NetworkMap
from spreadlab.tasks.localization.observations import Observations

# Sums of lengths that are equal on paper differ by up to this share, and must not correlate.
_ROUNDING = 1e-14


class Moments(NamedTuple):
    """K² times each (co)variance over K observers, which keeps whole numbers exact."""

    of_times: float
    of_distances: np.ndarray
    of_both: np.ndarray


def moments(network_map: NetworkMap, reports: list[Observations]) -> list[Moments]:
    """For each report, over the nodes of the largest component.

    Distances come a block of observers at a time, so memory does not grow with the observers.
    Times and distances count from the first observer's, so that large ones do not cancel.
    """
    network, observers = network_map.network, all_observers(reports)
    rows = [np.searchsorted(observers, report.observers) for report in reports]
    times = [report.times - report.times[0] for report in reports]
    sums = np.zeros((len(reports), 3, network.n_nodes))
    origins = np.empty((len(reports), network.n_nodes), float if network.weighting else np.int32)
    for block, distances in network_map.distance_blocks(observers):
        for i, own_rows in enumerate(rows):
            start, stop = np.searchsorted(own_rows, [block.start, block.stop])
            in_block = own_rows[start:stop] - block.start
            if start == 0 < stop:
                origins[i] = distances[in_block[0]]
            _add_up(distances, in_block, times[i][start:stop], origins[i], *sums[i])
    return list(map(_from_sums, times, sums.take(network.largest_component, axis=2)))


def _from_sums(times: np.ndarray, sums: np.ndarray) -> Moments:
    count, total_time = len(times), times.sum()
    distances, squares, products = sums
    return Moments(
        count * (times**2).sum() - total_time**2,
        count * squares - distances**2,
        count * products - total_time * distances,
    )


@kernel
def _add_up(
    distances: np.ndarray,
    rows: np.ndarray,
    times: np.ndarray,
    origin: np.ndarray,
    sums: np.ndarray,
    squares: np.ndarray,
    products: np.ndarray,
) -> None:
    """One observer after another, so that the bits do not depend on where the blocks end."""
    for i in range(len(rows)):
        row, time = np.uint64(rows[i]), times[i]
        for node in range(len(origin)):
            distance = float(origin.dtype.type(distances[row, node] - origin[node]))
            if isinstance(origin[node], float) and abs(distance) < _ROUNDING * origin[node]:
                distance = 0.0
            sums[node] += distance
            squares[node] += distance * distance
            products[node] += distance * time
