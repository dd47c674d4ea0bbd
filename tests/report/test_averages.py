import numpy as np
import pytest
import xarray as xr
from scipy import stats

from spreadlab.reporting.averages import paired_test


def along_seeds(values):
    return xr.DataArray(np.array(values, float), dims=["case", "seed"][-np.ndim(values) :])


def test_paired_differences_equal_scipy_on_the_trials_that_both_have():
    rng = np.random.default_rng(0)
    ours, theirs = rng.normal(np.linspace(0, 1, 6)[:, None], size=(6, 30)), rng.normal(size=30)
    ours[rng.random(ours.shape) < 0.2] = theirs[:3] = np.nan
    tested = paired_test(along_seeds(ours) - along_seeds(theirs), "seed")
    plain = stats.ttest_rel(ours, np.tile(theirs, (6, 1)), axis=1, nan_policy="omit")
    np.testing.assert_array_equal(tested.pairs, plain.df + 1)
    np.testing.assert_allclose(tested.p_value, plain.pvalue)
    np.testing.assert_allclose(
        [tested.difference_low, tested.difference_high], plain.confidence_interval()
    )
    np.testing.assert_allclose(tested.p_adjusted, stats.false_discovery_control(plain.pvalue))


def test_a_few_pairs_that_differ_alike_prove_little_and_one_proves_nothing():
    ours = along_seeds([[1, 1, 1], [0, 0, 0], [1, np.nan, np.nan]])
    tested = paired_test(ours - along_seeds([0, 0, 0]), "seed")
    assert tested.p_value.values == pytest.approx([0.25, 1, np.nan], nan_ok=True)
    assert tested.p_adjusted.values == pytest.approx([0.5, 1, np.nan], nan_ok=True)


def test_nothing_to_compare():
    tested = paired_test(along_seeds([np.nan] * 2) - along_seeds([0, 0]), "seed")
    assert tested.pairs == 0
    assert tested.p_adjusted.isnull()
