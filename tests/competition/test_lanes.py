"""Compiled, the lanes must do what the same source does in NumPy."""

import numba
import numpy as np

from spreadlab.tasks.jit import lanes
from spreadlab.tasks.jit.lanes import load, store, where


def every_operation(rows, out):
    a, b = load(rows, 0), load(rows, 1)
    store(out, 0, (a + b) * (1 - a) / 3 - b * 0.1)
    store(out, 1, where((a < b) ^ (a >= 0.5), a, 7))
    store(out, 2, where((a > b) | (b == 0.5), -1, b))


def test_each_instruction_equals_its_numpy_form():
    rows = np.float32(np.mgrid[:4, :4].reshape(2, lanes.WIDTH) / 4)
    compiled, interpreted = lanes.empty_rows(2, 3)
    numba.njit(every_operation)(rows, compiled)
    every_operation(rows, interpreted)
    assert np.array_equal(compiled, interpreted)


def test_rows_start_on_cache_lines():
    assert {lanes.empty_rows(2, n).ctypes.data % 64 for n in range(1, 30)} == {0}
