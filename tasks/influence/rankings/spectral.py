"""Rankings by the leading eigenvector of the adjacency matrix A.

Power iteration defines it, but takes millions of steps on a long path; Lanczos's method reaches the
same limit in about the square root of that. Entries fall off exponentially away from a hub, and one
at 1e-14 of the largest needs its ten digits too. So the vector is held in twice the working
precision, and improved in rounds that each add eight digits.
"""

import numpy as np

from spreadlab.tasks.graph.neighborhoods import neighbor_sums
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.rankings.lanczos import step_to_eigenvector
from spreadlab.tasks.influence.rankings.linear import dot, norm
from spreadlab.tasks.jit.compiled import inlined, kernel

# Entries under this share of the largest are 0.
NEGLIGIBLE = 1e-14
_ACCURACY = 1e-11
# Twice the working precision leaves a residual of about this share of the eigenvalue.
_LEAST_RESIDUAL = 1e-30
# Reached only when two eigenvalues agree to about 14 digits.
_MOST_ROUNDS = 20


def eigenvector(network: Network) -> np.ndarray:
    """The limit of power iteration on A + I from all ones, with a Euclidean length of 1.

    Components that share the largest eigenvalue share the vector; all others get 0.
    """
    x, x_low, most_steps = np.ones(network.n_nodes), np.zeros(network.n_nodes), 1
    for _ in range(_MOST_ROUNDS):
        length = norm(x)
        eigenvalue, residual = _eigenvalue_and_residual(network, x, x_low)
        # The error is at most residual / gap, and k steps converge only if gap > eigenvalue / k².
        smallest = max(x.min(), NEGLIGIBLE * x.max()) / length
        enough = eigenvalue * max(_ACCURACY * smallest / most_steps**2, _LEAST_RESIDUAL)
        if norm(residual) / length <= enough:
            break
        step, taken = step_to_eigenvector(
            network, x / length, eigenvalue, residual / length, enough / 2
        )
        _add_exactly(x, x_low, length * step)
        most_steps = max(most_steps, taken)
    x[x < NEGLIGIBLE * x.max()] = 0
    return x / norm(x)


def hits(network: Network) -> np.ndarray:
    """Topîrceanu's equation 11, summing to 1. Without direction it is `eigenvector`, rescaled."""
    x = eigenvector(network)
    return x / x.sum()


def _eigenvalue_and_residual(
    network: Network, x: np.ndarray, x_low: np.ndarray
) -> tuple[float, np.ndarray]:
    """The Rayleigh quotient λ of x + x_low, and Ax − λx, which is orthogonal to x."""
    squared = dot(x, x)
    eigenvalue = dot(x, neighbor_sums(network, x)) / squared
    residual = _exact_residual(network.indptr, network.indices, x, x_low, eigenvalue)
    shortfall = dot(x, residual) / squared
    return eigenvalue + shortfall, residual - shortfall * x


@kernel
def _exact_residual(
    indptr: np.ndarray, indices: np.ndarray, x: np.ndarray, x_low: np.ndarray, eigenvalue: float
) -> np.ndarray:
    """(A − λ)(x + x_low) in twice the working precision, since nearly all of it cancels."""
    residual = np.empty(len(x))
    for node in range(len(x)):
        total, error = _two_product(-eigenvalue, x[node])
        error -= eigenvalue * x_low[node]
        for arc in range(indptr[node], indptr[node + 1]):
            total, lost = _two_sum(total, x[indices[arc]])
            error += lost + x_low[indices[arc]]
        residual[node] = total + error
    return residual


@kernel
def _add_exactly(x: np.ndarray, x_low: np.ndarray, step: np.ndarray) -> None:
    for node in range(len(x)):
        x[node], x_low[node] = _two_sum(x[node], x_low[node] + step[node])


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
