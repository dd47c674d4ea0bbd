"""A finished run's precision, for the terminal."""

import numpy as np
import xarray as xr

from spreadlab.kinds.localization.summary import summarize
from spreadlab.kinds.localization.wording import idle, rows_of
from spreadlab.tasks.errors import counted

_NO_VALUE = "-"


def precision_table(ds: xr.Dataset) -> str:
    """A column for each d_J, or for each method if the map was never modified."""
    summary = summarize(ds[["state", "rank", "precision"]])
    asked = summary.trials + summary.unreachable + summary.failed > 0
    axes, is_modified = list(map(str, summary.trials.dims)), bool(summary.d_J.any())
    rows = rows_of(summary[["precision", "trials"]], axes, asked, set(axes) - {"modification"})
    unused = [axis for axis, mask in idle(summary).items() if mask.all()]
    rows = rows.droplevel(unused + ["d_J"] * (not is_modified))
    rows = rows[~rows.index.duplicated()]
    most = rows.trials.max()
    cells = rows.precision.map(lambda mean: _NO_VALUE if np.isnan(mean) else f"{mean:.3f}")
    fewer = rows.trials.between(1, most - 1)
    cells += rows.trials.map(" ({:,})".format).where(fewer, "")
    across = "d_J" if is_modified else "locator"
    # Put back in order afterwards, since `sort=False` misplaces the values in pandas 2.2.
    order = {"index": cells.index.droplevel(across).unique(), "columns": cells.index.unique(across)}
    table = cells.unstack(across).reindex(**order).fillna(_NO_VALUE)
    others = ", or of the number in brackets" if fewer.any() else ""
    return f"Precision, the mean of {counted(most, 'seed')}{others}\n{table.to_string()}"
