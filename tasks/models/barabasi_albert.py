"""Preferential attachment with m links for each new node (Barabási and Albert, 1999)."""

from functools import lru_cache, partial
from typing import Annotated

import numpy as np
from annotated_types import Ge

from spreadlab.tasks.compiled import kernel
from spreadlab.tasks.errors import InputError
from spreadlab.tasks.network import Network
from spreadlab.tasks.pairs import check_size, pair_count
from spreadlab.tasks.streams import stream

# Mean degrees come from this many links in all: 1,000 graphs of the paper's size.
_AVERAGED_LINKS = 4_000_000
_AVERAGED_NODES_PER_M = 250
_BIN_WIDTH = 0.02


def ba(
    rng: np.random.Generator,
    *,
    N: Annotated[int, Ge(2)] = 1000,
    m: Annotated[int, Ge(1)] = 4,
) -> Network:
    """Grown from a complete graph on m nodes, and numbered oldest first."""
    if m >= N:
        raise InputError(f"ba: N = {N} must be more than m = {m}; lower m or raise N")
    check_size(_link_count(N, m), "ba")
    ends = _grow(rng, N, m)
    return Network.from_edges(N, ends[0::2], ends[1::2], mean_degrees=partial(mean_degrees, N, m))


@lru_cache(maxsize=8)
def mean_degrees(n_nodes: int, m: int) -> np.ndarray:
    """Each node's mean degree, in bins 2% wide so that few unknowns remain in equation 20."""
    early = _averaged_degrees(min(n_nodes, _AVERAGED_NODES_PER_M * m), m)
    degrees = _grown_on(early, n_nodes, m)
    bins = (np.log(degrees / degrees.min()) / _BIN_WIDTH).astype(np.intp)
    binned = np.bincount(bins, degrees)[bins] / np.bincount(bins)[bins]
    binned.flags.writeable = False
    return binned


def _averaged_degrees(n_nodes: int, m: int) -> np.ndarray:
    rng = stream("mean degrees", n_nodes, m)
    draws = min(max(_AVERAGED_LINKS // _link_count(n_nodes, m), 4), 4000)
    total = np.zeros(n_nodes)
    for _ in range(draws):
        total += np.bincount(_grow(rng, n_nodes, m))
    return total / draws


def _grown_on(early: np.ndarray, n_nodes: int, m: int) -> np.ndarray:
    """Once no hub holds much of Σk, each new node multiplies every mean degree by 1 + m/Σk."""
    degree_sums = early.sum() + 2 * m * np.arange(n_nodes - len(early))
    growth_ahead = np.append(np.cumprod(1 + m / degree_sums[::-1])[::-1], 1)
    return np.concatenate([early * growth_ahead[0], m * growth_ahead[1:]])


def _link_count(n_nodes: int, m: int) -> int:
    return pair_count(m) + (n_nodes - m) * m


def _grow(rng: np.random.Generator, n_nodes: int, m: int) -> np.ndarray:
    """The ends of all links, two by two."""
    ends = np.empty(2 * _link_count(n_nodes, m), np.int32)
    _attach(rng, m, ends, np.zeros(n_nodes, np.int32))
    return ends


@kernel
def _attach(rng: np.random.Generator, m: int, ends: np.ndarray, chosen_by: np.ndarray) -> None:
    """Fill `ends`. A node stands in it once for each link, so a uniform pick goes by degree."""
    filled = 0
    for node in range(1, len(chosen_by)):
        earlier = filled
        while filled < earlier + 2 * min(node, m):
            # Up to node m there is no choice: each links to all that came before.
            target = (filled - earlier) // 2 if node <= m else ends[int(rng.random() * earlier)]
            if chosen_by[target] != node:
                chosen_by[target] = node
                ends[filled], ends[filled + 1] = node, target
                filled += 2
