"""Table 3's measure, which depends on who takes part and so is worked out whenever it is read."""

from collections.abc import Collection
from typing import Any

import numpy as np
import xarray as xr

from spreadlab.drawing.selection import axes_but, identities
from spreadlab.kinds.competition.schema import EPIDEMICS, MATCHES, OVERLAPS
from spreadlab.storage.results import results_of
from spreadlab.storage.schema import State

_DIMS = {name: table.dims for table in (MATCHES, OVERLAPS, EPIDEMICS) for name in table.names}
_DIMS |= {"scored": MATCHES.dims[:-1], "scoring": ()}
# The axes of every contest and of its summaries. Any other is a setting, such as `p` or `d_J`.
_OWN_AXES = {axis for dims in _DIMS.values() for axis in dims} - {"protocol"}


class CompetitionResults(xr.Dataset):
    """A Dataset whose `performance` follows any selection, as no stored variable could."""

    __slots__ = ()

    @property
    def performance(self) -> xr.DataArray:
        """The mean coverage against the opponents that are selected, in percent."""
        meaning = "mean coverage against all the other rankings, in percent"
        by_repeat = performance_by_repeat(self).rename("performance")
        return mean_over(by_repeat, "repeat").drop_attrs().assign_attrs(long_name=meaning)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str | list) and "performance" in np.ravel(key).tolist():
            return self._plain()[key]
        return super().__getitem__(key)

    def to_netcdf(self, *arguments: Any, **options: Any) -> Any:
        return self._plain().to_netcdf(*arguments, **options)

    def to_zarr(self, *arguments: Any, **options: Any) -> Any:
        return self._plain().to_zarr(*arguments, **options)

    def _plain(self) -> xr.Dataset:
        """With `performance` as it stands, for whatever keeps only variables."""
        derived = {"performance": self.performance} if {"coverage", "scored"} <= set(self) else {}
        return xr.Dataset({**self.data_vars, **derived}, self.coords, self.attrs)

    def where(self, *arguments: Any, **options: Any) -> Any:
        """xarray's would blank out how matches are scored, and give a plain Dataset."""
        masked = super().where(*arguments, **options)
        for name in {"scoring", "scored"} & set(self):
            masked[name] = self[name].sel({axis: masked[axis] for axis in self[name].dims})
        return CompetitionResults(masked.data_vars, masked.coords, self.attrs)


def with_performance(ds: xr.Dataset) -> xr.Dataset:
    """Mark the matches that are `scored`, before anything is selected. One protocol is no axis."""
    if "scoring" not in ds.dims:
        protocols = identities(ds, "protocol")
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


def competition_results(results: Any, *axes: Any) -> xr.Dataset:
    """From what `compete` or `open` returns, or a store's path. Its trials and `axes` are axes."""
    ds = results_of(results, "competition")
    return with_axes(ds if "scored" in ds else with_performance(ds), ["repeat", "sir_run", *axes])


def with_axes(ds: xr.Dataset, axes: Collection[Any]) -> xr.Dataset:
    """Make an axis again of each label that `sel` picked, in the variables that lay along it."""
    ds = ds.expand_dims([axis for axis in ds.coords if axis in axes and not ds[axis].ndim])
    for name in _DIMS.keys() & set(ds):
        foreign = dict.fromkeys(_OWN_AXES.difference(_DIMS[name]), 0)
        ds[name] = ds[name].variable.isel(foreign, missing_dims="ignore")
    return ds


def setting_axes(ds: xr.Dataset) -> list[str]:
    """The protocol, if it is an axis, and each setting that was given as a list."""
    return axes_but(ds, *_OWN_AXES)


def performance_by_repeat(ds: xr.Dataset, variable: str = "coverage") -> xr.DataArray:
    """Missing unless the ranking has met every other one that plays on that network."""
    return _scored_mean(ds, variable, "opponent", "priority")


def head_to_head_by_repeat(ds: xr.Dataset, variable: str = "coverage") -> xr.DataArray:
    """Coverage under the protocol's scoring: over both priorities, or where it picked second."""
    return _scored_mean(ds, variable, "priority")


def _scored_mean(ds: xr.Dataset, variable: str, *axes: str) -> xr.DataArray:
    share = mean_over(ds.scored, *axes)
    total = mean_over(ds[variable].where(ds.scored, 0), *axes, skipna=False)
    return (total / share.where(share > 0)).rename(variable)


def mean_over(values: xr.DataArray, *axes: str, skipna: bool = True) -> xr.DataArray:
    """Over those of the axes that a selection has left."""
    return values.astype(float).mean([axis for axis in axes if axis in values.dims], skipna=skipna)
