"""Who leads whom beyond doubt. Rankings meet the same luck, so their differences are paired.

A lead is *clear* if a paired t-test finds it, at a false discovery rate of 5% among the comparisons
on one network at one setting.
"""

import numpy as np
import xarray as xr

from spreadlab.kinds.competition.performance import mean_over, performance_by_repeat
from spreadlab.reporting.averages import DIGITS, clear_leads, paired_test
from spreadlab.storage.schema import State

# SIR is saturated where random seeds infect at least this share of as many as the hubs do.
SATURATED = 0.9
_FAMILY = ("ranking", "opponent")


def duels(ds: xr.Dataset) -> dict[str, xr.DataArray]:
    """Head to head: the `outcome` (1 a clear win, −1 a clear loss, else 0), and its `p_value`."""
    # Under either scoring, the lead is twice the excess over 50, taken over both priorities.
    leads = 2 * mean_over(ds.coverage, "priority", skipna=False) - 100
    tested = paired_test(leads, "repeat", _FAMILY)
    return {"outcome": clear_leads(tested), "p_value": tested.p_value}


def record(ds: xr.Dataset) -> dict[str, xr.DataArray]:
    """How many opponents each ranking clearly beats, cannot be told from, and clearly loses to."""
    outcome = duels(ds)["outcome"]
    opponents = [axis for axis in outcome.dims if axis == "opponent"]
    kinds = {"wins": 1, "draws": 0, "losses": -1}
    return {name: (outcome == sign).sum(opponents) for name, sign in kinds.items()}


def performance_places(ds: xr.Dataset) -> xr.DataArray:
    """NaN on a network until all who play there have a performance, as with a challenger."""
    performance = performance_by_repeat(ds)
    if "ranking" not in ds.dims:
        return np.nan * performance.mean("repeat")
    waiting = _of_each_ranking(ds.state != State.UNASKED) & performance.isnull().all("repeat")
    return places(performance, "repeat").where(~waiting.any("ranking"))


def sir_places(ds: xr.Dataset) -> xr.DataArray:
    """By SIR coverage, where that is a measure of a ranking."""
    return places(ds.sir_coverage, "sir_run").where(saturation(ds) < SATURATED)


def saturation(ds: xr.Dataset) -> xr.DataArray:
    """The mean over the runs, which give every ranking the same value. NaN if it is not known."""
    by_run = ds.get("sir_saturation", np.nan * ds.sir_coverage)
    return mean_over(by_run, "ranking", "sir_run")


def challengers(ds: xr.Dataset) -> xr.DataArray:
    """Whether a ranking was set against all the others, on a network where not all of them were."""
    asked = (ds.state != State.UNASKED).any("repeat")
    meets_some, misses_some = _of_each_ranking(asked), _of_each_ranking(ds.scored & ~asked)
    return meets_some & ~misses_some & (meets_some & misses_some).any("ranking")


def places(values: xr.DataArray, trials: str) -> xr.DataArray:
    """One more than the number of rankings whose values are clearly higher. NaN for a lone one."""
    outcome = clear_leads(paired_test(_leads(values), trials, _FAMILY))
    return (1 + (outcome < 0).sum("opponent")).where(outcome.notnull().any("opponent"))


def leaders(values: xr.DataArray, trials: str) -> xr.DataArray:
    """Whether a ranking is clearly above all the others, apart from those that always equal it."""
    leads = _leads(values)
    differs = (abs(leads.round(DIGITS)) > 0).any(trials)
    above = clear_leads(paired_test(leads, trials, _FAMILY)) > 0
    return (above | ~differs).all("opponent") & above.any("opponent")


def _of_each_ranking(marks: xr.DataArray) -> xr.DataArray:
    return marks.any([axis for axis in marks.dims if axis in ("opponent", "priority", "repeat")])


def _leads(values: xr.DataArray) -> xr.DataArray:
    values = values.reset_coords(drop=True)
    others = values.rename(ranking="opponent")
    return (values - others).where(values.ranking != others.opponent)
