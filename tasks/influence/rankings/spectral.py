"""Rankings by the leading eigenvector of the adjacency matrix A.

Power iteration defines it, but takes millions of steps on a long path; Lanczos's method reaches the
same limit in about the square root of that. Entries fall off exponentially away from a hub, and one
at 1e-14 of the largest needs its ten digits too. So the vector is held in twice the working
precision, and improved in rounds that each add eight digits. On a long thin network even
Lanczos's method is quadratic, but the matrix is a narrow band, and inverse iteration is linear.
"""

from typing import Literal

import numpy as np

from spreadlab.tasks.errors import InputError, option
from spreadlab.tasks.graph.neighborhoods import times
from spreadlab.tasks.graph.network import Arcs, Links, Network
from spreadlab.tasks.graph.ordering import breadth_first
from spreadlab.tasks.graph.search import search
from spreadlab.tasks.influence.rankings.banded import factorize_above_top, solve_in_place
from spreadlab.tasks.influence.rankings.lanczos import step_to_eigenvector
from spreadlab.tasks.influence.rankings.linear import dot, norm
from spreadlab.tasks.jit.compiled import inlined, kernel
from spreadlab.tasks.progress import steps

# Entries under this share of the largest are 0.
NEGLIGIBLE = 1e-14
_ACCURACY = 1e-11
# Twice the working precision leaves a residual of about this share of the eigenvalue.
_LEAST_RESIDUAL = 1e-30
# Reached only when two eigenvalues agree to about 14 digits.
_MOST_ROUNDS = 20
# A network is long if a search takes more steps than this.
_LONG = 300
# Each refinement of a solution adds about two digits.
_REFINEMENTS = 8
_MOST_POWER_STEPS = 100_000


def eigenvector(network: Network) -> np.ndarray:
    """The limit of power iteration on Aᵀ + I from all ones, with a Euclidean length of 1.

    Components that share the largest eigenvalue share the vector; all others get 0. On a directed
    network, as in networkx, a node scores by those that link to it.
    """
    links = network.incoming
    if links.strengths is not None and len(links.strengths):
        links = links._replace(strengths=links.strengths / links.strengths.max())
    if network.directed:
        x = _by_power_iteration(links)
    elif (order := _band_order(network)) is not None:
        x = _by_inverse_iteration(links, order)
    else:
        x = _by_lanczos(links)
    x[x < NEGLIGIBLE * x.max()] = 0
    return x / norm(x)


def hits(network: Network, *, role: Literal["hub", "authority"] = "hub") -> np.ndarray:
    """Topîrceanu's equation 11, summing to 1. Without direction it is `eigenvector`, rescaled.

    Hubs link to good authorities. Both are halves of the eigenvector of the undirected network
    that has each node twice, once in each role.
    """
    if network.directed:
        n, links = network.n_nodes, network.outgoing
        arcs = Arcs(links.owners, links.indices + n, links.strengths, directed=False)
        roles = Network.from_edges(2 * n, arcs.tails, arcs.heads, given=arcs)
        both = eigenvector(roles.read_as(weights=network.weighting and "strength"))
        x = both[:n] if role == "hub" else both[n:]
    else:
        x = eigenvector(network)
    return x / x.sum()


def _by_power_iteration(links: Links) -> np.ndarray:
    """Any positive multiple of I gives the same limit, and one near the eigenvalue does so soon."""
    x = np.ones(len(links.indptr) - 1)
    for _ in steps(range(_MOST_POWER_STEPS if _has_cycle(links) else 0), "eigenvector"):
        before, image = x, times(links, x)
        x = before + image / image.max()
        x /= x.max()
        if (np.abs(x - before) <= _ACCURACY / 100 * np.maximum(x, NEGLIGIBLE)).all():
            return x
    raise InputError(
        "eigenvector does not settle on this directed network, which has no cycle or several that "
        f"vie for the lead. Use pagerank, or give {option('directed', False)}"
    )


def _has_cycle(links: Links) -> bool:
    from scipy.sparse.csgraph import connected_components

    return connected_components(links.to_scipy(), connection="strong")[0] < len(links.indptr) - 1


def _band_order(network: Network) -> np.ndarray | None:
    """Each node's row in a band matrix, if that is narrow enough to beat Lanczos's method."""
    depth = len(search(network, network.degrees.argmax(0, keepdims=True)).starts)
    if depth < _LONG:
        return None
    rows = np.argsort(breadth_first(network, np.argsort(network.degrees, kind="stable")))
    width = np.abs(np.subtract(*rows[network.edges.T])).max()
    return rows if width**2 < depth else None


def _by_inverse_iteration(links: Links, rows: np.ndarray) -> np.ndarray:
    """Solutions are refined by their exact residuals, since σ − A is all but singular."""
    tails, heads = rows[links.owners], rows[links.indices]
    band = np.zeros((len(rows), (heads - tails).max() + 1))
    band[np.minimum(tails, heads), np.abs(heads - tails)] = (
        1 if links.strengths is None else links.strengths
    )
    factors, nodes, x = np.empty_like(band), np.argsort(rows), np.ones(len(rows))
    sigma = factorize_above_top(band, factors)
    for _ in steps(range(_MOST_ROUNDS), "eigenvector"):
        y, y_low = np.zeros((2, len(x)))
        for _ in range(_REFINEMENTS):
            step = (x + _exact_residual(*links[:3], y, y_low, sigma))[nodes]
            solve_in_place(factors, step)
            _add_exactly(y, y_low, step[rows])
        before, x = x, y / y.max()
        if (np.abs(x - before) <= _ACCURACY * np.maximum(x, NEGLIGIBLE)).all():
            break
    return x


def _by_lanczos(links: Links) -> np.ndarray:
    n = len(links.indptr) - 1
    x, x_low, most_steps = np.ones(n), np.zeros(n), 1
    for _ in range(_MOST_ROUNDS):
        length = norm(x)
        eigenvalue, residual = _eigenvalue_and_residual(links, x, x_low)
        # The error is at most residual / gap, and k steps converge only if gap > eigenvalue / k².
        smallest = max(x.min(), NEGLIGIBLE * x.max()) / length
        enough = eigenvalue * max(_ACCURACY * smallest / most_steps**2, _LEAST_RESIDUAL)
        if norm(residual) / length <= enough:
            break
        step, taken = step_to_eigenvector(
            links, x / length, eigenvalue, residual / length, enough / 2
        )
        _add_exactly(x, x_low, length * step)
        most_steps = max(most_steps, taken)
    return x


def _eigenvalue_and_residual(
    links: Links, x: np.ndarray, x_low: np.ndarray
) -> tuple[float, np.ndarray]:
    """The Rayleigh quotient λ of x + x_low, and Ax − λx, which is orthogonal to x."""
    squared = dot(x, x)
    eigenvalue = dot(x, times(links, x)) / squared
    residual = _exact_residual(*links[:3], x, x_low, eigenvalue)
    shortfall = dot(x, residual) / squared
    return eigenvalue + shortfall, residual - shortfall * x


@kernel
def _exact_residual(
    indptr: np.ndarray,
    indices: np.ndarray,
    strengths: np.ndarray | None,
    x: np.ndarray,
    x_low: np.ndarray,
    eigenvalue: float,
) -> np.ndarray:
    """(A − λ)(x + x_low) in twice the working precision, since nearly all of it cancels."""
    residual = np.empty(len(x))
    for node in range(len(x)):
        total, error = _two_product(-eigenvalue, x[node])
        error -= eigenvalue * x_low[node]
        for arc in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
            term, low = x[np.uint32(indices[arc])], x_low[np.uint32(indices[arc])]
            if strengths is not None:
                term, lost = _two_product(strengths[arc], term)
                low = strengths[arc] * low + lost
            total, lost = _two_sum(total, term)
            error += lost + low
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
