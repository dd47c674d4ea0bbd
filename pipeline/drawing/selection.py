"""Narrowing results down to what one figure can show."""

import json
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
import xarray as xr

from spreadlab.storage.results import results_of
from spreadlab.tasks.errors import InputError, unknown_name

_MOST_LISTED = 30
_SYMBOLS = {"beta": "β", "told_beta": "told β"}


class NothingToDraw(InputError):
    """The results that a figure needs are not there, or not yet."""


def selected(results: Any, kind: str, where: Mapping[str, Any]) -> xr.Dataset:
    """The given labels of one kind of study, in memory. An axis with one label is still an axis."""
    return with_all_axes(narrowed(results_of(results, kind), where))


def narrowed(ds: xr.Dataset, where: Mapping[str, Any]) -> xr.Dataset:
    """The given labels, with nothing loaded. A number may be off in its last digits."""
    for keyword, wanted in where.items():
        axis = "locator" if keyword == "method" else keyword
        if axis not in ds.coords:
            raise unknown_name("axis", axis, map(str, ds.coords))
        known = np.atleast_1d(ds[axis].values)
        several = np.ndim(wanted) > 0
        labels = np.asarray(wanted, object) if several else [np.asarray(wanted, object).item()]
        positions = [_position(axis, known, label) for label in labels]
        ds = ds.isel({axis: positions}, missing_dims="ignore")
    return ds


def _position(axis: str, known: np.ndarray, label: Any) -> int:
    if known.dtype.kind == "f" and isinstance(label, Real):
        # Wide enough for a float32, and the nearest wins.
        gaps = np.abs(known - float(label))
        found = (gaps == gaps.min()) & (gaps <= 1e-6 * abs(float(label)) + 1e-12)
    else:
        found = known.astype(object) == label
    if not found.any():
        raise unknown_name(axis, label, map(str, known[:_MOST_LISTED]))
    return int(found.argmax())


def with_all_axes(ds: xr.Dataset) -> xr.Dataset:
    """Make an axis again of each label that `sel` picked. This loads the values."""
    return ds.expand_dims([axis for axis, along in ds.coords.items() if not along.ndim])


def axes_but(values: xr.DataArray | xr.Dataset, *taken: str) -> list[str]:
    return [str(axis) for axis in values.dims if axis not in taken]


def is_numeric(along: xr.DataArray) -> bool:
    return along.dtype.kind in "iuf"


def settings(values: xr.DataArray, axes: Sequence[str]) -> list[dict[str, Any]]:
    """The combinations of labels that have values: high numbers first, and names in their order."""
    present = values.notnull().any(set(values.dims) - set(axes)).transpose(*axes)
    if numeric := [axis for axis in axes if is_numeric(present[axis])]:
        present = present.sortby(numeric, ascending=False)
    labels = [present[axis].values.tolist() for axis in axes]
    return [
        {axis: along[i] for axis, along, i in zip(axes, labels, position, strict=True)}
        for position in np.argwhere(present.values)
    ]


def held_at(
    values: xr.DataArray, axes: Sequence[str], near: Mapping[str, float] = {}
) -> dict[str, Any]:
    """For the axes that a figure has no room for: the first of their `settings`, or the nearest."""
    found = settings(without_gaps(values), axes)
    return min(found, key=lambda at: [abs(at[axis] - near[axis]) for axis in near if axis in at])


def without_gaps(values: xr.DataArray, *axes: str) -> xr.DataArray:
    """Leave out the labels that have no value at all."""
    if not values.notnull().any():
        raise NothingToDraw(f"there is no finished {values.name} in this selection")
    for axis in axes:
        values = values.dropna(axis, how="all")
    return values


def identities(ds: xr.Dataset, kind: str) -> dict[str, dict[str, Any]]:
    """What stands behind each label of this kind. A built-in has a `name`."""
    return json.loads(ds.attrs["identities"]).get(kind, {})


def setting_text(setting: Mapping[str, Any]) -> str:
    """
    >>> setting_text({"beta": 0.5, "N": 1000000, "placement": "degree"})
    'β = 0.5, N = 1000000, placement = degree'
    """
    return ", ".join(f"{symbol(axis)} = {label_text(label)}" for axis, label in setting.items())


def symbol(axis: str) -> str:
    return _SYMBOLS.get(axis, axis)


def label_text(label: Any) -> str:
    return f"{label:.10g}" if isinstance(label, float) else str(label)


def count_text(counts: Any, trial: str = "") -> str:
    """How many trials stand behind the values that have any.

    >>> count_text([0, 24, 1000]), count_text([7, 10], "repeat"), count_text([1], "run")
    ('24 to 1,000', '7 to 10 repeats', '1 run')
    """
    some = np.asarray(counts)[np.asarray(counts) > 0]
    fewest, most = (int(some.min()), int(some.max())) if some.size else (0, 0)
    number = f"{fewest:,}" if fewest == most else f"{fewest:,} to {most:,}"
    return f"{number} {trial}{'s' * (most != 1)}" if trial else number


def capitalized(words: str) -> str:
    """`str.capitalize` would put the rest in lower case."""
    return words[0].upper() + words[1:]
