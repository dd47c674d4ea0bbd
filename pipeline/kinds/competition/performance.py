"""Table 3's measure, which depends on who takes part and so is worked out whenever it is read."""

import json
from typing import Any

import numpy as np
import xarray as xr

from spreadlab.storage.schema import State

# The axes of every contest and of its summaries. Any other is a setting, such as `p` or `d_J`.
_OWN_AXES = {"network", "ranking", "opponent", "priority", "repeat", "top", "sir_run"}


class CompetitionResults(xr.Dataset):
    """A Dataset whose `performance` follows any selection, as no stored variable could."""

    __slots__ = ()

    @property
    def performance(self) -> xr.DataArray:
        """The mean coverage against the opponents that are selected, in percent."""
        meaning = "mean coverage against all the other rankings, in percent"
        by_repeat = performance_by_repeat(self).rename("performance")
        return _mean(by_repeat, "repeat").drop_attrs().assign_attrs(long_name=meaning)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str | list) and "performance" in np.ravel(key).tolist():
            return xr.Dataset(self.data_vars).assign(performance=self.performance)[key]
        return super().__getitem__(key)

    def where(self, *arguments: Any, **options: Any) -> Any:
        """xarray's would blank out how matches are scored, and give a plain Dataset."""
        masked = super().where(*arguments, **options)
        for name in {"scoring", "scored"} & set(self):
            masked[name] = self[name].sel({axis: masked[axis] for axis in self[name].dims})
        return CompetitionResults(masked.data_vars, masked.coords, self.attrs)


def with_performance(ds: xr.Dataset) -> xr.Dataset:
    """Mark the matches that are `scored`, before anything is selected. One protocol is no axis."""
    if "scoring" not in ds.dims:
        protocols = json.loads(ds.attrs["identities"])["protocol"]
        scoring = [protocols[label]["scoring"] for label in ds.protocol.values.ravel()]
        ds = ds.assign(scoring=(ds.protocol.dims, np.array(scoring).reshape(ds.protocol.shape)))
    if ds.sizes.get("protocol") == 1:
        ds = ds.squeeze("protocol")
    entered = (ds.state != State.UNASKED).any(["ranking", "priority", "repeat"])
    scored = (
        entered & (ds.ranking != ds.opponent) & ((ds.scoring == "both") | (ds.priority == "second"))
    )
    scored = scored.transpose(*ds.state.dims, missing_dims="ignore").drop_attrs()
    ds = ds.assign(scored=scored.assign_attrs(long_name="whether performance needs the match"))
    return CompetitionResults(ds.data_vars, ds.coords, ds.attrs)


def setting_axes(ds: xr.Dataset) -> list[str]:
    """The protocol, if it is an axis, and each setting that was given as a list."""
    return [str(axis) for axis in ds.dims if axis not in _OWN_AXES]


def performance_by_repeat(ds: xr.Dataset, variable: str = "coverage") -> xr.DataArray:
    """Missing unless the ranking has met every other one that plays on that network."""
    return _scored_mean(ds, variable, "opponent", "priority")


def head_to_head_by_repeat(ds: xr.Dataset, variable: str = "coverage") -> xr.DataArray:
    """Coverage under the protocol's scoring: over both priorities, or where it picked second."""
    return _scored_mean(ds, variable, "priority")


def margin_by_repeat(ds: xr.Dataset) -> xr.DataArray:
    """By how many points a ranking's head-to-head coverage exceeds its opponent's against it.

    Under either scoring that is twice the excess over 50, taken over both priorities.
    """
    return 2 * _mean(ds.coverage, "priority", skipna=False) - 100


def _scored_mean(ds: xr.Dataset, variable: str, *axes: str) -> xr.DataArray:
    share = _mean(ds.scored, *axes)
    total = _mean(ds[variable].where(ds.scored, 0), *axes, skipna=False)
    return (total / share.where(share > 0)).rename(variable)


def _mean(values: xr.DataArray, *axes: str, skipna: bool = True) -> xr.DataArray:
    """Over those of the axes that a selection has left."""
    return values.astype(float).mean([axis for axis in axes if axis in values.dims], skipna=skipna)
