"""Means over trials with their errors, and whether two of them differ."""

import numpy as np
import xarray as xr

CONFIDENCE = 0.95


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


def paired_differences(values: xr.DataArray, baseline: xr.DataArray, trials: str) -> xr.Dataset:
    """`values` less `baseline`, on the trials that both have, with a paired t-test of each mean.

    Returns:
        `difference`, `difference_se`, the number of `pairs`, and what `t_tests` adds.

    >>> ours, theirs = (xr.DataArray(each, dims="seed") for each in ([3, 4, 6.0], [1, 3, 3.0]))
    >>> tested = paired_differences(ours, theirs, "seed")
    >>> float(tested.difference), round(float(tested.p_value), 3)
    (2.0, 0.074)
    """
    differences = (values - baseline).rename("difference")
    means = xr.Dataset({**mean_and_error(differences, trials), "pairs": differences.count(trials)})
    return means.assign(t_tests(means.difference, means.difference_se, means.pairs))


def t_tests(
    difference: xr.DataArray, error: xr.DataArray, pairs: xr.DataArray
) -> dict[str, xr.DataArray]:
    """Whether mean differences are zero. A NaN is no comparison.

    Returns:
        The 95% interval from `difference_low` to `difference_high`, the two-sided `p_value`, and
        `p_adjusted`, which is corrected for all the comparisons given (Benjamini and Hochberg).
    """
    from scipy import stats

    t = abs(difference) / error.where(error > 0)
    p_value = 2 * xr.apply_ufunc(stats.t.sf, t, pairs - 1)
    # Pairs that all differ alike would have an infinite t, however few. The sign test counts them.
    alike = xr.where(difference == 0, 1.0, 0.5 ** (pairs - 1))
    p_value = p_value.where(error != 0, alike).where(difference.notnull())
    adjusted, compared = p_value.copy(), p_value.notnull().values
    adjusted.values[compared] = stats.false_discovery_control(p_value.values[compared])
    reach = margin(error, pairs)
    return {
        "difference_low": difference - reach,
        "difference_high": difference + reach,
        "p_value": p_value,
        "p_adjusted": adjusted,
    }
