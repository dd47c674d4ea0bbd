"""Which localization method to use where, from a summary in which each method is a baseline."""

import numpy as np
import xarray as xr

from spreadlab.kinds.localization.wording import MEASURES
from spreadlab.reporting.averages import CONFIDENCE


def leads(summary: xr.Dataset, metric: str = "precision") -> xr.DataArray:
    """1 where a method is significantly better than the baseline, −1 where worse, and else 0."""
    tested = summary.sel(metric=metric, drop=True)
    sign = MEASURES[metric].better * np.sign(tested.difference)
    return sign.where(tested.p_adjusted < 1 - CONFIDENCE, 0)


def contenders(summary: xr.Dataset, metric: str = "precision") -> xr.DataArray:
    """1 where no other method is significantly better, 0 where one is, and NaN without results."""
    beaten = (leads(summary, metric) < 0).any("baseline")
    return (1.0 - beaten).where(summary[metric].notnull()).rename("contender")


def winners(summary: xr.Dataset, metric: str = "precision") -> xr.DataArray:
    """Where a method is significantly better than every other that has results."""
    others = summary[metric].count("locator") - 1
    return ((leads(summary, metric) > 0).sum("baseline") == others) & (others > 0)


def advice(precision: xr.DataArray, contender: xr.DataArray) -> xr.DataArray:
    """The contenders in words, best first, with the best one's precision."""
    methods = precision.locator.values

    def in_words(means: np.ndarray, contends: np.ndarray) -> str | None:
        best = [i for i in np.argsort(-means, kind="stable") if contends[i] == 1]
        if not best:
            return None
        if means[best[0]] == 0:
            return "none"
        names = "any" if len(best) == len(methods) > 1 else ", ".join(methods[best])
        return f"{names} ({means[best[0]]:.2f})"

    along = [["locator"], ["locator"]]
    return xr.apply_ufunc(
        in_words,
        precision,
        contender,
        input_core_dims=along,
        vectorize=True,
        output_dtypes=[object],
    )
