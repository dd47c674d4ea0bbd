import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spreadlab.tasks.localization.score import credible_set_size, ranks, score

VALUES = [-np.inf, np.nan, -5, -5 - 1e-10, -5 - 1e-7, 0, 1e-300, 0.3, 0.1 + 0.2, 7, np.inf]


@given(st.lists(st.sampled_from(VALUES), min_size=1, max_size=12))
def test_precision_and_rank_follow_their_definitions(values):
    scored = [value for value in values if value > -np.inf]
    for source, own in enumerate(values):
        precision, rank = 0, len(values) + 1
        if own > -np.inf:
            rank = sum(other > own or math.isclose(other, own) for other in scored)
            precision = 1 / rank if math.isclose(own, max(scored)) else 0
        found = score(np.array([values], float), source)
        assert (found[0][0], found[1][0]) == (precision, rank)
        assert ranks(np.array(values, float))[source] == rank


@pytest.mark.parametrize(("alpha", "size"), [(0.07, 7), (0.071, 8), (0.75, 75), (1, 100)])
def test_credible_set_size_is_a_rank_that_occurred(alpha, size):
    assert credible_set_size(np.arange(100, 0, -1), alpha) == size


def test_no_trials_give_no_credible_set():
    assert np.isnan(credible_set_size(np.array([np.nan]), 0.5))
