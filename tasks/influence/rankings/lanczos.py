"""One round of Lanczos's method, for the change that takes x nearer the leading eigenvector.

The basis starts with x and its residual, and is kept orthogonal to x. The change is summed apart
from x, so its rounding errors are small next to the change itself, however small that is.

scipy's `eigsh` (1.17, from all ones, with tol=0) was measured in its place. It takes twice as long
on 10,000 nodes, and its bits change with the CPU's BLAS kernels. It also splits ties: it is out by
2e-6 on a barbell, and a mesh's smallest entries get six digits where a tie needs nine.
"""

from collections.abc import Iterator

import numpy as np

from spreadlab.tasks.graph.neighborhoods import neighbor_sum, weighted_sum
from spreadlab.tasks.graph.network import Links
from spreadlab.tasks.influence.rankings.banded import (
    RESOLUTION,
    factorize_above_top,
    solve_in_place,
)
from spreadlab.tasks.influence.rankings.linear import norm
from spreadlab.tasks.jit.compiled import kernel
from spreadlab.tasks.progress import steps

# Past this gain the basis is no longer orthogonal, and convergence turns erratic.
_GAIN = 1e-8
# A basis of more vectors or numbers than this is generated a second time instead of being kept.
_KEPT_VECTORS, _KEPT_NUMBERS = 100, 40_000_000


def step_to_eigenvector(
    links: Links, x: np.ndarray, eigenvalue: float, residual: np.ndarray, enough: float
) -> tuple[np.ndarray, int]:
    """What to add to the unit vector x, and how many steps it took to find.

    It stops early if the residual falls to `enough`.
    """
    # The head start keeps x from turning towards another vector of the same eigenvalue.
    alphas, betas = [eigenvalue * (1 + RESOLUTION)], [norm(residual)]
    kept: list[np.ndarray] = []
    room, next_check = min(_KEPT_VECTORS, _KEPT_NUMBERS // len(x)), 0
    for vector, alpha, beta in steps(_basis(links, x, residual), "eigenvector"):
        alphas.append(alpha)
        betas.append(beta)
        if len(kept) < room:
            kept.append(vector)
        if len(alphas) >= next_check or beta <= _GAIN * eigenvalue:
            next_check = len(alphas) + 1 + len(alphas) // 16
            own, *weights = _tridiagonal_eigenvector(np.array([alphas, betas]).T.copy())
            size = max(betas[0], eigenvalue * norm(np.array(weights)))
            if beta * weights[-1] <= max(_GAIN * size, enough):
                break

    again = (vector for vector, _, _ in _basis(links, x, residual))
    basis = kept if len(kept) == len(weights) else again
    step = np.zeros(len(x))
    for weight, vector in zip(steps(weights, "eigenvector"), basis, strict=False):
        _add_multiple(step, weight / own, vector)
    return step, len(weights)


def _basis(
    links: Links, x: np.ndarray, residual: np.ndarray
) -> Iterator[tuple[np.ndarray, float, float]]:
    """The vectors after x. In them A is a tridiagonal T, with diagonal α and off-diagonal β."""
    previous, vector, beta = x, residual / norm(residual), 0.0
    while True:
        following = np.empty(len(x))
        alpha, beta = _next_vector(
            links.indptr, links.indices, links.strengths, x, previous, vector, beta, following
        )
        yield vector, alpha, beta
        previous, vector = vector, following


@kernel
def _add_multiple(total: np.ndarray, factor: float, vector: np.ndarray) -> None:
    for node in range(len(total)):
        total[node] += factor * vector[node]


@kernel
def _next_vector(
    indptr: np.ndarray,
    indices: np.ndarray,
    strengths: np.ndarray | None,
    x: np.ndarray,
    previous: np.ndarray,
    vector: np.ndarray,
    beta: float,
    following: np.ndarray,
) -> tuple[float, float]:
    """Write A · vector, without its parts along x and the last two vectors. Returns α and β."""
    n, alpha, along_x, squared = len(x), 0.0, 0.0, 0.0
    for node in range(n):
        if strengths is None:
            following[node] = neighbor_sum(indptr, indices, vector, node)
        else:
            following[node] = weighted_sum(indptr, indices, strengths, vector, node)
        following[node] -= beta * previous[node]
        alpha += following[node] * vector[node]
        along_x += following[node] * x[node]
    for node in range(n):
        following[node] -= alpha * vector[node] + along_x * x[node]
        squared += following[node] * following[node]
    beta = np.sqrt(squared)
    for node in range(n):
        following[node] /= beta
    return alpha, beta


@kernel
def _tridiagonal_eigenvector(band: np.ndarray) -> np.ndarray:
    """The leading eigenvector of T, by inverse iteration.

    Starting from the first axis, which stands for x, keeps x's share in each of several equal
    eigenvalues.
    """
    factors, y = np.empty_like(band), np.zeros(len(band))
    factorize_above_top(band, factors)
    y[0] = 1
    for _ in range(4):
        solve_in_place(factors, y)
        y /= np.sqrt((y * y).sum())
    return y
