"""One round of Lanczos's method, for the change that takes x nearer the leading eigenvector.

The basis starts with x and its residual, and is kept orthogonal to x. The change is summed apart
from x, so its rounding errors are small next to the change itself, however small that is.
"""

from collections.abc import Iterator

import numpy as np

from spreadlab.tasks.graph.neighborhoods import neighbor_sum
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.rankings.linear import norm
from spreadlab.tasks.jit.compiled import kernel
from spreadlab.tasks.progress import steps

# Past this gain the basis is no longer orthogonal, and convergence turns erratic.
_GAIN = 1e-8
# Eigenvalues closer than this share of themselves cannot be told apart, and count as equal.
_RESOLUTION = 1e-14
# A basis of more vectors or numbers than this is generated a second time instead of being kept.
_KEPT_VECTORS, _KEPT_NUMBERS = 100, 40_000_000


def step_to_eigenvector(
    network: Network, x: np.ndarray, eigenvalue: float, residual: np.ndarray, enough: float
) -> tuple[np.ndarray, int]:
    """What to add to the unit vector x, and how many steps it took to find.

    It stops early if the residual falls to `enough`.
    """
    # The head start keeps x from turning towards another vector of the same eigenvalue.
    alphas, betas = [eigenvalue * (1 + _RESOLUTION)], [norm(residual)]
    kept: list[np.ndarray] = []
    room, next_check = min(_KEPT_VECTORS, _KEPT_NUMBERS // len(x)), 0
    for vector, alpha, beta in steps(_basis(network, x, residual), "eigenvector"):
        alphas.append(alpha)
        betas.append(beta)
        if len(kept) < room:
            kept.append(vector)
        if len(alphas) >= next_check or beta <= _GAIN * eigenvalue:
            next_check = len(alphas) + 1 + len(alphas) // 16
            own, *weights = _tridiagonal_eigenvector(np.array(alphas), np.array(betas))
            size = max(betas[0], eigenvalue * norm(np.array(weights)))
            if beta * weights[-1] <= max(_GAIN * size, enough):
                break

    again = (vector for vector, _, _ in _basis(network, x, residual))
    basis = kept if len(kept) == len(weights) else again
    step = np.zeros(len(x))
    for weight, vector in zip(steps(weights, "eigenvector"), basis, strict=False):
        step += weight / own * vector
    return step, len(weights)


def _basis(
    network: Network, x: np.ndarray, residual: np.ndarray
) -> Iterator[tuple[np.ndarray, float, float]]:
    """The vectors after x. In them A is a tridiagonal T, with diagonal α and off-diagonal β."""
    previous, vector, beta = x, residual / norm(residual), 0.0
    while True:
        following = np.empty(len(x))
        alpha, beta = _next_vector(
            network.indptr, network.indices, x, previous, vector, beta, following
        )
        yield vector, alpha, beta
        previous, vector = vector, following


@kernel
def _next_vector(
    indptr: np.ndarray,
    indices: np.ndarray,
    x: np.ndarray,
    previous: np.ndarray,
    vector: np.ndarray,
    beta: float,
    following: np.ndarray,
) -> tuple[float, float]:
    """Write A · vector, without its parts along x and the last two vectors. Returns α and β."""
    n, alpha, along_x, squared = len(x), 0.0, 0.0, 0.0
    for node in range(n):
        following[node] = neighbor_sum(indptr, indices, vector, node) - beta * previous[node]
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
def _tridiagonal_eigenvector(alphas: np.ndarray, betas: np.ndarray) -> np.ndarray:
    """The leading eigenvector of T: bisect for a σ just above its eigenvalue, and solve with σ − T.

    Solving from the first axis, which stands for x, keeps x's share in each of several equal
    eigenvalues.
    """
    k = len(alphas)
    pivots, y = np.empty(k), np.zeros(k)
    below, above = 0.0, 1.0
    while not _factorize(alphas, betas, above, pivots):
        above *= 2
    for _ in range(54):
        middle = (below + above) / 2
        if _factorize(alphas, betas, middle, pivots):
            above = middle
        else:
            below = middle
    _factorize(alphas, betas, above * (1 + _RESOLUTION), pivots)

    y[0] = 1
    for _ in range(4):
        for row in range(1, k):
            y[row] += betas[row - 1] / pivots[row - 1] * y[row - 1]
        following = squared = 0.0
        for row in range(k - 1, -1, -1):
            y[row] = following = (y[row] + betas[row] * following) / pivots[row]
            squared += following * following
        for row in range(k):
            y[row] /= np.sqrt(squared)
    return y


@kernel
def _factorize(alphas: np.ndarray, betas: np.ndarray, sigma: float, pivots: np.ndarray) -> bool:
    """Fill in the pivots of σ − T. They are all positive only if σ is above every eigenvalue."""
    fill = 0.0
    for row in range(len(alphas)):
        pivots[row] = sigma - alphas[row] - fill
        if pivots[row] <= 0:
            return False
        fill = betas[row] * betas[row] / pivots[row]
    return True
