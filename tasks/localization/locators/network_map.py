"""The network as a method sees it, which may differ from the one that the spread took."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from spreadlab.tasks.graph import search
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.localization.observations import Observations

_MOST_DISTANCES_KEPT = 2**24


class NetworkMap:
    """A network, and what several methods would each work out about it. Keep it briefly."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self._distances: dict[bytes, np.ndarray] = {}

    @cached_property
    def in_largest_component(self) -> np.ndarray:
        inside = np.zeros(self.network.n_nodes, bool)
        inside[self.network.largest_component] = True
        return inside

    def cropped(self, report: Observations) -> Observations:
        """The report without those who heard outside the largest component."""
        if len(self.network.largest_component) == self.network.n_nodes:
            return report
        kept = self.in_largest_component[report.observers]
        return replace(report, observers=report.observers[kept], times=report.times[kept])

    def distance_blocks(self, sources: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """Slices of `sources`, each with its rows of `search.distances`, which are read-only.

        A small table comes whole, and is kept for the next method that asks for these sources.
        """
        if len(sources) * self.network.n_nodes > _MOST_DISTANCES_KEPT:
            parts = search.distance_blocks(self.network, sources)
        else:
            parts = iter([(slice(0, len(sources)), self._kept_distances(sources))])
        for block, distances in parts:
            distances.flags.writeable = False
            yield block, distances

    def _kept_distances(self, sources: np.ndarray) -> np.ndarray:
        key = sources.astype(np.int32).tobytes()
        if key not in self._distances:
            self._distances[key] = search.distances(self.network, sources)
        return self._distances[key]
