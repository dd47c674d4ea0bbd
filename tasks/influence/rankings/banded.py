"""Solving with σ − B, for a symmetric band matrix B and a σ just above its eigenvalues.

`band[i, k]` is the entry k places to the right of the diagonal in row i. LAPACK's band solvers go
through BLAS, whose bits depend on the CPU.
"""

import numpy as np

from spreadlab.tasks.jit.compiled import kernel

# Eigenvalues closer than this share of themselves cannot be told apart, and count as equal.
RESOLUTION = 1e-14


@kernel
def factorize_above_top(band: np.ndarray, factors: np.ndarray) -> float:
    """Bisect for the largest eigenvalue, which must be 1 or so at least, and return σ."""
    below, above = 0.0, 1.0
    while not _factorize(band, above, factors):
        above *= 2
    for _ in range(54):
        middle = (below + above) / 2
        if _factorize(band, middle, factors):
            above = middle
        else:
            below = middle
    _factorize(band, above * (1 + RESOLUTION), factors)
    return above * (1 + RESOLUTION)


@kernel
def _factorize(band: np.ndarray, sigma: float, factors: np.ndarray) -> bool:
    """Gaussian elimination, with the pivots in column 0, all positive only if σ is above."""
    n, width = band.shape
    for row in range(n):
        for k in range(width):
            factors[row, k] = band[row, k] if k else sigma - band[row, 0]
        for up in range(1, min(width, row + 1)):
            link, pivot = factors[row - up, up], factors[row - up, 0]
            factors[row, 0] -= link * link / pivot
            for k in range(1, width - up):
                factors[row, k] += link / pivot * factors[row - up, up + k]
        if factors[row, 0] <= 0:
            return False
    return True


@kernel
def solve_in_place(factors: np.ndarray, y: np.ndarray) -> None:
    n, width = factors.shape
    for row in range(n):
        for up in range(1, min(width, row + 1)):
            y[row] += factors[row - up, up] / factors[row - up, 0] * y[row - up]
    for row in range(n - 1, -1, -1):
        for k in range(1, min(width, n - row)):
            y[row] += factors[row, k] * y[row + k]
        y[row] /= factors[row, 0]
