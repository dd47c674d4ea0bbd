"""Reducing results over their trials a portion at a time, so that memory stays small."""

import math
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import xarray as xr

from spreadlab.storage.schema import State

# About how many results are held at once.
PORTION = 2**19

Positions = dict[Any, np.ndarray]


def portions(
    ds: xr.Dataset, trial: str, outer: list[Any]
) -> Iterator[tuple[Positions, xr.Dataset]]:
    """The results that were asked for, loaded, with where they lie along each other axis.

    As a store's chunks do, a portion of large results holds a run of trials at one label of each
    `outer` axis. Labels at which it has nothing are left out.
    """
    sizes = dict(ds.state.sizes)
    outer = outer if math.prod(sizes.values()) > PORTION else []
    n_trials = sizes.pop(trial)
    run = max(PORTION // max(math.prod(n for axis, n in sizes.items() if axis not in outer), 1), 1)
    for *labels, first in product(*(range(sizes[axis]) for axis in outer), range(0, n_trials, run)):
        box: Positions = {axis: np.arange(size) for axis, size in sizes.items()}
        box |= {axis: np.array([label]) for axis, label in zip(outer, labels, strict=True)}
        box[trial] = np.arange(first, min(first + run, n_trials))
        asked = ds.state.variable.isel(_sliced(box)) != State.UNASKED
        if not asked.values.any():
            continue
        for axis in box:
            box[axis] = box[axis][asked.any(set(asked.dims) - {axis}).values]
        portion = ds.isel(_sliced(box)).compute().transpose(*sizes, trial)
        del box[trial]
        yield box, portion


def _sliced(box: Positions) -> dict[Any, Any]:
    """Slices where they will do, since they copy nothing."""
    return {
        axis: slice(at[0], at[-1] + 1) if len(at) and at[-1] - at[0] == len(at) - 1 else at
        for axis, at in box.items()
    }


class Mean:
    """A mean and its standard error for each setting. Portions merge as Chan and others give."""

    def __init__(self, sizes: dict[Any, int]) -> None:
        self._axes = list(sizes)
        self._count = np.zeros(list(sizes.values()), int)
        self._mean, self._squares = np.zeros(self._count.shape), np.zeros(self._count.shape)

    def add(self, at: Positions, values: np.ndarray) -> None:
        """The trials run along the last axis, and NaN is no trial."""
        there = ~np.isnan(values)
        count = there.sum(-1)
        mean = values.sum(-1, where=there) / np.maximum(count, 1)
        squares = np.square(values - mean[..., None]).sum(-1, where=there)
        box = np.ix_(*(at[axis] for axis in self._axes))
        before, step = self._count[box], mean - self._mean[box]
        share = count / np.maximum(before + count, 1)
        self._squares[box] += squares + step**2 * before * share
        self._mean[box] += step * share
        self._count[box] += count

    def result(self) -> tuple[xr.Variable, xr.Variable, xr.Variable]:
        """The means, their errors and the counts. One trial has no error."""
        count = self._count
        mean = np.where(count > 0, self._mean, np.nan)
        error = np.sqrt(self._squares / np.where(count > 1, count * (count - 1.0), np.nan))
        return tuple(xr.Variable(self._axes, each) for each in (mean, error, count))  # type: ignore[return-value]


class Histogram:
    """How often each whole number below 2³² has come up, for each setting."""

    def __init__(self, sizes: dict[Any, int]) -> None:
        self.sizes = sizes
        self._numbers = np.arange(math.prod(sizes.values())).reshape(list(sizes.values()))
        self._tallies = [(np.empty(0, np.int64), np.empty(0, np.int64))]

    def add(self, at: Positions, values: np.ndarray) -> None:
        """As for `Mean`."""
        there, settings = ~np.isnan(values), self._numbers[np.ix_(*map(at.get, self.sizes))]
        keys = np.broadcast_to(settings[..., None] << 32, values.shape)[there]
        self._tallies.append(np.unique(keys | values[there].astype(np.int64), return_counts=True))
        lengths = [len(keys) for keys, _ in self._tallies]
        if sum(lengths[1:]) > lengths[0] / 2 + PORTION:
            self._merge()

    def samples(self) -> Iterator[tuple[int, np.ndarray]]:
        """The flat position of each setting that has values, and those values."""
        keys, counts = self._merge()
        edges = np.searchsorted(keys, np.arange(self._numbers.size + 1) << 32)
        for setting in np.flatnonzero(np.diff(edges)).tolist():
            its = slice(edges[setting], edges[setting + 1])
            yield setting, np.repeat(keys[its] % 2**32, counts[its])

    def _merge(self) -> tuple[np.ndarray, np.ndarray]:
        keys = np.unique(np.concatenate([keys for keys, _ in self._tallies]))
        counts = np.zeros(len(keys), np.int64)
        for some, times in self._tallies:
            counts[np.searchsorted(keys, some)] += times
        self._tallies = [(keys, counts)]
        return keys, counts
