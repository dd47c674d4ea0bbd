"""From single trials to the measures of a method."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import numpy as np
import xarray as xr

from spreadlab.inputs.values import fractions, whole_number
from spreadlab.reporting.averages import t_tests
from spreadlab.reporting.tallies import Mean, Ranks, portions
from spreadlab.storage.results import results_of
from spreadlab.storage.schema import State
from spreadlab.tasks.errors import InputError, unknown_name
from spreadlab.tasks.localization.score import credible_set_size

# Any others come before these, and a chunk of a store holds one label of each.
INNER_AXES = ("beta", "r", "modification", "d_J", "seed", "locator")
_COUNTS = {"trials": State.DONE, "unreachable": State.UNREACHABLE, "failed": State.FAILED}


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
    tops = _axis("top", top, [whole_number("top", k, 1) for k in np.ravel(top).tolist()], ds)
    rivals, metrics = np.ravel([] if baseline is None else baseline), np.ravel(metric).tolist()
    tally = _Tally(ds, tops, rivals.tolist(), metrics if rivals.size else [])
    for at, portion in portions(ds, "seed", _outer_axes(ds)):
        tally.add(at, portion)
    summary = ds.drop_dims("seed").assign(tally.measures(levels))
    if rivals.size:
        along = _axis("metric", metric, metrics, ds), _axis("baseline", baseline, rivals, ds)
        summary.update(tally.comparisons(summary, *along))
    lone = [axis for axis in map(str, summary.dims) if axis.startswith("_")]
    summary = summary.squeeze(lone).drop_vars(lone, errors="ignore")
    given = {"alpha": levels[0].item(), "top": tops[0].item()}
    return summary.assign_coords(
        {name: given[name] for name in given if name not in summary.coords}
    )


def count_of(summary: xr.Dataset, measure: str) -> xr.DataArray:
    """How many trials stand behind a measure."""
    return summary.get(f"{measure}_trials", summary.trials)


def _is_of_trials(ds: xr.Dataset, name: Any) -> bool:
    """Any number that a user added along the seeds is averaged too."""
    along = set(ds[name].dims)
    return "seed" in along and along <= set(ds.state.dims) and ds[name].dtype.kind in "biuf"


def _outer_axes(ds: xr.Dataset) -> list[Any]:
    return list(takewhile(lambda axis: axis not in INNER_AXES, ds.state.dims))


def _axis(name: str, given: Any, labels: Any, ds: xr.Dataset) -> xr.DataArray:
    """One value gets an axis too, whose name marks it to be dropped at the end."""
    if not len(labels):
        raise InputError(f"{name} is empty: give at least one value")
    if np.ndim(given) and name in ds.coords:
        raise InputError(f"these results have an axis {name!r} of their own: give one {name}")
    axis = name if np.ndim(given) else f"_{name}"
    return xr.DataArray(labels, {axis: labels}, name=axis)


class _Tally:
    """All that the summary needs of the portions seen so far."""

    def __init__(
        self, ds: xr.Dataset, tops: xr.DataArray, rivals: list[str], metrics: list[str]
    ) -> None:
        def sizes(name: Any) -> dict[Any, int]:
            return {
                axis: ds.sizes[axis]
                for axis in ds.state.dims
                if axis in set(ds[name].dims) - {"seed"}
            }

        self._tops, self._cells = tops, sizes("state")
        self._counts = {name: np.zeros(list(self._cells.values()), int) for name in _COUNTS}
        self._ranks = Ranks(self._cells, "seed", ds.sizes["seed"])
        self._means = {str(name): Mean(sizes(name)) for name in ds if name not in ("state", "rank")}
        self._hits = [Mean(self._cells) for _ in tops]
        known = ["top_k", *(name for name in self._means if "locator" in ds[name].dims)]
        for name in metrics:
            if name not in known:
                raise unknown_name("metric", name, known)
        if "top_k" in metrics and len(tops) > 1:
            raise InputError("to compare methods by top_k, give one top")
        for name in rivals:
            if name not in ds.indexes["locator"]:
                raise unknown_name("baseline", name, ds.indexes["locator"])
        self._differences = {
            (name, rival): Mean(self._cells) for name in metrics for rival in rivals
        }

    def add(self, at: dict[Any, np.ndarray], portion: xr.Dataset) -> None:
        state = portion.state
        for name, counted in _COUNTS.items():
            self._counts[name][np.ix_(*map(at.get, self._cells))] += (state.values == counted).sum(
                -1
            )
        done = state.values == State.DONE

        def finished(name: str) -> np.ndarray:
            values = portion[name].values
            if name == "other_components":
                return np.where(values > 0, values, np.nan)
            return np.where(done, values, np.nan) if values.ndim == done.ndim else values

        ranks, values = finished("rank"), {name: finished(name) for name in self._means}
        self._ranks.add(at, ranks)
        for name, mean in self._means.items():
            mean.add(at, values[name])
        for k, mean in zip(self._tops.values, self._hits, strict=True):
            values["top_k"] = np.where(done, ranks <= k, np.nan)
            mean.add(at, values["top_k"])
        for (name, rival), mean in self._differences.items():
            if rival in portion.indexes["locator"]:
                position = portion.indexes["locator"].get_loc(rival)
                theirs = values[name].take([position], state.get_axis_num("locator"))
                mean.add(at, values[name] - theirs)

    def measures(self, levels: xr.DataArray) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for name, mean in self._means.items():
            found[name], found[f"{name}_se"], found[f"{name}_trials"] = mean.result()
        found.pop("precision_trials", None)
        hits, errors, _ = zip(*(mean.result() for mean in self._hits), strict=True)
        for name, parts in {"top_k": hits, "top_k_se": errors}.items():
            found[name] = xr.concat(map(xr.DataArray, parts), self._tops).transpose(
                *self._cells, ...
            )
        css = np.full((self._counts["trials"].size, len(levels)), np.nan)
        for setting, ranks in self._ranks.samples():
            css[setting] = [credible_set_size(ranks, level) for level in levels.values]
        css = css.reshape(*self._cells.values(), len(levels))
        found["css"] = xr.DataArray(css, levels.coords, [*self._cells, levels.name])
        return found | {name: (list(self._cells), counts) for name, counts in self._counts.items()}

    def comparisons(
        self, summary: xr.Dataset, metrics: xr.DataArray, rivals: xr.DataArray
    ) -> xr.Dataset:
        def tested(metric: str) -> xr.Dataset:
            names = ("difference", "difference_se", "pairs")
            results = (self._differences[metric, rival].result() for rival in rivals.values)
            means = xr.concat(
                [xr.Dataset(dict(zip(names, each, strict=True))) for each in results], rivals
            )
            others = means.difference.where(summary.locator != rivals)
            return means.assign(t_tests(others, means.difference_se, means.pairs))

        return xr.concat(map(tested, metrics.values), metrics).transpose(*self._cells, ...)
