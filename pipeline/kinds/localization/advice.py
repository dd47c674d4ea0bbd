"""Which localization method to use where."""

import numpy as np
import xarray as xr

from spreadlab.kinds.localization.figures import STANDARD_ERRORS
from spreadlab.kinds.localization.summary import summarize


def contenders(ds: xr.Dataset) -> xr.DataArray:
    """1 where no other method is clearly more precise, 0 where one is, and NaN without results.

    Clearly is by three standard errors of the difference, on the seeds that both have finished.
    """
    beaten = xr.DataArray(False)
    for rival in ds.locator.values:
        paired = summarize(ds, baseline=rival)
        beaten = beaten | (paired.difference + STANDARD_ERRORS * paired.difference_se < 0)
    return (1.0 - beaten).where(paired.trials > 0).rename("contender")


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
