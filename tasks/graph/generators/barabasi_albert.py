"""Preferential attachment with m links for each new node (Barabási and Albert, 1999)."""

from functools import lru_cache, partial
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.pairs import MOST_LINKS, check_size, pair_count
from spreadlab.tasks.jit.compiled import inlined, kernel
from spreadlab.tasks.jit.prefetch import prefetch
from spreadlab.tasks.streams import stream

# Mean degrees come from this many links in all: 1,000 graphs of the paper's size.
_AVERAGED_LINKS = 4_000_000
_AVERAGED_NODES_PER_M = 250
_BIN_WIDTH = 0.02
_AHEAD = 32


def ba(
    rng: np.random.Generator,
    *,
    N: Annotated[int, Ge(2), Le(MOST_LINKS)] = 1000,
    m: Annotated[int, Ge(1)] = 4,
) -> Network:
    """Grown from a complete graph on m nodes, and numbered oldest first."""
    if m >= N:
        raise InputError(f"ba: N = {N} must be more than m = {m}; lower m or raise N")
    check_size(_link_count(N, m), "ba")
    return Network.from_edges(N, *_grow(rng, N, m), mean_degrees=partial(mean_degrees, N, m))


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
        total += np.bincount(np.concatenate(_grow(rng, n_nodes, m)))
    return total / draws


def _grown_on(early: np.ndarray, n_nodes: int, m: int) -> np.ndarray:
    """Once no hub holds much of Σk, each new node multiplies every mean degree by 1 + m/Σk."""
    degree_sums = early.sum() + 2 * m * np.arange(n_nodes - len(early))
    growth_ahead = np.append(np.cumprod(1 + m / degree_sums[::-1])[::-1], 1)
    return np.concatenate([early * growth_ahead[0], m * growth_ahead[1:]])


def _link_count(n_nodes: int, m: int) -> int:
    return pair_count(m) + (n_nodes - m) * m


def _grow(rng: np.random.Generator, n_nodes: int, m: int) -> tuple[np.ndarray, np.ndarray]:
    """The newer and the older end of each link."""
    nodes = np.arange(n_nodes, dtype=np.int32)
    newer = np.repeat(nodes, np.minimum(nodes, m))
    older = np.empty_like(newer)
    # Up to node m there is no choice: each links to all that came before.
    older[: pair_count(m + 1)] = np.nonzero(np.tri(m + 1, k=-1, dtype=bool))[1]
    _attach(rng, rng.random(len(newer)), m, newer, older)
    return newer, older


@kernel
def _attach(
    rng: np.random.Generator, uniforms: np.ndarray, m: int, newer: np.ndarray, older: np.ndarray
) -> None:
    """Fill in `older`. A uniform end of an earlier node's link is a node picked by its degree.

    First tries are drawn beforehand, so that each can be fetched from memory before its turn.
    """
    for first in range(m * (m + 1) // 2, len(older), m):
        for link in range(first, first + m):
            _fetch_pick(uniforms, min(link + _AHEAD, len(older) - 1), newer, older)
            uniform = uniforms[link]
            while True:
                end = int(uniform * (2 * first))
                target = older[end] if end < first else newer[end - first]
                if not is_among(target, older, first, link):
                    break
                uniform = rng.random()
            older[link] = target


@inlined
def _fetch_pick(uniforms: np.ndarray, link: int, newer: np.ndarray, older: np.ndarray) -> None:
    end = int(uniforms[link] * (2 * link))
    prefetch(older, min(end, link))
    prefetch(newer, max(end - link, 0))


@inlined
def is_among(node: int, nodes: np.ndarray, start: int, stop: int) -> bool:
    found = False
    for position in range(np.uint64(start), np.uint64(stop)):
        found |= nodes[position] == node
    return found
