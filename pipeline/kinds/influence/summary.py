"""Means over the repeats, and which rankings differ from a baseline."""

from typing import Any

import xarray as xr

from spreadlab.drawing.selection import selected
from spreadlab.reporting.averages import mean_and_error, paired_differences
from spreadlab.tasks.errors import unknown_name

MEASURES = ("kendall", "kendall_a", "monotonicity", "imprecision", "reach")
CEILINGS = {"kendall": "ceiling", "kendall_a": "ceiling_a"}


def scorecard(results: Any, *, measure: str = "reach", baseline: str | None = None) -> xr.Dataset:
    """Each ranking's mean on every measure, and a paired test of one against a baseline.

    Args:
        results: what `influence` or `open` returns, a selection from it, or a store's path.
        measure: the one to test: "reach", "imprecision", "kendall", "kendall_a" or "monotonicity".
        baseline: the label of the ranking to compare with. By default it is "degree", or the
            first ranking if that is not among them.

    Returns:
        Each measure and ceiling with its standard error, as `reach` and `reach_se`, and the number
        of `repeats`. `difference` is the tested measure less the baseline's on the same map and
        in the same outbreaks, with `difference_se`, a 95% interval from `difference_low` to
        `difference_high`, the `p_value` of a paired t-test, and `p_adjusted`, which allows for
        all the comparisons in `results` (Benjamini and Hochberg).

    Raises:
        InputError: if there is no such measure or baseline.

    >>> import spreadlab as sl
    >>> ds = sl.influence("ba", ["degree", "random"], infection=1, k=10, runs=64, client="serial")
    >>> card = sl.scorecard(ds).sel(ranking="random").squeeze()
    >>> bool(card.difference_high < 0)
    True
    """
    if measure not in MEASURES:
        raise unknown_name("measure", measure, MEASURES)
    ds = loaded(results)
    baseline = baseline_of(ds, baseline)
    card = xr.Dataset({"repeats": ds.reach.count("repeat")}, attrs={"baseline": baseline})
    for name in (*MEASURES, *CEILINGS.values()):
        card.update(mean_and_error(ds[name], "repeat"))
    others = ds[measure].where(ds.ranking != baseline)
    tested = paired_differences(others, ds[measure].sel(ranking=baseline, drop=True), "repeat")
    return card.assign(tested.drop_vars("pairs"))


def loaded(results: Any) -> xr.Dataset:
    """In memory, and without the axis `infection` if its one label means nothing to the spread."""
    ds = selected(results, "influence", {})
    if ds.sizes.get("infection") == 1 and ds.chance.isnull().all():
        return ds.isel(infection=0, drop=True)
    return ds


def baseline_of(ds: xr.Dataset, baseline: str | None) -> str:
    labels = ds.ranking.values.tolist()
    if baseline is None:
        return "degree" if "degree" in labels else labels[0]
    if baseline not in labels:
        raise unknown_name("baseline", baseline, labels)
    return baseline


def with_ratios(ds: xr.Dataset, baseline: str) -> xr.Dataset:
    """Adds, in percent, each repeat's `gain` over the baseline's reach on the same map.

    With results on the true map, `kept` is the reach over the ranking's own there.
    """
    ds = ds.assign(gain=100 * (ds.reach / ds.reach.sel(ranking=baseline, drop=True) - 1))
    if 0 in ds.d_J:
        ds = ds.assign(kept=100 * ds.reach / ds.reach.sel(d_J=0, drop=True))
    return ds
