from collections import Counter
from itertools import combinations, permutations

import numpy as np
import pytest
from scipy.stats import chisquare

from spreadlab.tasks.graph.pairs import (
    distinct,
    pair_count,
    pair_ends,
    pair_numbers,
    sample,
    shuffled,
)


@pytest.mark.parametrize("n", [2, 3, 10])
def test_pairs_are_numbered_in_order(n):
    lower, higher = np.array(list(combinations(range(n), 2))).T
    numbers = pair_numbers(n, lower, higher)
    assert numbers.tolist() == list(range(pair_count(n)))
    np.testing.assert_array_equal(pair_ends(n, numbers), [lower, higher])


def test_numbers_beyond_32_bits_find_their_ends():
    n = 200_000
    ends = np.array([[0, 70_000, n - 2], [n - 1, 70_001, n - 1]], np.int32)
    np.testing.assert_array_equal(pair_ends(n, pair_numbers(n, *ends)), ends)


def test_distinct_merges():
    assert distinct(np.array([5, 1, 5]), np.array([2, 1])).tolist() == [1, 2, 5]
    assert distinct(np.empty(0, int)).tolist() == []


@pytest.mark.parametrize(("total", "count"), [(17, 2), (6, 3), (6, 5)])
def test_every_set_is_as_likely(total, count):
    rng = np.random.default_rng(0)
    counts = Counter(tuple(sample(rng, total, count).tolist()) for _ in range(4000))
    assert set(counts) == set(combinations(range(total), count))
    assert chisquare(list(counts.values())).pvalue > 1e-3


@pytest.mark.parametrize(("total", "count"), [(0, 0), (5, 0), (5, 5), (9000, 1000), (10**15, 50)])
def test_a_sample_has_the_size_asked_for(total, count):
    chosen = sample(np.random.default_rng(0), total, count)
    assert len(chosen) == count
    assert (np.diff([-1, *chosen, total]) > 0).all()


def test_every_order_is_as_likely():
    rng = np.random.default_rng(0)
    counts = Counter(tuple(shuffled(rng, np.array([0, 1, 8, 8])).tolist()) for _ in range(3000))
    assert set(counts) == set(permutations([0, 1, 8, 8]))
    assert chisquare(list(counts.values())).pvalue > 1e-3
