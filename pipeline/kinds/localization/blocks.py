"""Blocks of cells, cut to a size that keeps the scheduler's share small and memory bounded."""

from collections.abc import Iterator

import numpy as np

from spreadlab.storage.schema import CELLS, Axes
from spreadlab.tasks.graph.network import Network

# Cut where the halves share least: a seed's cells share a graph, and (β, r) share shortest paths.
_CUTTING_ORDER = ("seed", "d_J", "modification", "beta", "r", "locator")


class Block:
    """Part of one network's grid. `wanted` marks the results to compute, along `CELLS.dims`."""

    def __init__(self, axes: Axes, wanted: np.ndarray) -> None:
        self.axes, self.wanted = axes, wanted
        self.n_cells = CELLS.count(wanted)

    @classmethod
    def whole(cls, axes: Axes) -> "Block":
        """Every result along the axes is wanted."""
        return cls(axes, np.ones([len(axes[axis]) for axis in CELLS.dims], bool))

    def halves(self) -> list["Block"]:
        """Two blocks that hold the wanted results between them; none if it is a single result."""
        for axis in _CUTTING_ORDER:
            dim = CELLS.dims.index(axis)
            others = tuple(other for other in range(self.wanted.ndim) if other != dim)
            used = np.flatnonzero(self.wanted.any(axis=others))
            if len(used) > 1:
                return [
                    Block(
                        self.axes | {axis: [self.axes[axis][position] for position in half]},
                        self.wanted.take(half, axis=dim),
                    )
                    for half in np.array_split(used, 2)
                ]
        return []

    def cut(self, pace: "Pace") -> Iterator["Block"]:
        """Blocks of at most `pace.cells` cells, as that stands when each is asked for."""
        if self.n_cells > pace.cells:
            for half in self.halves():
                yield from half.cut(pace)
        elif self.n_cells:
            yield self

    def name_of_first(self, results: np.ndarray) -> str:
        """The first of the marked results, as the arguments that repeat it."""
        position = np.unravel_index(results.argmax(), results.shape)
        return ", ".join(
            f"{axis}={self.axes[axis][index]!r}"
            for axis, index in zip(CELLS.dims, position, strict=True)
        )


class Pace:
    """How many cells a block should have. It is learnt, since a user's method can cost anything."""

    _LEAST_SECONDS = 2.0
    # A block costs the driver about 10 ms, so more workers need longer blocks.
    _SECONDS_A_THREAD = 0.04
    _BYTES_A_SECOND = 32e6
    _MOST_BYTES = 600e6

    def __init__(self, axes: Axes, sample: Network, fixed: int | None) -> None:
        cells_a_map = len(axes["beta"]) * len(axes["r"])
        scores, graphs = 8 * sample.n_nodes * len(axes["locator"]), 40 * sample.n_edges
        self._bytes_a_cell = scores + graphs / cells_a_map
        self._fixed = fixed
        self.cells = fixed or self._within_memory(cells_a_map, self._LEAST_SECONDS)
        self._least = self.cells

    def learn(self, cells: int, seconds: float, threads: int) -> None:
        if self._fixed is None:
            aim = max(self._LEAST_SECONDS, self._SECONDS_A_THREAD * threads)
            # Halving gives blocks of half to all of this size.
            fitting = min(1.4 * aim * cells / max(seconds, 1e-6), 8 * self.cells)
            self.cells = self._within_memory(max(fitting, self._least), aim)

    def _within_memory(self, cells: float, seconds: float) -> int:
        allowed = min(self._BYTES_A_SECOND * seconds, self._MOST_BYTES)
        return max(int(min(cells, allowed / self._bytes_a_cell)), 1)
