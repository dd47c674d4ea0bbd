"""Blocks of results, cut to a size that keeps the scheduler's share small and memory bounded."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from spreadlab.storage.schema import Axes, Table


@dataclass(frozen=True, eq=False)
class Block:
    """Part of a table, along its own dims. `wanted` marks the results to compute."""

    table: Table
    axes: Axes
    wanted: np.ndarray

    @classmethod
    def whole(cls, table: Table, axes: Axes) -> Self:
        return cls(table, axes, np.ones([len(axes[axis]) for axis in table.dims], bool))

    @cached_property
    def size(self) -> int:
        """In the table's units of work."""
        return self.table.count(self.wanted)

    def labels(self, axis: str, results: np.ndarray) -> list[Any]:
        """Those of some results, which are given by their flat positions."""
        positions = np.unravel_index(results, self.wanted.shape)[self.table.dims.index(axis)]
        return list(map(self.axes[axis].__getitem__, positions.tolist()))

    def at(self, labels: Mapping[str, Any]) -> np.ndarray:
        """The wanted results that have these labels."""
        marked = self.wanted
        for dim, axis in enumerate(self.table.dims):
            if axis in labels:
                along = np.array([label == labels[axis] for label in self.axes[axis]])
                marked = marked & along.reshape(-1, *[1] * (marked.ndim - dim - 1))
        return marked

    def first_of(self, marked: np.ndarray) -> dict[str, Any]:
        first = np.flatnonzero(marked)[:1]
        return {axis: self.labels(axis, first)[0] for axis in self.table.dims}

    def halves(self, order: Sequence[str]) -> list[Self]:
        """Two blocks, cut along the first axis that allows it; none if it is a single result."""
        for axis in order:
            dim = self.table.dims.index(axis)
            others = tuple(other for other in range(self.wanted.ndim) if other != dim)
            used = np.flatnonzero(self.wanted.any(axis=others))
            if len(used) > 1:
                return [
                    replace(
                        self,
                        axes=self.axes | {axis: [self.axes[axis][position] for position in half]},
                        wanted=self.wanted.take(half, axis=dim),
                    )
                    for half in np.array_split(used, 2)
                ]
        return []

    def cut(self, order: Sequence[str], most: Callable[[], int]) -> Iterator[Self]:
        """Blocks of at most that size, as it stands when each is asked for."""
        if self.size > most():
            for half in self.halves(order):
                yield from half.cut(order, most)
        elif self.size:
            yield self


class Pace:
    """How large a block should be. It is learnt, since a user's method can cost anything."""

    _LEAST_SECONDS = 2.0
    # A block costs the driver about 10 ms, so more workers need longer blocks.
    _SECONDS_A_THREAD = 0.04
    _BYTES_A_SECOND = 32e6
    _MOST_BYTES = 600e6

    def __init__(self, least: int, bytes_each: float, fixed: int | None) -> None:
        self._bytes_each, self._fixed = bytes_each, fixed
        self.size = self._least = fixed or self._within_memory(least, self._LEAST_SECONDS)

    def learn(self, size: int, seconds: float, threads: int) -> None:
        if self._fixed is None:
            aim = max(self._LEAST_SECONDS, self._SECONDS_A_THREAD * threads)
            # Halving gives blocks of half to all of this size.
            fitting = min(1.4 * aim * size / max(seconds, 1e-6), 8 * self.size)
            self.size = self._within_memory(max(fitting, self._least), aim)

    def _within_memory(self, size: float, seconds: float) -> int:
        allowed = min(self._BYTES_A_SECOND * seconds, self._MOST_BYTES)
        return max(int(min(size, allowed / self._bytes_each)), 1)
