"""Who leads whom beyond doubt. Rankings meet the same luck, so their differences are paired.

A lead is *clear* if a paired t-test finds it, at a false discovery rate of 5% among the comparisons
on one network at one setting.
"""

import numpy as np
import xarray as xr
from scipy import stats

from spreadlab.kinds.competition.performance import margin_by_repeat, performance_by_repeat
from spreadlab.reporting.averages import CONFIDENCE, paired_differences
from spreadlab.storage.schema import State

# SIR is saturated where random seeds infect at least this share of as many as the hubs do.
SATURATED = 0.9
# Rankings that are alike differ by less than this, from being summed in another order.
_DIGITS = 9


def duels(ds: xr.Dataset) -> xr.Dataset:
    """Head to head: the `outcome` (1 a clear win, −1 a clear loss, else 0), and its `p_value`."""
    return _tested(margin_by_repeat(ds), "repeat")


def record(ds: xr.Dataset) -> dict[str, xr.DataArray]:
    """How many opponents each ranking clearly beats, cannot be told from, and clearly loses to."""
    outcome = duels(ds).outcome
    opponents = [axis for axis in outcome.dims if axis == "opponent"]
    kinds = {"wins": 1, "draws": 0, "losses": -1}
    return {name: (outcome == sign).sum(opponents) for name, sign in kinds.items()}


def against(values: xr.DataArray, baseline: str, trials: str) -> xr.Dataset:
    """Each ranking's paired difference from the baseline, with its test."""
    others = values.where(values.ranking != baseline).round(_DIGITS)
    own = values.sel(ranking=baseline, drop=True).round(_DIGITS)
    return paired_differences(others, own, trials)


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
    return by_run.mean([axis for axis in by_run.dims if axis in ("ranking", "sir_run")])


def challengers(ds: xr.Dataset) -> xr.DataArray:
    """Whether a ranking was set against all the others, on a network where not all of them were."""
    asked = (ds.state != State.UNASKED).any("repeat")
    meets_some, misses_some = _of_each_ranking(asked), _of_each_ranking(ds.scored & ~asked)
    return meets_some & ~misses_some & (meets_some & misses_some).any("ranking")


def places(values: xr.DataArray, trials: str) -> xr.DataArray:
    """One more than the number of rankings whose values are clearly higher. NaN for a lone one."""
    outcome = _tested(_leads(values), trials).outcome
    return (1 + (outcome < 0).sum("opponent")).where(outcome.notnull().any("opponent"))


def leaders(values: xr.DataArray, trials: str) -> xr.DataArray:
    """Whether a ranking is clearly above all the others, apart from those that always equal it."""
    leads = _leads(values)
    differs = (abs(leads.round(_DIGITS)) > 0).any(trials)
    above = _tested(leads, trials).outcome > 0
    return (above | ~differs).all("opponent") & above.any("opponent")


def _of_each_ranking(marks: xr.DataArray) -> xr.DataArray:
    return marks.any([axis for axis in marks.dims if axis in ("opponent", "priority", "repeat")])


def _leads(values: xr.DataArray) -> xr.DataArray:
    values = values.reset_coords(drop=True)
    others = values.rename(ranking="opponent")
    return (values - others).where(values.ranking != others.opponent)


def _tested(leads: xr.DataArray, trials: str) -> xr.Dataset:
    tests = paired_differences(leads.round(_DIGITS), xr.DataArray(0), trials)
    family = [axis for axis in ("ranking", "opponent") if axis in tests.dims]
    clear = xr.apply_ufunc(
        _discoveries,
        tests.p_value,
        input_core_dims=[family],
        output_core_dims=[family],
        vectorize=True,
    )
    outcome = (np.sign(tests.difference) * clear + 0).transpose(*tests.p_value.dims)
    return xr.Dataset({"outcome": outcome, "p_value": tests.p_value})


def _discoveries(p_values: np.ndarray) -> np.ndarray:
    p_values = np.asarray(p_values)
    clear, tested = np.zeros(p_values.shape, bool), ~np.isnan(p_values)
    clear[tested] = stats.false_discovery_control(p_values[tested]) < 1 - CONFIDENCE
    return clear
