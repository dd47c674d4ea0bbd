import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from spreadlab.tasks.ties import order, places

scores = st.lists(
    st.sampled_from([0.0, -0.0, np.inf, -np.inf, 5e-324, 1.7e308, -1.7e308])
    | st.builds(
        lambda base, step, scale: (base + step * 1.37e-10) * scale,
        st.sampled_from([1.0, -3.0, 10.0]),
        st.integers(-12, 12),
        st.sampled_from([1.0, 1e-20, 1e7]),
    ),
    min_size=1,
    max_size=60,
)


@given(scores, st.integers(0, 100))
def test_a_place_counts_the_scores_that_are_higher_and_not_close(scores, seed):
    beaten = [sum(a > own and not math.isclose(a, own) for a in scores) for own in scores]
    assert (places(np.array(scores)) - 1).tolist() == beaten
    tie_order = np.random.default_rng(seed).permutation(len(scores))
    assert order(np.array(scores), tie_order).tolist() == sorted(tie_order, key=beaten.__getitem__)


def test_rounding_error_across_the_tenth_digit_is_still_a_tie():
    below, above = np.nextafter(1.0000000005, [0, 2])
    assert f"{below:.9e}" != f"{above:.9e}"
    assert places(np.array([below, above])).tolist() == [1, 1]
