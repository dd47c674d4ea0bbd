"""The network as a method sees it, which may differ from the one that the spread took."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from spreadlab.tasks.graph import paths, search
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.localization.observations import Observations

_MOST_DISTANCES_KEPT = 2**24
_MANY_SEARCHES = 500


class NetworkMap:
    """A network, and what several methods would each work out about it. Keep it briefly."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self._distances: dict[bytes, np.ndarray] = {}
        self._reach: dict[bytes, np.ndarray] = {}

    @cached_property
    def in_largest_component(self) -> np.ndarray:
        inside = np.zeros(self.network.n_nodes, bool)
        inside[self.network.largest_component] = True
        return inside

    @cached_property
    def without_detours(self) -> Network:
        """For many searches, which take less time on it if there are weights."""
        return paths.without_detours(self.network) if self.network.weighting else self.network

    def cropped(self, report: Observations) -> Observations:
        """The report without those who heard outside the largest component.

        On a directed map it also loses those out of reach of the node that reaches the most of
        them; of equals, the lowest.
        """
        if len(self.network.largest_component) < self.network.n_nodes:
            report = _among(report, self.in_largest_component)
        if self.network.directed:
            counts = self._observers_reached(report)
            if counts.max() < len(report.observers):
                downstream = search.totals(self.network, counts.argmax(0, keepdims=True), "forward")
                report = _among(report, downstream.reached > 0)
        return report

    def suspects(self, cropped: Observations) -> np.ndarray:
        """Whether each node has a path to all who heard."""
        if not self.network.directed:
            return self.in_largest_component
        return self._observers_reached(cropped) == len(cropped.observers)

    def _observers_reached(self, report: Observations) -> np.ndarray:
        key = report.observers.tobytes()
        if key not in self._reach:
            self._reach[key] = search.totals(self.network, report.observers, "backward").reached
        return self._reach[key]

    def distance_blocks(self, observers: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """Slices of `observers`, each with rows of every node's distance to them.

        It goes by direction and length, and is `UNREACHED` where there is no path. A small table
        comes whole and read-only, and is kept for the next method that asks for these observers.
        """
        network = self.without_detours if len(observers) > _MANY_SEARCHES else self.network
        if len(observers) * network.n_nodes <= _MOST_DISTANCES_KEPT:
            key = observers.astype(np.int32).tobytes()
            if key not in self._distances:
                self._distances[key] = _distances_to(network, observers)
            yield slice(0, len(observers)), self._distances[key]
        elif network.weighting:
            for block in search.blocks(len(observers), "distances"):
                yield block, _distances_to(network, observers[block])
        else:
            yield from search.distance_blocks(network, observers, "backward")


def _among(report: Observations, is_kept: np.ndarray) -> Observations:
    kept = is_kept[report.observers]
    return replace(report, observers=report.observers[kept], times=report.times[kept])


def _distances_to(network: Network, observers: np.ndarray) -> np.ndarray:
    if network.weighting:
        distances = paths.distances(network.incoming, observers)
        distances[distances == np.inf] = search.UNREACHED
    else:
        distances = search.distances(network, observers, "backward")
    distances.flags.writeable = False
    return distances
