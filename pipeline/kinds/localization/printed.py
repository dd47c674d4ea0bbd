"""A finished run's precision, for the terminal."""

import json

import numpy as np
import xarray as xr

from spreadlab.storage.schema import State

_ENTRIES_AT_ONCE = 4_000_000
_NO_VALUE = "-"


def precision_table(ds: xr.Dataset) -> str:
    """Summed a few seeds at a time, so that any number of them fits in memory."""
    step = max(_ENTRIES_AT_ONCE * ds.sizes["seed"] // ds.state.size, 1)
    total = trials = asked = xr.DataArray(0)
    for start in range(0, ds.sizes["seed"], step):
        part = ds[["precision", "state"]].isel(seed=slice(start, start + step)).compute()
        total = total + part.precision.sum("seed")
        trials = trials + (part.state == State.DONE).sum("seed")
        asked = asked + (part.state != State.UNASKED).sum("seed")
    rows = xr.Dataset({"mean": total / trials.where(trials > 0), "trials": trials}).to_dataframe()
    rows = rows[asked.values.ravel() > 0]
    most = rows["trials"].max()
    cells = rows["mean"].map(lambda mean: _NO_VALUE if np.isnan(mean) else f"{mean:.3f}")
    fewer = rows["trials"].between(1, most - 1)
    cells += rows["trials"].map(" ({:,})".format).where(fewer, "")
    table = cells.unstack("d_J", sort=False).fillna(_NO_VALUE)
    spreads = json.loads(ds.attrs["identities"])["spread"].values()
    if ds.sizes["beta"] == 1 and all("beta" in each.get("ignores", ()) for each in spreads):
        table = table.droplevel("beta")
    others = ", or of the number in brackets" if fewer.any() else ""
    return f"Precision, the mean of {most:,} seeds{others}\n{table.to_string()}"
