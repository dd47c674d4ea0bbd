"""Topîrceanu's scale-free network: preferential attachment with a varying number of links."""

import math
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from spreadlab.tasks.graph.generators.barabasi_albert import is_among
from spreadlab.tasks.graph.generators.erdos_renyi import binomial_links
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.pairs import MOST_LINKS, check_size
from spreadlab.tasks.jit.compiled import inlined, kernel

_FIRST_NODES = 20
_FIRST_DENSITY = 0.1
_LINKS_PER_NODE = 1 / (1 - math.exp(-1))
# A node's share q of Σk is at most 1/2, where −ln(1 − q)/q is at most this, and at most 1 + q.
_PICK_RATE = 2 * math.log(2)


def sf(
    rng: np.random.Generator, *, N: Annotated[int, Ge(_FIRST_NODES), Le(MOST_LINKS)] = 5000
) -> Network:
    """From G(20, 0.1), each new node links to j with probability k_j/Σk, until it has a link."""
    check_size(N * _LINKS_PER_NODE, "sf")
    first = np.empty(0, np.int32)
    while not len(first):
        first = np.column_stack(binomial_links(rng, _FIRST_NODES, _FIRST_DENSITY)).ravel()
    # Room for 2N + 1,000 links, which is at least 50 standard deviations more than the mean.
    ends = np.empty(4 * N + 2000, np.int32)
    ends[: len(first)] = first
    filled = _attach(rng, ends, len(first), np.zeros(N, np.int32))
    return Network.from_edges(N, ends[0:filled:2], ends[1:filled:2])


@kernel
def _attach(rng: np.random.Generator, ends: np.ndarray, filled: int, degrees: np.ndarray) -> int:
    """Add each new link's two nodes to `ends`, and return how much of it is then filled.

    Tossing a coin for every older node would be quadratic. Instead, picks by degree arrive as a
    Poisson process, thinned so that j is hit at least once with probability k_j/Σk. The thinning
    seldom depends on k_j, so `degrees` is brought up to date only when it might.
    """
    counted = largest = 0
    for node in range(_FIRST_NODES, len(degrees)):
        degree_sum = filled
        while filled == degree_sum and filled < len(ends):
            product = rng.random()
            while product > math.exp(-_PICK_RATE) and filled < len(ends):
                target, level = ends[int(rng.random() * degree_sum)], rng.random() * _PICK_RATE
                is_kept = level < 1
                if 1 <= level < 1 + (largest + degree_sum - counted) / degree_sum:
                    largest = max(largest, _count(ends, counted, degree_sum, degrees))
                    counted, share = degree_sum, degrees[target] / degree_sum
                    is_kept = level * share < -math.log1p(-share)
                if is_kept and not is_among(target, ends, degree_sum, filled):
                    ends[filled], ends[filled + 1] = node, target
                    filled += 2
                product *= rng.random()
    return filled


@inlined
def _count(ends: np.ndarray, start: int, stop: int, degrees: np.ndarray) -> int:
    """Add these ends to the degrees, and return the largest that changed."""
    largest = 0
    for end in range(start, stop):
        degrees[ends[end]] += 1
        largest = max(largest, degrees[ends[end]])
    return largest
