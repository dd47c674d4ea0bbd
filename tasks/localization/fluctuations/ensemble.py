"""The random graphs with given mean degrees: P ∝ exp(−Σ θ_i k_i), as in Park and Newman (2004).

Machura and Paluch's equation 18 lacks the minus sign, which their equations 20 and 21 assume.
"""

from functools import lru_cache

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.pairs import pair_numbers

_TOLERANCE = 1e-8
_MOST_NEWTON_STEPS = 200


class Ensemble:
    """Nodes of equal mean degree form a class, and share one θ. Nothing changes once it is made."""

    def __init__(self, mean_degrees: np.ndarray) -> None:
        degrees, classes, sizes = np.unique(mean_degrees, return_inverse=True, return_counts=True)
        theta = _solve_theta(degrees, sizes)
        self.theta = theta[classes]
        self.mean_links = mean_degrees.sum() / 2
        self._sizes = sizes
        self._starts = np.cumsum(sizes) - sizes
        self._members = np.argsort(classes, kind="stable").astype(np.int32)
        # Halved, since a pair comes up in either order.
        rates = np.outer(sizes, sizes) * acceptance(theta[:, None] + theta) / 2
        self._cumulative_rates = np.cumsum(rates)

    def cost(self, lower: np.ndarray, higher: np.ndarray) -> np.ndarray:
        """ΔH for linking each pair (equation 22)."""
        return self.theta.take(lower) + self.theta.take(higher)

    def additions(self, duration: float, rng: np.random.Generator) -> np.ndarray:
        """Ascending pair numbers, each a Poisson(duration · acceptance of its link) many times."""
        total = self._cumulative_rates[-1]
        points = np.sort(rng.random(rng.poisson(total * duration))) * total
        classes = np.divmod(np.searchsorted(self._cumulative_rates, points), len(self._sizes))
        one, other = (self._any_member(each, rng) for each in classes)
        pairs = pair_numbers(len(self.theta), np.minimum(one, other), np.maximum(one, other))
        return np.sort(pairs[one != other])

    def _any_member(self, classes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        offsets = (rng.random(len(classes)) * self._sizes[classes]).astype(np.intp)
        return self._members[self._starts[classes] + offsets]


def ensemble_of(network: Network) -> Ensemble:
    """That of the model which drew the network, or else the one with the network's own degrees."""
    degrees = network.degrees if network.mean_degrees is None else network.mean_degrees()
    return _ensemble(np.asarray(degrees, np.float64).tobytes())


@lru_cache(maxsize=8)
def _ensemble(mean_degrees: bytes) -> Ensemble:
    return Ensemble(np.frombuffer(mean_degrees))


def link_probability(cost: np.ndarray) -> np.ndarray:
    """p_ij = 1/(1 + exp(θ_i + θ_j)), of equation 20."""
    return 1 / (1 + np.exp(np.minimum(cost, 700)))


def acceptance(change: np.ndarray) -> np.ndarray:
    """The Metropolis probability of a change ΔH: min(1, exp(−ΔH))."""
    return np.exp(-np.maximum(change, 0))


def _solve_theta(degrees: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Equation 20, by Newton's method with backtracking, for classes of the given sizes.

    Where the degrees force a link to be there or not, as in a star, θ has no finite value. It then
    grows until those links are certain to within the tolerance.
    """
    partners = sizes - np.eye(len(sizes))
    scale = np.maximum(degrees, 1)

    def misfit(theta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        p = link_probability(theta[:, None] + theta)
        return ((partners * p).sum(axis=1) - degrees) / scale, p

    # In a sparse graph, p_ij is near k_i·k_j/Σk.
    theta = np.log(max(degrees @ sizes, 1)) / 2 - np.log(np.maximum(degrees, _TOLERANCE))
    error, p = misfit(theta)
    for _ in range(_MOST_NEWTON_STEPS):
        if np.abs(error).max() < _TOLERANCE:
            return theta
        slopes = partners * p * (1 - p)
        slopes[np.diag_indices_from(slopes)] += slopes.sum(axis=1) + 1e-4 * _TOLERANCE * scale
        step = np.linalg.solve(slopes, error * scale)
        for length in 0.5 ** np.arange(40):
            new_error, p = misfit(theta + length * step)
            if new_error @ new_error < error @ error:
                break
        theta, error = theta + length * step, new_error
    raise ArithmeticError("equation 20 has no solution for these mean degrees")
