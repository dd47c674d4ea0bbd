"""From single trials to the measures of a method."""

from collections.abc import Sequence
from itertools import product, takewhile
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from spreadlab.drawing.selection import axes_but
from spreadlab.inputs.values import counts, fractions
from spreadlab.reporting.averages import t_tests
from spreadlab.reporting.tallies import Mean, Ranks, portions
from spreadlab.storage.results import results_of
from spreadlab.storage.schema import State
from spreadlab.tasks.errors import InputError, unknown_name
from spreadlab.tasks.localization.score import credible_set_size

# Any others come before these, and a chunk of a store holds one label of each.
INNER_AXES = ("beta", "r", "modification", "d_J", "seed", "locator")
_COUNTS = {"trials": State.DONE, "unreachable": State.UNREACHABLE, "failed": State.FAILED}
_NO_MEANS = ("state", "rank")


def summarize(
    results: Any,
    *,
    alpha: float | Sequence[float] = 0.75,
    top: int | Sequence[int] = 5,
    baseline: str | Sequence[str] | None = None,
    metric: str | Sequence[str] = "precision",
) -> xr.Dataset:
    """Reduce a sweep over its seeds. Only finished trials count.

    A list for any setting gives an axis of its name. Results of any size are read a part at a time.

    Args:
        results: what `sweep` or `open` returns, a selection from it, or a store's path.
        alpha: the confidence of the credible set size.
        top: how many suspects `top_k` allows a method.
        baseline: a method to compare the others with, on the seeds that both have finished.
        metric: what to compare them by, such as "top_k" or "distance".

    Returns:
        The counts `trials`, `unreachable` and `failed`; `css`; and the mean `NAME` and standard
        error `NAME_se` of `precision`, of `top_k` (the source is among the top suspects, with ties
        counted against it) and of every other variable, whose count is `NAME_trials`.
        `other_components` is over the trials that have any.

        With a baseline, also each method's `difference` from it, with `difference_se`, `pairs`, the
        95% interval from `difference_low` to `difference_high`, the `p_value` of a paired t-test,
        and `p_adjusted`, which is corrected for all the comparisons by that metric in the result
        (Benjamini and Hochberg). So select the settings of one table first.

    Raises:
        InputError: if a setting is out of range, or names no method or variable of the results.

    Example:
        >>> import spreadlab as sl
        >>> ds = sl.sweep("ba", seeds=20, client="serial", progress=False)
        >>> summary = sl.summarize(ds, top=[1, 3], baseline="pearson")
        >>> int(summary.pairs.max()), summary.top_k.sizes["top"]
        (20, 2)
    """
    ds = results_of(results, "localization")
    needed = ["seed"] if baseline is None else ["seed", "locator"]
    ds = ds.expand_dims([axis for axis in needed if axis not in ds.dims])
    ds = ds.drop_vars([name for name in ds if not _is_of_trials(ds, name)])
    levels = _axis("alpha", alpha, fractions("alpha", alpha, "(0, 1]"), ds)
    tops = _axis("top", top, counts("top", top), ds)
    if baseline is None:
        none = (pd.Index([], name=name) for name in ("_metric", "_baseline"))
        summary = _reduced(ds, levels, tops, *none).drop_dims(["_metric", "_baseline"])
    else:
        measures = [name for name in ds if "locator" in ds[name].dims and name not in _NO_MEANS]
        metrics = _names("metric", metric, ["top_k", *measures], ds)
        rivals = _names("baseline", baseline, ds.locator.values.tolist(), ds)
        if "top_k" in metrics and len(tops) > 1:
            raise InputError("to compare methods by top_k, give one top")
        summary = _reduced(ds, levels, tops, metrics, rivals)
        others = summary.difference.where(summary.locator != summary[rivals.name])
        family = axes_but(others, metrics.name)
        summary.update(t_tests(others, summary.difference_se, summary.pairs, family))
    lone = [axis for axis in map(str, summary.dims) if axis.startswith("_")]
    summary, given = summary.squeeze(lone).drop_vars(lone), {"alpha": levels[0], "top": tops[0]}
    return summary.assign_coords({key: given[key] for key in given if key not in summary.coords})


def count_of(summary: xr.Dataset, measure: str) -> xr.DataArray:
    """How many trials stand behind a measure."""
    return summary.get(f"{measure}_trials", summary.trials)


def _is_of_trials(ds: xr.Dataset, name: Any) -> bool:
    """Any number that a user added along the seeds is averaged too."""
    along = set(ds[name].dims)
    return "seed" in along and along <= set(ds.state.dims) and ds[name].dtype.kind in "biuf"


def _axis(name: str, given: Any, labels: list[Any], ds: xr.Dataset) -> pd.Index:
    """One value gets an axis too, whose name marks it to be dropped at the end."""
    if np.ndim(given) and name in ds.coords:
        raise InputError(f"these results have an axis {name!r} of their own: give one {name}")
    return pd.Index(labels, name=name if np.ndim(given) else f"_{name}")


def _names(name: str, given: Any, known: list[Any], ds: xr.Dataset) -> pd.Index:
    if not (labels := np.ravel(given).tolist()):
        raise InputError(f"{name} is empty: give at least one value")
    for label in set(labels) - set(known):
        raise unknown_name(name, label, known)
    return _axis(name, given, labels, ds)


def _reduced(
    ds: xr.Dataset, levels: pd.Index, tops: pd.Index, metrics: pd.Index, rivals: pd.Index
) -> xr.Dataset:
    """Every count, mean and difference, from a portion of the trials at a time."""
    cells = {axis: size for axis, size in ds.state.sizes.items() if axis != "seed"}
    tallies = {name: np.zeros(list(cells.values()), int) for name in _COUNTS}
    means = {
        str(name): Mean({axis: cells[axis] for axis in cells if axis in ds[name].dims})
        for name in ds
        if name not in _NO_MEANS
    }
    ranks, hits = Ranks(cells, "seed", ds.sizes["seed"]), Mean(cells, tops)
    differences = Mean(cells, metrics, rivals)
    outer = list(takewhile(lambda axis: axis not in INNER_AXES, ds.state.dims))
    for at, portion in portions(ds, "seed", outer):
        state = portion.state.values
        for name, counted in _COUNTS.items():
            tallies[name][np.ix_(*map(at.get, cells))] += (state == counted).sum(-1)
        done = state == State.DONE
        values = {name: _finished(portion[name], done) for name in ("rank", *means)}
        ranks.add(at, values["rank"])
        for name, mean in means.items():
            mean.add(at, values[name])
        for place, k in enumerate(tops):
            values["top_k"] = np.where(done, values["rank"] <= k, np.nan)
            hits.add(at, values["top_k"], place)
        for (row, name), (column, rival) in product(enumerate(metrics), enumerate(rivals)):
            if (is_rival := portion.locator.values == rival).any():
                theirs = values[name].compress(is_rival, portion.state.get_axis_num("locator"))
                differences.add(at, values[name] - theirs, row, column)

    found: dict[str, Any] = {}
    for name, mean in means.items():
        found |= mean.result(name, f"{name}_se", f"{name}_trials")
    found.pop("precision_trials", None)
    css = np.full((*cells.values(), len(levels)), np.nan)
    for setting, sample in ranks.samples():
        css.reshape(-1, len(levels))[setting] = [credible_set_size(sample, x) for x in levels]
    found |= hits.result("top_k", "top_k_se") | {"css": ([*cells, levels.name], css)}
    found |= {name: (list(cells), tally) for name, tally in tallies.items()}
    found |= differences.result("difference", "difference_se", "pairs")
    extra = {each.name: each for each in (levels, tops, metrics, rivals)}
    return ds.drop_dims("seed").assign_coords(extra).assign(found)


def _finished(variable: xr.DataArray, done: np.ndarray) -> np.ndarray:
    """NaN for the trials that do not count."""
    values = variable.values
    if variable.name == "other_components":
        return np.where(values > 0, values, np.nan)
    return np.where(done, values, np.nan) if values.ndim == done.ndim else values
