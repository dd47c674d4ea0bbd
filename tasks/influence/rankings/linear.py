"""Linear algebra on the adjacency matrix A.

Every sum runs in one fixed order and none goes through BLAS, so the bits do not depend on the
number of threads or on the CPU.
"""

import math
from itertools import count

import numpy as np

from spreadlab.tasks.graph.neighborhoods import neighbor_sum
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.jit.compiled import kernel
from spreadlab.tasks.progress import steps


def dot(a: np.ndarray, b: np.ndarray) -> float:
    return float((a * b).sum())


def norm(a: np.ndarray) -> float:
    return math.sqrt(dot(a, a))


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
