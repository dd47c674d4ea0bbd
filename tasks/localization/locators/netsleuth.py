"""NetSleuth's choice of a single source (Prakash, Vreeken and Faloutsos, 2012)."""

from collections.abc import Sequence

import numpy as np

from spreadlab.tasks.graph.neighborhoods import neighbor_sum
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.jit.compiled import kernel
from spreadlab.tasks.localization.locators.infected import score_infected_subgraph
from spreadlab.tasks.localization.locators.network_map import NetworkMap
from spreadlab.tasks.localization.observations import Observations
from spreadlab.tasks.progress import steps

# The residual at which the vector is final, as a share of the highest degree.
_ACCURACY = 1e-13
_MOST_ROUNDS = 1000
_MOST_NUMBERS_KEPT = 40_000_000


def netsleuth(network_map: NetworkMap, reports: Sequence[Observations]) -> np.ndarray:
    """The lowest eigenvector of the Laplacian's rows and columns of infected nodes, of length 1.

    >>> path = Network.from_edges(5, np.arange(4), np.arange(1, 5))
    >>> now = Observations.of_snapshot(np.arange(5), np.array([False, True, True, True, False]))
    >>> netsleuth(NetworkMap(path), [now]).round(2).tolist()
    [[-inf, 0.5, 0.71, 0.5, -inf]]
    """
    return score_infected_subgraph(network_map, reports, lowest_eigenvector)


def lowest_eigenvector(infected: Network, degrees: np.ndarray) -> np.ndarray:
    """Of diag(degrees) − A, by Lanczos's method, restarted with ever longer rounds.

    Unlike `eigsh`, it gives the same bits on any CPU and any number of threads.
    """
    from scipy.linalg import eigh_tridiagonal

    n, enough = infected.n_nodes, _ACCURACY * degrees.max()
    x = np.full(n, n**-0.5)
    for done in steps(range(_MOST_ROUNDS), "netsleuth"):
        room = min(24 * (done + 1), max(_MOST_NUMBERS_KEPT // n, 8))
        basis, (diagonal, beside) = np.empty((room + 1, n)), np.empty((2, room))
        basis[0] = x
        k = _lanczos(infected.indptr, infected.indices, degrees, enough, basis, diagonal, beside)
        if k == 1:
            break
        _, weights = eigh_tridiagonal(
            diagonal[:k], beside[: k - 1], select="i", select_range=(0, 0), lapack_driver="stemr"
        )
        x = np.abs((weights * basis[:k]).sum(axis=0))
        x /= np.sqrt((x * x).sum())
    return x


@kernel
def _lanczos(
    indptr: np.ndarray,
    indices: np.ndarray,
    degrees: np.ndarray,
    enough: float,
    basis: np.ndarray,
    diagonal: np.ndarray,
    beside: np.ndarray,
) -> int:
    """Extends basis[0] to vectors in which the matrix is tridiagonal, and returns their number."""
    for k in range(len(diagonal)):
        vector, following = basis[k], basis[k + 1]
        for node in range(len(vector)):
            following[node] = degrees[node] * vector[node]
            following[node] -= neighbor_sum(indptr, indices, vector, node)
        diagonal[k] = _take_out(vector, following)
        _take_out(basis[max(k - 1, 0)], following)
        _take_out(basis[0], following)
        beside[k] = np.sqrt((following * following).sum())
        if beside[k] <= enough:
            return k + 1
        following /= beside[k]
    return len(diagonal)


@kernel
def _take_out(unit: np.ndarray, vector: np.ndarray) -> float:
    """Removes the vector's part along `unit`, and returns that part's length."""
    along = 0.0
    for node in range(len(unit)):
        along += unit[node] * vector[node]
    for node in range(len(unit)):
        vector[node] -= along * unit[node]
    return along
