"""From single trials to the first paper's measures."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr

from spreadlab.inputs.values import fractions
from spreadlab.reporting.averages import mean_and_error
from spreadlab.storage.results import half_of
from spreadlab.storage.schema import State
from spreadlab.tasks.errors import unknown_name
from spreadlab.tasks.localization.score import credible_set_size


def summarize(
    results: Any, *, alpha: float | Sequence[float] = 0.75, baseline: str | None = None
) -> xr.Dataset:
    """Reduce a sweep over its seeds. Only finished trials count.

    Args:
        results: what `sweep` or `open` returns, or a selection from it.
        alpha: the confidence of the credible set size; several give an `alpha` axis.
        baseline: a method to compare the others with, on the seeds that both have finished.

    Returns:
        `precision` and `precision_se`, `css`, the counts `trials`, `unreachable` and `failed`, and
        the means and standard errors of `d_J_actual`, `largest_component` and `other_components`
        (over the trials that have other components). With a baseline, also `difference`,
        `difference_se` and `pairs`.
    """
    ds = half_of(results, "localization")
    needed = ["seed"] if baseline is None else ["seed", "locator"]
    ds = ds.expand_dims([axis for axis in needed if axis not in ds.dims])
    done = ds.state == State.DONE
    precision = ds.precision.where(done)
    summary = xr.Dataset(
        {
            **mean_and_error(precision, "seed"),
            "css": _css(ds["rank"].where(done), alpha),
            "trials": done.sum("seed"),
            "unreachable": (ds.state == State.UNREACHABLE).sum("seed"),
            "failed": (ds.state == State.FAILED).sum("seed"),
            **mean_and_error(ds.d_J_actual, "seed"),
            **mean_and_error(ds.largest_component, "seed"),
            **mean_and_error(ds.other_components.where(lambda size: size > 0), "seed"),
        }
    )
    if baseline is not None:
        methods = ds.locator.values.tolist()
        if baseline not in methods:
            raise unknown_name("baseline", baseline, methods)
        difference = precision - precision.sel({"locator": baseline}, drop=True)
        summary.update(mean_and_error(difference.rename("difference"), "seed"))
        summary["pairs"] = difference.count("seed")
    return summary.drop_attrs().assign_attrs(ds.attrs)


def _css(ranks: xr.DataArray, alpha: float | Sequence[float]) -> xr.DataArray:
    levels = fractions("alpha", alpha, "(0, 1]")
    along = xr.DataArray(levels, {"alpha": levels})
    css = xr.apply_ufunc(
        credible_set_size,
        ranks,
        along,
        input_core_dims=[["seed"], []],
        vectorize=True,
        output_dtypes=[float],
    )
    return css if np.ndim(alpha) else css.squeeze("alpha")
