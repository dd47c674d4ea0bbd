"""Rankings by the leading eigenvector of the adjacency matrix A.

Power iteration defines it, but takes millions of steps on a long path. Lanczos's method reaches the
same limit in about the square root of that, though only to within 1e-16 or so of the *largest*
entry. Entries fall off exponentially away from a hub, so it is then refined until the small ones
have their ten digits too.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from spreadlab.tasks.compiled import inlined, kernel
from spreadlab.tasks.network import Network
from spreadlab.tasks.progress import steps
from spreadlab.tasks.rankings.linear import dot, neighbor_sum, neighbor_sums, solve

# Entries under this share of the largest are 0.
NEGLIGIBLE = 1e-14
# Eigenvalues closer than this share of themselves cannot be told apart, and count as equal.
_RESOLUTION = 1e-14
_MOST_REFINEMENTS = 8


def eigenvector(network: Network) -> np.ndarray:
    """The limit of power iteration on A + I from all ones, with a Euclidean length of 1.

    Components that share the largest eigenvalue share the vector; all others get 0.
    """
    x = _estimate(network)
    for _ in range(_MOST_REFINEMENTS if network.n_edges else 0):
        correction = _correction(network, x)
        x += correction
        if (np.abs(correction) <= 1e-11 * np.maximum(x, NEGLIGIBLE * x.max())).all():
            break
    x[x < NEGLIGIBLE * x.max()] = 0
    return x / np.sqrt(dot(x, x))


def hits(network: Network) -> np.ndarray:
    """Topîrceanu's equation 11, summing to 1. Without direction it is `eigenvector`, rescaled."""
    x = eigenvector(network)
    return x / x.sum()


def _estimate(network: Network) -> np.ndarray:
    """The leading Ritz vector. The basis is generated twice, as it is too large to keep."""
    alphas, betas, next_check = [], [], 1
    for _, alpha, beta in steps(_lanczos(network), "eigenvector"):
        alphas.append(alpha)
        betas.append(beta)
        tolerance = 1e-13 * max(alphas)
        if len(alphas) == next_check or beta < 1e-6:
            next_check = len(alphas) + 1 + len(alphas) // 16
            weights = _tridiagonal_eigenvector(np.array(alphas), np.array(betas))
            if beta * weights[-1] <= tolerance:
                break
    x = np.zeros(network.n_nodes)
    basis = islice(_lanczos(network), len(weights))
    for weight, (vector, _, _) in zip(steps(weights, "eigenvector"), basis, strict=True):
        x += weight * vector
    return x


def _lanczos(network: Network) -> Iterator[tuple[np.ndarray, float, float]]:
    """An orthonormal basis of 1, A1, A²1, …, in which A has diagonal α and off-diagonal β."""
    n = network.n_nodes
    previous, vector, beta = np.zeros(n), np.full(n, 1 / np.sqrt(n)), 0.0
    while True:
        alpha, beta = _lanczos_step(network.indptr, network.indices, previous, vector, beta)
        yield vector, alpha, beta
        previous, vector = vector, previous


def _correction(network: Network, x: np.ndarray) -> np.ndarray:
    """What a step of inverse iteration adds to x.

    Solving for the change alone, from an exact residual, keeps rounding errors as small next to
    the change as they would otherwise be next to x.
    """
    squared = dot(x, x)
    eigenvalue = dot(x, neighbor_sums(network, x)) / squared
    residual = _exact_residual(network.indptr, network.indices, x, eigenvalue)
    tolerance = 1e-13 * np.sqrt(dot(residual, residual) / eigenvalue)
    shortfall = dot(x, residual) / squared
    shift = np.full(len(x), (eigenvalue + shortfall) * (1 + _RESOLUTION))
    change = solve(network, shift, residual - shortfall * x, tolerance, "eigenvector")
    return change - dot(x, change) / squared * x


@kernel
def _lanczos_step(
    indptr: np.ndarray, indices: np.ndarray, previous: np.ndarray, vector: np.ndarray, beta: float
) -> tuple[float, float]:
    """Overwrite `previous` with the basis vector that follows `vector`; return α and the new β."""
    n, alpha, squared = len(vector), 0.0, 0.0
    for node in range(n):
        previous[node] = neighbor_sum(indptr, indices, vector, node) - beta * previous[node]
        alpha += previous[node] * vector[node]
    for node in range(n):
        previous[node] -= alpha * vector[node]
        squared += previous[node] * previous[node]
    beta = np.sqrt(squared)
    for node in range(n):
        previous[node] /= beta
    return alpha, beta


@kernel
def _tridiagonal_eigenvector(alphas: np.ndarray, betas: np.ndarray) -> np.ndarray:
    """The leading eigenvector of T: bisect for a σ just above its eigenvalue, and solve with σ − T.

    Solving from the first axis, which stands for all ones, gives the share of all ones in each of
    several equal eigenvalues.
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


@kernel
def _exact_residual(
    indptr: np.ndarray, indices: np.ndarray, x: np.ndarray, eigenvalue: float
) -> np.ndarray:
    """Ax − λx in twice the working precision, since nearly all of it cancels."""
    residual = np.empty(len(x))
    for node in range(len(x)):
        total, error = _two_product(-eigenvalue, x[node])
        for arc in range(indptr[node], indptr[node + 1]):
            total, lost = _two_sum(total, x[indices[arc]])
            error += lost
        residual[node] = total + error
    return residual


@inlined
def _two_sum(a: float, b: float) -> tuple[float, float]:
    """a + b and its rounding error (Knuth)."""
    total = a + b
    b_taken = total - a
    return total, (a - (total - b_taken)) + (b - b_taken)


@inlined
def _two_product(a: float, b: float) -> tuple[float, float]:
    """a × b and its rounding error (Dekker)."""
    a_high, b_high = _upper_half(a), _upper_half(b)
    a_low, b_low = a - a_high, b - b_high
    return a * b, a_high * b_high - a * b + a_high * b_low + a_low * b_high + a_low * b_low


@inlined
def _upper_half(a: float) -> float:
    """The first 26 bits of a: products of such halves are exact."""
    scaled = (2**27 + 1) * a
    return scaled - (scaled - a)
