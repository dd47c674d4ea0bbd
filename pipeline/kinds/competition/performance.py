"""Table 3's measure, derived when results are read so that it is never stale."""

import json

import xarray as xr

from spreadlab.storage.schema import State


def with_performance(ds: xr.Dataset) -> xr.Dataset:
    """Add each protocol's `scoring` as a coordinate, and `performance`."""
    protocols = json.loads(ds.attrs["identities"])["protocol"]
    scoring = [protocols[label]["scoring"] for label in ds.protocol.values]
    ds = ds.assign_coords(scoring=("protocol", scoring))
    performance = performance_by_repeat(ds).mean("repeat")
    meaning = "mean coverage against all the other rankings, in percent"
    return ds.assign(performance=performance.drop_attrs().assign_attrs(long_name=meaning))


def head_to_head_by_repeat(ds: xr.Dataset, variable: str = "coverage") -> xr.DataArray:
    """Coverage under the protocol's scoring: over both priorities, or where it picked second."""
    first, second = (ds[variable].sel(priority=side, drop=True) for side in ("first", "second"))
    return second.where(ds.scoring == "second", (first + second) / 2).rename(variable)


def performance_by_repeat(ds: xr.Dataset, variable: str = "coverage") -> xr.DataArray:
    """Missing unless the ranking has met every other one that plays on that network."""
    coverage = head_to_head_by_repeat(ds, variable)
    plays = (ds.state != State.UNASKED).any(["ranking", "priority", "repeat"])
    unplayed = plays & (ds.ranking != ds.opponent) & coverage.isnull()
    return coverage.mean("opponent").where(~unplayed.any("opponent"))
