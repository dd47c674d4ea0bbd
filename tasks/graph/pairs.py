"""Each pair of nodes as one number: its place in the order (0, 1), (0, 2), …, (1, 2), ….

A set of links is then a sorted array, and drawing links is drawing numbers. Sorted arrays are also
read from end to end, which keeps the cost of a link level once a graph outgrows the CPU's cache.
"""

from functools import cache

import numpy as np
import psutil

from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.jit.compiled import kernel

MOST_LINKS = 100_000_000
# The peak while a graph is made, for each link; nodes count too if they are the more numerous.
_BYTES_TO_BUILD = 60


def check_size(links: float, what: str, nodes: int = 0) -> None:
    """Refuse a graph that would not fit in the memory of a workstation, or of this machine."""
    if links > MOST_LINKS:
        raise InputError(
            f"{what} would have about {links:,.0f} links, and the limit is {MOST_LINKS:,}: "
            "ask for fewer"
        )
    needed, memory = _BYTES_TO_BUILD * max(links, nodes), _memory()
    if needed > memory:
        raise InputError(
            f"{what} would take about {needed / 1e9:.1f} GB of memory, and this machine has "
            f"{memory / 1e9:.1f} GB: ask for a smaller network"
        )


@cache
def _memory() -> int:
    return psutil.virtual_memory().total


def pair_count(n_nodes: int) -> int:
    return n_nodes * (n_nodes - 1) // 2


def pair_numbers(n_nodes: int, lower: np.ndarray, higher: np.ndarray) -> np.ndarray:
    """The number of each pair, given its lower and its higher node.

    >>> pair_numbers(4, np.array([0, 0, 1, 2]), np.array([1, 3, 2, 3])).tolist()
    [0, 2, 3, 5]
    """
    lower = lower.astype(np.int64, copy=False)
    return (lower * (2 * n_nodes - 3 - lower) >> 1) + higher - 1


def pair_ends(n_nodes: int, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lower and the higher node of each pair. The numbers must be in ascending order."""
    lower, higher = np.empty((2, len(pairs)), np.int32)
    _walk_rows(n_nodes, pairs, lower, higher)
    return lower, higher


@kernel
def _walk_rows(n_nodes: int, pairs: np.ndarray, lower: np.ndarray, higher: np.ndarray) -> None:
    node, end_of_row = 0, n_nodes - 1
    for i in range(len(pairs)):
        while pairs[i] >= end_of_row and node < n_nodes:
            node += 1
            end_of_row += n_nodes - 1 - node
        lower[i], higher[i] = node, n_nodes - (end_of_row - pairs[i])


def linked_pairs(network: Network) -> np.ndarray:
    """The numbers of a network's links, ascending."""
    return pair_numbers(network.n_nodes, *network.edges.T)


def with_pairs(network: Network, pairs: np.ndarray) -> Network:
    """The same nodes, with the given ascending pairs as their links."""
    return Network.from_edges(network.labels, *pair_ends(network.n_nodes, pairs))


def distinct(*numbers: np.ndarray) -> np.ndarray:
    """All the numbers, ascending and once each; several times faster than `np.unique`."""
    merged = np.concatenate(numbers)
    merged.sort()
    is_first = np.ones(len(merged), bool)
    np.not_equal(merged[1:], merged[:-1], out=is_first[1:])
    return merged[is_first]


def shuffled(rng: np.random.Generator, numbers: np.ndarray) -> np.ndarray:
    """Sorts by random high bits, which unlike `rng.shuffle` keeps its pace beyond the cache."""
    low_bits = (1 << int(numbers.max(initial=0)).bit_length()) - 1
    keys = rng.integers(2**63, size=len(numbers))
    keys &= ~low_bits
    keys |= numbers
    keys.sort()
    keys &= low_bits
    return keys


def sample(rng: np.random.Generator, total: int, count: int) -> np.ndarray:
    """A uniformly drawn set of `count` numbers below `total`, ascending."""
    if total <= 8 * count:
        return np.flatnonzero(_sample_mask(rng, total, count))
    chosen = distinct(rng.integers(total, size=count))
    while len(chosen) < count:
        more = distinct(rng.integers(total, size=count - len(chosen)))
        places = np.searchsorted(chosen, more)
        is_new = chosen.take(places, mode="clip") != more
        chosen = np.insert(chosen, places[is_new], more[is_new])
    return chosen


def _sample_mask(rng: np.random.Generator, total: int, count: int) -> np.ndarray:
    """Toss a coin for each number, then turn over as many as the count is out by."""
    mask = rng.random(total, np.float32) < count / max(total, 1)
    excess = np.count_nonzero(mask) - count
    crowded = np.flatnonzero(mask == (excess > 0))
    mask[rng.choice(crowded, abs(excess), replace=False)] = excess < 0
    return mask
