"""Topîrceanu's small world: a Watts–Strogatz ring whose arcs are rewired one at a time."""

from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from spreadlab.tasks.graph.network import Arcs, Network
from spreadlab.tasks.graph.pairs import MOST_LINKS, check_size

_OFFSETS = (-2, -1, 1, 2)
_REWIRING = 0.15


def sw(rng: np.random.Generator, *, N: Annotated[int, Ge(5), Le(MOST_LINKS)] = 5000) -> Network:
    """A ring with arcs to ±1 and ±2, each of which gets a uniform head with probability 0.15."""
    check_size(N * len(_OFFSETS), "sw")
    nodes = np.arange(N, dtype=np.int32)
    tails = np.repeat(nodes, len(_OFFSETS))
    heads = np.column_stack([np.roll(nodes, -offset) for offset in _OFFSETS]).ravel()
    rewired = np.flatnonzero(rng.random(len(heads)) < _REWIRING)
    heads[rewired] = rng.integers(N, size=len(rewired))
    return Network.from_edges(N, tails, heads, given=Arcs(tails, heads))
