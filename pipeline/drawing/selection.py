"""Narrowing results down to what one figure can show."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr

from spreadlab.storage.results import half_of
from spreadlab.storage.schema import NUMBER_AXES, SCHEMAS, TRIAL_AXES
from spreadlab.tasks.errors import InputError, unknown_name


class NothingToDraw(InputError):
    """The results that a figure needs are not there, or not yet."""


def selected(results: Any, half: str, where: Mapping[str, Any]) -> xr.Dataset:
    """The given labels of one half of a study. An axis with one label is still an axis."""
    ds = half_of(results, half)
    axes = list(dict.fromkeys(axis for table in SCHEMAS[half].tables for axis in table.dims))
    ds = ds.expand_dims([axis for axis in axes if axis not in ds.dims and axis in ds.coords])
    for keyword, wanted in where.items():
        axis = "locator" if keyword == "method" else keyword
        if axis not in axes:
            raise unknown_name("axis", axis, axes)
        labels = list(wanted) if np.ndim(wanted) else [wanted]
        for label in labels:
            if label not in ds.indexes[axis]:
                known = ds.indexes[axis][:20] if axis in TRIAL_AXES else ds.indexes[axis]
                raise unknown_name(axis, label, map(str, known))
        ds = ds.sel({axis: labels})
    return ds


def settings(values: xr.DataArray, axes: Sequence[str]) -> list[dict[str, Any]]:
    """The combinations of labels that have values: high numbers first, and names in their order."""
    present = values.notnull().any(set(values.dims) - set(axes)).transpose(*axes)
    present = present.sortby([axis for axis in axes if axis in NUMBER_AXES], ascending=False)
    labels = [present[axis].values.tolist() for axis in axes]
    return [
        {axis: along[i] for axis, along, i in zip(axes, labels, position, strict=True)}
        for position in np.argwhere(present.values)
    ]


def first_setting(ds: xr.Dataset, variable: str, axes: Sequence[str]) -> xr.Dataset:
    """Fix the axes that a figure has no room for, at the first of their `settings`."""
    found = settings(ds[variable], axes)
    if not found:
        raise NothingToDraw(f"there is no finished {variable} in this selection")
    return ds.sel(found[0])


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


def catalogue(ds: xr.Dataset) -> dict[str, str | None]:
    """Each network's name in the catalogue, if it is from there."""
    return {label: about["catalogue"] for label, about in json.loads(ds.attrs["networks"]).items()}


def is_model(ds: xr.Dataset, network: str) -> bool:
    return bool({"name", "source"} & set(identities(ds, "network")[network]))


def setting_text(setting: Mapping[str, Any]) -> str:
    """
    >>> setting_text({"beta": 0.5, "r": 0.1})
    'β = 0.5, r = 0.1'
    """
    return ", ".join(f"{'β' if axis == 'beta' else axis} = {x:g}" for axis, x in setting.items())
