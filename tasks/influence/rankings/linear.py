"""Linear algebra on the adjacency matrix A.

Every sum runs in one fixed order and none goes through BLAS, so the bits do not depend on the
number of threads or on the CPU.
"""

import math
from itertools import count

import numpy as np

from spreadlab.tasks.graph.neighborhoods import neighbor_sum
from spreadlab.tasks.graph.network import Links, Network
from spreadlab.tasks.jit.compiled import inlined, kernel
from spreadlab.tasks.progress import steps


def dot(a: np.ndarray, b: np.ndarray) -> float:
    return float(np.sum(a * b))


def norm(a: np.ndarray) -> float:
    return math.sqrt(dot(a, a))


def times(links: Links, x: np.ndarray) -> np.ndarray:
    """A · x, with the strengths in A if there are any."""
    return _times(links.indptr, links.indices, links.strengths, x)


def solve(
    network: Network, diagonal: np.ndarray, b: np.ndarray, tolerance: float, what: str
) -> np.ndarray:
    """x with (D − A) x = b, by conjugate gradients. D − A must be positive definite.

    It stops once the residual r has √(r · D⁻¹r) within `tolerance`.
    """
    x, residual, direction = np.zeros(len(b)), b.copy(), b / diagonal
    squared = dot(residual, direction)
    for _ in steps(count(), what):
        if not squared > tolerance**2:
            break
        squared = _conjugate_step(
            network.indptr, network.indices, diagonal, x, residual, direction, squared
        )
    return x


@kernel
def _times(
    indptr: np.ndarray, indices: np.ndarray, strengths: np.ndarray | None, x: np.ndarray
) -> np.ndarray:
    image = np.empty(len(x))
    for node in range(len(x)):
        if strengths is None:
            image[node] = neighbor_sum(indptr, indices, x, node)
        else:
            image[node] = weighted_sum(indptr, indices, strengths, x, node)
    return image


@inlined
def weighted_sum(
    indptr: np.ndarray, indices: np.ndarray, strengths: np.ndarray, x: np.ndarray, node: int
) -> float:
    total = 0.0
    for arc in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
        total += strengths[arc] * x[np.uint32(indices[arc])]
    return total


@kernel
def _conjugate_step(
    indptr: np.ndarray,
    indices: np.ndarray,
    diagonal: np.ndarray,
    x: np.ndarray,
    residual: np.ndarray,
    direction: np.ndarray,
    squared: float,
) -> float:
    """Advance x, the residual and the direction in place, and return the new r · D⁻¹r."""
    n = len(x)
    image, curvature = np.empty(n), 0.0
    for node in range(n):
        pull = neighbor_sum(indptr, indices, direction, node)
        image[node] = diagonal[node] * direction[node] - pull
        curvature += direction[node] * image[node]
    length = squared / curvature
    for node in range(n):
        x[node] += length * direction[node]
        residual[node] -= length * image[node]
        image[node] = residual[node] / diagonal[node]
    new_squared = 0.0
    for node in range(n):
        new_squared += residual[node] * image[node]
    for node in range(n):
        direction[node] = image[node] + new_squared / squared * direction[node]
    return new_squared
