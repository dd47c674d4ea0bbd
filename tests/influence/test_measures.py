import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import kendalltau

from spreadlab.tasks.influence.measures import imprecision, kendall, monotonicity


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 9)), min_size=2, max_size=40))
def test_measures_by_counting_pairs(pairs):
    x, y = np.array(pairs, float).T
    upper = np.triu_indices(len(x), 1)
    dx, dy = (np.sign(each[:, None] - each)[upper] for each in (x, y))
    tau = kendall(x, y)
    assert tau.a == pytest.approx((dx * dy).mean())
    assert monotonicity(x) == pytest.approx((dx != 0).mean() ** 2)
    if dx.any() and dy.any():
        assert tau.b == pytest.approx(dx @ dy / np.sqrt((dx @ dx) * (dy @ dy)))
        assert tau.b == pytest.approx(kendalltau(x, y).statistic)
    else:
        assert np.isnan(tau.b)


def test_rounding_error_breaks_no_tie():
    assert monotonicity(np.array([0.3, 0.1 + 0.2])) == 0


def test_a_ranking_can_beat_a_best_that_was_found_on_other_runs():
    lack = imprecision(np.array([0, 2]), np.array([1, 0]), np.array([5.0, 4.0, 1.0]))
    assert lack == pytest.approx([-0.25, 1 / 3])
