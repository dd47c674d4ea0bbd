"""Means over the repeats, and which rankings differ from a baseline."""

from typing import Any

import xarray as xr

from spreadlab.drawing.selection import selected, setting_text
from spreadlab.reporting.averages import against, mean_and_error
from spreadlab.tasks.errors import unknown_name

MEASURES = ("kendall", "kendall_a", "monotonicity", "imprecision", "reach")
CEILINGS = {"kendall": "ceiling", "kendall_a": "ceiling_a"}
NAMES = {
    "kendall": "Kendall's τ_b",
    "kendall_a": "Kendall's τ_a",
    "monotonicity": "monotonicity",
    "imprecision": "imprecision",
    "reach": "reach, in nodes",
    "gain": "gain in reach, %",
    "kept": "reach kept, %",
}
# Where a figure or a table has no room for an axis, it shows the label nearest to this one.
TYPICAL = {"infection": 1, "d_J": 0, "k": 2**62}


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

    Example:
        >>> import spreadlab as sl
        >>> rankings = ["degree", "random"]
        >>> ds = sl.influence("ba", rankings, infection=1, k=10, runs=64, client="serial")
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
    return card.assign(against(ds[measure], baseline).drop_vars("pairs"))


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


def ceiling_of(ds: xr.Dataset, measure: str) -> xr.DataArray:
    """As the measure of one more ranking."""
    return ds[CEILINGS[measure]].max("ranking").expand_dims(ranking=["(ceiling)"]).rename(measure)


def described(setting: dict[str, Any]) -> str:
    """The true map needs no mention."""
    silent = ("d_J", "modification") if setting.get("d_J") == 0 else ()
    return setting_text({axis: label for axis, label in setting.items() if axis not in silent})
