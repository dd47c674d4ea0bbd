"""Means over trials with their errors, and whether two of them differ."""

from collections.abc import Collection
from typing import Any

import numpy as np
import xarray as xr

from spreadlab.tasks.errors import unknown_name

CONFIDENCE = 0.95
# Things that are alike differ by less than this, from being summed in another order.
DIGITS = 9


def mean_and_error(values: xr.DataArray, trials: str) -> dict[str, xr.DataArray]:
    """`NAME` and `NAME_se`, over the trials that have a value. One trial has no error."""
    count = values.count(trials)
    mean = values.sum(trials) / count.where(count > 0)
    variance = ((values - mean) ** 2).sum(trials) / (count - 1).where(count > 1)
    return {f"{values.name}": mean, f"{values.name}_se": (variance / count) ** 0.5}


def margin(error: xr.DataArray, count: xr.DataArray) -> xr.DataArray:
    """Half the width of Student's 95% interval for a mean of `count` trials."""
    from scipy import stats

    counts, which = np.unique(count, return_inverse=True)
    return error * count.copy(data=stats.t.ppf((1 + CONFIDENCE) / 2, counts - 1)[which])


def paired_test(
    differences: xr.DataArray, trials: str, family: Collection[Any] | None = None
) -> xr.Dataset:
    """A paired t-test of each mean difference, over the trials that have one.

    Returns:
        `difference`, `difference_se`, the number of `pairs`, and what `t_tests` adds.

    >>> ours, theirs = (xr.DataArray(each, dims="seed") for each in ([3, 4, 6.0], [1, 3, 3.0]))
    >>> tested = paired_test(ours - theirs, "seed")
    >>> float(tested.difference), round(float(tested.p_value), 3)
    (2.0, 0.074)
    """
    differences = differences.round(DIGITS).rename("difference")
    means = xr.Dataset({**mean_and_error(differences, trials), "pairs": differences.count(trials)})
    return means.assign(t_tests(means.difference, means.difference_se, means.pairs, family))


def against(values: xr.DataArray, baseline: str) -> xr.Dataset:
    """`paired_test` of each other ranking against the baseline, repeat by repeat."""
    if baseline not in (rankings := np.atleast_1d(values.ranking).tolist()):
        raise unknown_name("baseline", baseline, rankings)
    others = values.where(values.ranking != baseline)
    return paired_test(others - values.sel(ranking=baseline, drop=True), "repeat")


def clear_leads(tested: xr.Dataset) -> xr.DataArray:
    """1 where a difference is significantly above zero, −1 below, else 0; NaN if there is none."""
    return np.sign(tested.difference) * (tested.p_adjusted < 1 - CONFIDENCE) + 0


def t_tests(
    difference: xr.DataArray,
    error: xr.DataArray,
    pairs: xr.DataArray,
    family: Collection[Any] | None = None,
) -> dict[str, xr.DataArray]:
    """Whether mean differences are zero. A NaN is no comparison.

    Returns:
        The 95% interval from `difference_low` to `difference_high`, the two-sided `p_value`, and
        `p_adjusted`, which is corrected for the comparisons along the axes of `family`, or all.
    """
    from scipy import stats

    t = abs(difference) / error.where(error > 0)
    p_value = 2 * xr.apply_ufunc(stats.t.sf, t, pairs - 1)
    # Pairs that all differ alike would have an infinite t, however few. The sign test counts them.
    alike = xr.where(difference == 0, 1.0, 0.5 ** (pairs - 1))
    p_value = p_value.where(error != 0, alike).where(difference.notnull())
    along = [[axis for axis in p_value.dims if family is None or axis in family]]
    adjusted = xr.apply_ufunc(
        _adjusted, p_value, input_core_dims=along, output_core_dims=along, vectorize=True
    )
    reach = margin(error, pairs)
    return {
        "difference_low": difference - reach,
        "difference_high": difference + reach,
        "p_value": p_value,
        "p_adjusted": adjusted.transpose(*p_value.dims),
    }


def _adjusted(p_values: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's."""
    from scipy import stats

    adjusted, compared = np.array(p_values), ~np.isnan(p_values)
    adjusted[compared] = stats.false_discovery_control(adjusted[compared])
    return adjusted
