"""Topîrceanu's scale-free network: preferential attachment with a varying number of links."""

import math
from typing import Annotated

import numpy as np
from annotated_types import Ge

from spreadlab.tasks.compiled import inlined, kernel
from spreadlab.tasks.models.erdos_renyi import binomial_links
from spreadlab.tasks.network import Network
from spreadlab.tasks.pairs import check_size

_FIRST_NODES = 20
_FIRST_DENSITY = 0.1
_LINKS_PER_NODE = 1 / (1 - math.exp(-1))
# The most that −ln(1 − q)/q can be, since no node holds over half of Σk.
_PICK_RATE = 2 * math.log(2)


def sf(rng: np.random.Generator, *, N: Annotated[int, Ge(_FIRST_NODES)] = 5000) -> Network:
    """From G(20, 0.1), each new node links to j with probability k_j/Σk, until it has a link."""
    check_size(N * _LINKS_PER_NODE, "sf")
    first = np.empty(0, np.int32)
    while not len(first):
        first = np.column_stack(binomial_links(rng, _FIRST_NODES, _FIRST_DENSITY)).ravel()
    # Room for 2N + 1,000 links, which is at least 50 standard deviations more than the mean.
    ends = np.empty(4 * N + 2000, np.int32)
    ends[: len(first)] = first
    degrees = np.bincount(first, minlength=N).astype(np.int32)
    filled = _attach(rng, ends, len(first), degrees)
    return Network.from_edges(N, ends[0:filled:2], ends[1:filled:2])


@kernel
def _attach(rng: np.random.Generator, ends: np.ndarray, filled: int, degrees: np.ndarray) -> int:
    """Add each new link's two nodes to `ends`, and return how much of it is then filled.

    Tossing a coin for every older node would be quadratic. Instead, picks by degree arrive as a
    Poisson process, thinned so that j is hit at least once with probability k_j/Σk.
    """
    for node in range(_FIRST_NODES, len(degrees)):
        degree_sum = filled
        while filled == degree_sum and filled < len(ends):
            product = rng.random()
            while product > math.exp(-_PICK_RATE) and filled < len(ends):
                target = ends[int(rng.random() * degree_sum)]
                kept = _is_kept(rng.random(), degrees[target] / degree_sum)
                if kept and not _is_among(target, ends, degree_sum, filled):
                    ends[filled], ends[filled + 1] = node, target
                    filled += 2
                product *= rng.random()
        for end in range(degree_sum, filled):
            degrees[ends[end]] += 1
    return filled


@inlined
def _is_kept(uniform: float, share: float) -> bool:
    """Thin picks at the rate `_PICK_RATE`·q to the rate −ln(1 − q)."""
    return uniform * _PICK_RATE < 1 or uniform * _PICK_RATE * share < -math.log1p(-share)


@inlined
def _is_among(node: int, ends: np.ndarray, start: int, stop: int) -> bool:
    found = False
    for end in range(start, stop):
        found |= ends[end] == node
    return found
