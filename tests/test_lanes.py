"""Compiled, the lanes must do what the same source does in NumPy."""

import numba
import numpy as np
import pytest

from spreadlab.tasks.jit import lanes
from spreadlab.tasks.jit.lanes import bits, load, load_half, narrowed, store, truths, where, widened


def every_operation(rows, out):
    a, b = load(rows, 0), load(rows, 1)
    store(out, 0, (a + b) * (1 - a) / 3 - b * 0.1)
    store(out, 1, where((a < b) ^ (a >= 0.5), a, 7))
    store(out, 2, where((a > b) | (b == 0.5), -1, b))
    store(out, 3, where(truths(bits(a <= b) ^ bits(a == b) >> np.uint64(1)), a, b))


def two_precisions(rows, out):
    a, b = load(rows, 0), load(rows, 1)
    store(out, 0, narrowed(widened(a) + 1e10 + b - 1e10))


def half_as_wide(rows, out):
    store(out, 0, load_half(rows, 1) / 3 + load_half(rows, 0))


@pytest.mark.parametrize(
    ("function", "dtype", "width"),
    [
        (every_operation, np.float32, lanes.WIDTH),
        (every_operation, np.float64, lanes.WIDTH),
        (two_precisions, np.float32, lanes.WIDTH),
        (half_as_wide, np.float64, lanes.HALF),
    ],
)
def test_each_instruction_equals_its_numpy_form(function, dtype, width):
    rows = dtype(np.mgrid[:4, :4].reshape(-1, width) / 4)
    compiled, interpreted = np.zeros((2, 4, width), dtype)
    numba.njit(function)(rows, compiled)
    function(rows, interpreted)
    assert compiled.any()
    assert np.array_equal(compiled, interpreted)


def test_rows_start_on_cache_lines():
    assert {lanes.empty_rows(2, n).ctypes.data % 64 for n in range(1, 30)} == {0}
