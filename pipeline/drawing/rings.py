"""A tree of shortest paths from one node, laid out in rings of equal distance."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import dijkstra

from spreadlab.tasks.graph.links import Links


class Rings(NamedTuple):
    """Some nodes around a centre.

    Attributes:
        distances: of every node from the centre; ∞ if there is no path.
        parents: of the nodes shown; None for the centre, and where there is no path.
        positions: of the nodes shown.
    """

    distances: np.ndarray
    parents: dict[int, int | None]
    positions: dict[int, np.ndarray]

    def points(self, nodes: np.ndarray) -> np.ndarray:
        """(n, 2) positions of those of the nodes that are shown."""
        shown = [self.positions[node] for node in nodes.tolist() if node in self.positions]
        return np.reshape(shown, (-1, 2))


def tree_from(links: Links, centre: int) -> tuple[np.ndarray, np.ndarray]:
    """Each node's distance from the centre, and the node before it, or a negative number."""
    return dijkstra(links.to_scipy(links.lengths), indices=centre, return_predecessors=True)


def lay_out(
    distances: np.ndarray, before: np.ndarray, targets: Iterable[int], wide: list[int]
) -> Rings:
    """The paths to the targets. A branch gets a wedge by its leaves; a `wide` node gets more."""
    parents: dict[int, int | None] = {}
    for target in targets:
        node: int | None = int(target)
        while node is not None and node not in parents:
            parents[node] = int(before[node]) if before[node] >= 0 else None
            node = parents[node]

    outward = sorted(parents, key=lambda node: (distances[node], node))
    leaves: dict[int | None, float] = dict.fromkeys([None, *parents], 0)
    for node in reversed(outward):
        leaves[node] = max(leaves[node], len(parents) / 25 + 1 if node in wide else 1)
        leaves[parents[node]] += leaves[node]
    # Nodes with no path go outside the last ring.
    shown = distances[outward]
    rim = 1.12 * radius(shown[np.isfinite(shown)].max() or 1)
    free: dict[int | None, float] = {None: 0}
    positions = {}
    for node in outward:
        free[node] = free[parents[node]]
        free[parents[node]] += leaves[node]
        angle = 2 * np.pi * (free[node] + leaves[node] / 2) / leaves[None]
        length = min(radius(distances[node]), rim)
        positions[node] = length * np.array([np.cos(angle), np.sin(angle)])
    return Rings(distances, parents, positions)


def radius(distance: float) -> float:
    """The inner rings, where the suspects are, get more room."""
    return distance**0.65
