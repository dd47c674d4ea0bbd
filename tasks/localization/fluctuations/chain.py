"""Topological fluctuations: the Metropolis chain on graphs with given mean degrees.

The plain chain proposes to toggle one of all N²/2 pairs at each step, and nearly always declines.
In continuous time, with each pair proposed once in a unit, the graph goes through the same states:
every pair is switched on at the rate at which its link would be accepted, and off at the rate at
which its removal would be. A unit of time then holds only a few switches for each link.
"""

import math
from typing import NamedTuple

import numpy as np

from spreadlab.tasks.errors import Unreachable
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.pairs import distinct, linked_pairs, pair_ends, shuffled, with_pairs
from spreadlab.tasks.graph.rewiring import with_links_of
from spreadlab.tasks.jit.compiled import kernel
from spreadlab.tasks.localization.fluctuations.ensemble import (
    Ensemble,
    acceptance,
    ensemble_of,
    link_probability,
)
from spreadlab.tasks.progress import steps

# By this time all but e^−10 of the pairs have forgotten how they began.
HORIZON = 10.0

_LINKED = 1
_ORIGINAL = 2


class _Pairs(NamedTuple):
    """Ascending pair numbers, and for each the flags `_LINKED` and `_ORIGINAL`."""

    numbers: np.ndarray
    flags: np.ndarray


def fluctuate(network: Network, d_J: float, rng: np.random.Generator) -> Network:
    """Run the chain until its Jaccard distance from `network` first reaches d_J."""
    if d_J == 0 or network.n_edges == 0:
        return network
    ensemble = ensemble_of(network)
    pairs = _Pairs(linked_pairs(network), np.full(network.n_edges, _LINKED | _ORIGINAL, np.uint8))
    for stretch, duration in enumerate(steps(_durations(d_J, network.n_edges), "fluctuating")):
        if stretch == 1 and d_J > _farthest(network, ensemble):
            break
        pairs, switches = _switches(pairs, ensemble, duration, rng)
        if _switch_until(d_J, switches, pairs.flags):
            moved = with_pairs(network, pairs.numbers.compress(pairs.flags & _LINKED))
            return with_links_of(network, moved, rng)
    raise Unreachable(f"fluctuations that keep these degrees settle short of d_J = {d_J}")


def _durations(d_J: float, n_edges: int) -> list[float]:
    """Stretches of time up to the horizon. The first is just enough for a sparse graph."""
    duration = 1.05 * math.log((2 - d_J) / (2 - 2 * d_J)) + 2 / math.sqrt(n_edges)
    durations: list[float] = []
    left = HORIZON
    while left > 0:
        durations.append(min(duration, 1, left))
        left -= durations[-1]
        duration *= 1.5
    return durations


def _farthest(network: Network, ensemble: Ensemble) -> float:
    """A distance seven standard deviations beyond the one at which the chain settles."""
    shared = link_probability(ensemble.cost(*network.edges.T)).sum()
    lost, gained = (
        mean + 7 * math.sqrt(abs(mean)) + 7
        for mean in (network.n_edges - shared, ensemble.mean_links - shared)
    )
    return (lost + gained) / (network.n_edges + gained)


def _switches(
    pairs: _Pairs, ensemble: Ensemble, duration: float, rng: np.random.Generator
) -> tuple[_Pairs, np.ndarray]:
    """The pairs that matter in the next stretch of time, and their switches in order.

    A switch is twice the pair's index among them, plus 1 if it is a switch on.
    """
    additions = ensemble.additions(duration, rng)
    pairs, on = _joined(pairs, additions)
    off = _removals(pairs.numbers, ensemble, duration, rng)
    return pairs, shuffled(rng, np.concatenate([2 * on + 1, 2 * off]))


def _joined(pairs: _Pairs, additions: np.ndarray) -> tuple[_Pairs, np.ndarray]:
    """The pairs that have a flag or are among the additions, and the index of each addition."""
    flagged = np.flatnonzero(pairs.flags)
    numbers = distinct(pairs.numbers[flagged], additions)
    flags = np.zeros(len(numbers), np.uint8)
    flags[np.searchsorted(numbers, pairs.numbers[flagged])] = pairs.flags[flagged]
    return _Pairs(numbers, flags), np.searchsorted(numbers, additions)


def _removals(
    numbers: np.ndarray, ensemble: Ensemble, duration: float, rng: np.random.Generator
) -> np.ndarray:
    """Indices into `numbers`, each a Poisson(duration · acceptance of its removal) many times."""
    count = rng.poisson(len(numbers) * duration)
    proposed = rng.integers(len(numbers), size=count, dtype=np.int32)
    if ensemble.theta.min() >= 0:
        return proposed
    proposed.sort()
    cost = ensemble.cost(*pair_ends(len(ensemble.theta), numbers[proposed]))
    return proposed[rng.random(count) < acceptance(-cost)]


@kernel
def _switch_until(d_J: float, switches: np.ndarray, flags: np.ndarray) -> bool:
    """Apply switches to `flags` until the distance reaches d_J, and say whether it did."""
    shared = either = 0
    for flag in flags:
        shared += flag == _LINKED | _ORIGINAL
        either += flag != 0
    for switch in switches:
        before = flags[switch >> 1]
        after = before & _ORIGINAL | switch & _LINKED
        flags[switch >> 1] = after
        shared += int(after == _LINKED | _ORIGINAL) - int(before == _LINKED | _ORIGINAL)
        either += int(after != 0) - int(before != 0)
        if (either - shared) / either >= d_J:
            return True
    return False
