"""Means over trials, with their standard errors."""

import xarray as xr


def mean_and_error(values: xr.DataArray, trials: str) -> dict[str, xr.DataArray]:
    """`NAME` and `NAME_se`, over the trials that have a value. One trial has no error."""
    count = values.count(trials)
    mean = values.sum(trials) / count.where(count > 0)
    variance = ((values - mean) ** 2).sum(trials) / (count - 1).where(count > 1)
    return {f"{values.name}": mean, f"{values.name}_se": (variance / count) ** 0.5}
