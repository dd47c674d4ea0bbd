"""Greedy k-median: keep the mean distance to the nearest observer low.

With d(u) the distance from u to its nearest observer, a new observer v gains Σ_u max(0, d(u) −
dist(u, v)). So u adds only to the gains within d(u) of it, and those balls shrink as observers
are placed. Where no observer can be reached, d(u) is one more than the network's diameter: any
more, and a small budget would go to stray pairs and isolated nodes. Distances go from u along
the direction and lengths in use.
"""

import math
from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np

from spreadlab.tasks.graph.network import Links, Network
from spreadlab.tasks.graph.paths import totals
from spreadlab.tasks.jit.compiled import inlined, kernel
from spreadlab.tasks.localization.placement import medians_by_length as by_length
from spreadlab.tasks.localization.placement.gains import first, highest_gain_first
from spreadlab.tasks.progress import steps

EXACT_UP_TO = 4096
_FEWEST_PER_OBSERVER = 64
# Keeps a call of the kernel short enough for Ctrl-C.
_LINKS_AT_ONCE = 20_000_000


def k_median(network: Network, budget: int, rng: np.random.Generator) -> np.ndarray:
    """Each observer lowers the sum of the distances to the nearest observer the most.

    Beyond `EXACT_UP_TO` nodes the sum is over a uniform sample, of 4096²/N nodes (at least 64) for
    each observer. It is enlarged whenever the observers have doubled, until it holds every node.
    """
    return first(budget, _choices(network, rng))


def mean_distances(network: Network, observers: np.ndarray) -> np.ndarray:
    """To the nearest observer, after each one, over the nodes that can reach any."""
    far = np.inf if network.weighting else network.n_nodes
    nearest, changes = _NearestObserver(network.incoming, far), np.empty((len(observers), 2))
    for row, observer in enumerate(steps(observers.tolist(), "measuring")):
        changes[row] = _change(*nearest.add(observer), nearest.distances, far)
    reached, distance = changes.cumsum(axis=0).T
    return distance.clip(0) / reached


@kernel
def _change(
    moved: np.ndarray, before: np.ndarray, distances: np.ndarray, far: float
) -> tuple[int, float]:
    """In the number of nodes that reach an observer, and in the sum of their distances."""
    reached, total = 0, 0.0
    for i, node in enumerate(moved):
        reached += before[i] >= far
        total += distances[node] - (before[i] if before[i] < far else 0)
    return reached, total


class _NearestObserver:
    """Each node's distance to the nearest of the observers added so far, or `far`."""

    def __init__(self, incoming: Links, far: float) -> None:
        n, (indptr, indices, _, lengths) = len(incoming.degrees), incoming
        self.distances = np.full(n, far, np.int32 if lengths is None else np.float64)
        self._moved, self._before = np.empty(n, np.int32), np.empty_like(self.distances)
        self._come_nearer = partial(_come_nearer, indptr, indices)
        if lengths is not None:
            self._come_nearer = partial(by_length.come_nearer, by_length.Workspace.along(incoming))

    def add(self, observer: int) -> tuple[np.ndarray, np.ndarray]:
        """Returns the nodes that come nearer and their old distances, valid until the next call."""
        count = self._come_nearer(observer, self.distances, self._moved, self._before)
        return self._moved[:count], self._before[:count]


class _Gains:
    """Each node's gain, summed over the nodes that have been counted in."""

    def __init__(self, outgoing: Links, nearest: _NearestObserver) -> None:
        n, (indptr, indices, _, lengths) = len(outgoing.degrees), outgoing
        self.values = np.zeros(n, np.int64 if lengths is None else np.float64)
        self._is_counted, self._distances = np.zeros(n, bool), nearest.distances
        self._balls_at_once = 1 + _LINKS_AT_ONCE // (n + len(indices) // 2)
        ball = np.empty(n + 1, np.int32)
        self._update = partial(_update_gains, indptr, indices, np.zeros(n, bool), ball)
        if lengths is not None:
            workspace = by_length.Workspace.along(outgoing)
            self._update = partial(by_length.update_gains, workspace, np.full(n, np.inf), ball)

    def count_in(self, nodes: np.ndarray) -> None:
        new = nodes[~self._is_counted[nodes]]
        self._is_counted[new] = True
        self.update(new, np.zeros(len(new), self._distances.dtype))

    def update(self, nodes: np.ndarray, before: np.ndarray) -> None:
        """Take note that these nodes were at the distances `before`."""
        counted = self._is_counted[nodes].nonzero()[0]
        for start in range(0, len(counted), self._balls_at_once):
            some = counted[start : start + self._balls_at_once]
            self._update(nodes[some], before[some], self._distances, self.values)


def _choices(network: Network, rng: np.random.Generator) -> Iterator[int]:
    n = network.n_nodes
    tie_order, sample = rng.permutation(n), rng.permutation(n).astype(np.int32)
    per_observer = max(EXACT_UP_TO**2 // n, _FEWEST_PER_OBSERVER)

    # At first every ball is a whole component, and 64 of those can be searched at once.
    reached, distance, farthest = totals(network, sample[:per_observer])
    far = farthest.max() + network.outgoing.length_range[0]
    centre = next(highest_gain_first(reached * far - distance, tie_order))
    yield centre
    incoming, outgoing = network.incoming, network.outgoing
    if network.weighting:
        # Sums of multiples of this unit are exact, so a gain that is taken back leaves nothing.
        unit = math.ldexp(1, math.frexp(n * far)[1] - 52)
        far = math.ceil(far / unit) * unit
        incoming, outgoing = (_rounded_up(links, unit) for links in (incoming, outgoing))
    nearest = _NearestObserver(incoming, far)
    nearest.add(centre)

    gains, placed = _Gains(outgoing, nearest), 1
    while placed < n:
        gains.count_in(sample[: per_observer * placed])
        for node in islice(highest_gain_first(gains.values, tie_order), placed):
            yield node
            gains.update(*nearest.add(node))
        placed *= 2


def _rounded_up(links: Links, unit: float) -> Links:
    assert links.lengths is not None
    return links._replace(lengths=np.ceil(links.lengths / unit) * unit)


@kernel
def _come_nearer(
    indptr: np.ndarray,
    indices: np.ndarray,
    observer: int,
    distances: np.ndarray,
    moved: np.ndarray,
    before: np.ndarray,
) -> int:
    """A search from the observer that stops wherever another is as near."""
    moved[0], before[0], distances[observer] = observer, distances[observer], 0
    done, count = 0, 1
    while done < count:
        node = moved[done]
        done += 1
        for arc in range(indptr[node], indptr[node + 1]):
            neighbor = indices[arc]
            if distances[node] + 1 < distances[neighbor]:
                moved[count], before[count] = neighbor, distances[neighbor]
                distances[neighbor] = distances[node] + 1
                count += 1
    return count


@kernel
def _update_gains(
    indptr: np.ndarray,
    indices: np.ndarray,
    seen: np.ndarray,
    ball: np.ndarray,
    nodes: np.ndarray,
    before: np.ndarray,
    distances: np.ndarray,
    gains: np.ndarray,
) -> None:
    """Replace what each node added to the gains around it, at its distance `before`."""
    for i in range(len(nodes)):
        node = nodes[i]
        radius = max(before[i], distances[node])
        ball[0], seen[node] = node, True
        start, end, depth = 0, 1, 0
        while start < end:
            change = max(distances[node] - depth, 0) - max(before[i] - depth, 0)
            for member in range(start, end):
                gains[ball[member]] += change
            depth += 1
            start, end = end, _widen(indptr, indices, seen, ball, start, end, depth < radius)
        for member in range(end):
            seen[ball[member]] = False


@inlined
def _widen(
    indptr: np.ndarray,
    indices: np.ndarray,
    seen: np.ndarray,
    ball: np.ndarray,
    start: int,
    end: int,
    wanted: bool,
) -> int:
    """Append the unseen neighbours of `ball[start:end]`, if wanted, and return the new end."""
    count = end
    for member in range(start, end if wanted else start):
        for arc in range(indptr[ball[member]], indptr[ball[member] + 1]):
            neighbor = indices[arc]
            ball[count] = neighbor
            count += not seen[neighbor]
            seen[neighbor] = True
    return count
