"""Reducing results over their trials a portion at a time, so that memory stays small."""

import math
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from spreadlab.storage.schema import State

# About how many results are held at once.
PORTION = 2**19

Positions = dict[Any, np.ndarray]


def portions(
    ds: xr.Dataset, trial: str, outer: list[Any]
) -> Iterator[tuple[Positions, xr.Dataset]]:
    """The results that were asked for, loaded, with where they lie along each axis.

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
        yield box, ds.isel(_sliced(box)).compute().transpose(*sizes, trial)


def _sliced(box: Positions) -> dict[Any, Any]:
    """Slices where they will do, since they copy nothing."""
    return {
        axis: slice(at[0], at[-1] + 1) if len(at) and at[-1] - at[0] == len(at) - 1 else at
        for axis, at in box.items()
    }


class Mean:
    """A mean and its standard error for each setting. Portions merge as Chan and others give."""

    def __init__(self, sizes: dict[Any, int], *more: pd.Index) -> None:
        self._axes, self._more = list(sizes), [each.name for each in more]
        self._count = np.zeros([*sizes.values(), *map(len, more)], int)
        self._mean, self._squares = np.zeros(self._count.shape), np.zeros(self._count.shape)

    def add(self, at: Positions, values: np.ndarray, *more: int) -> None:
        """At one position of each further axis. The trials come last, and NaN is no trial."""
        there = ~np.isnan(values)
        count = there.sum(-1)
        mean = values.sum(-1, where=there) / np.maximum(count, 1)
        squares = np.square(values - mean[..., None]).sum(-1, where=there)
        box: Any = (*np.ix_(*(at[axis] for axis in self._axes)), *more)
        before, step = self._count[box], mean - self._mean[box]
        share = count / np.maximum(before + count, 1)
        self._squares[box] += squares + step**2 * before * share
        self._mean[box] += step * share
        self._count[box] += count

    def result(self, *names: str) -> dict[str, Any]:
        """The means, their errors and the counts, as far as there are names for them."""
        count = self._count
        mean = np.where(count > 0, self._mean, np.nan)
        error = np.sqrt(self._squares / np.where(count > 1, count * (count - 1.0), np.nan))
        named = zip(names, (mean, error, count), strict=False)
        return {name: ([*self._axes, *self._more], values) for name, values in named}


class Ranks:
    """Whole numbers above 0 for each setting, in the fewest bytes that hold them."""

    def __init__(self, sizes: dict[Any, int], trial: str, n_trials: int) -> None:
        self._axes, self._trial, self._n_trials = list(sizes), trial, n_trials
        self._settings = np.arange(math.prod(sizes.values())).reshape(list(sizes.values()))
        self._portions: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []

    def add(self, at: Positions, values: np.ndarray) -> None:
        """As for `Mean`."""
        settings = np.ravel(self._settings[np.ix_(*(at[axis] for axis in self._axes))])
        values = np.nan_to_num(values).reshape(len(settings), -1)
        packed = values.astype(np.min_scalar_type(int(values.max())))
        self._portions.append((settings, at[self._trial], packed))

    def samples(self) -> Iterator[tuple[int, np.ndarray]]:
        """The flat position of each setting that has values, and those values."""
        step = max(8 * PORTION // max(self._n_trials, 1), 1)
        for first in range(0, self._settings.size, step):
            rows = np.zeros((min(step, self._settings.size), self._n_trials), np.uint32)
            for settings, trials, packed in self._portions:
                these = slice(*np.searchsorted(settings, [first, first + step]))
                rows[np.ix_(settings[these] - first, trials)] = packed[these]
            for row in np.flatnonzero(rows.any(axis=1)).tolist():
                yield first + row, rows[row][rows[row] > 0]
