"""Each suspect's breadth-first tree, cut down to the paths that lead to observers.

A node's parent is the lowest-numbered node that links to it from one step nearer to the suspect.
The trees of 64 suspects are traced together, one bit each, by running their search backwards.
"""

from typing import NamedTuple

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.search import Waves, search, unsigned_lists
from spreadlab.tasks.jit.bits import lowest_bit, without_lowest_bit
from spreadlab.tasks.jit.compiled import inlined, kernel

_NO_ROW = np.iinfo(np.uint32).max


class Trees(NamedTuple):
    """`links[s, :sizes[s]]` are suspect s's (child, parent) pairs, the farthest from it first.

    Only nodes that are in some tree are numbered, from 0 to `n_rows` − 1, so that tables over them
    stay small on a large network. The observers come first, in the order given.
    """

    links: np.ndarray
    sizes: np.ndarray
    n_rows: int


def trace_trees(
    network: Network, suspects: np.ndarray, observers: np.ndarray, *, in_node_order: bool = False
) -> Trees:
    """The trees of at most `WORD` distinct suspects, to the observers that each of them reaches.

    The order of a tree's links depends on the other suspects, unless it is `in_node_order`.
    """
    waves = search(network, suspects, "forward")
    waves = _in_node_order(waves) if in_node_order else waves
    room = min(network.n_nodes, len(observers) * len(waves.starts))
    links, sizes = np.empty((len(suspects), room), np.uint64), np.zeros(len(suspects), np.uint64)
    traced = _trace(*unsigned_lists(network.incoming), *waves, observers, links.size)
    n_rows = _deal(traced, network.n_nodes, observers, links, sizes)
    return Trees(links.view(np.uint32).reshape(-1, room, 2), sizes, n_rows)


def _in_node_order(waves: Waves) -> Waves:
    distances = np.repeat(np.arange(len(waves.starts) - 1), np.diff(waves.starts))
    order = np.argsort(distances << 32 | waves.nodes, kind="stable")
    return Waves(waves.nodes[order], waves.words[order], waves.starts)


@kernel
def _trace(
    indptr: np.ndarray,
    indices: np.ndarray,
    nodes: np.ndarray,
    node_words: np.ndarray,
    starts: np.ndarray,
    observers: np.ndarray,
    room: int,
) -> np.ndarray:
    """Rows of a link's child and parent in one word, and a word of the suspects that hold it.

    `wanted` holds the suspects whose trees a node is known to be in, and `nearer` those that are
    nearer to it than the wave in hand.
    """
    wanted, nearer = np.zeros(len(indptr) - 1, np.uint64), np.zeros(len(indptr) - 1, np.uint64)
    for observer in observers:
        wanted[observer] = ~np.uint64(0)
    for i in range(len(nodes)):
        nearer[nodes[i]] |= node_words[i]
    links, count = np.empty((room + 1, 2), np.uint64), np.uint64(0)
    for distance in range(len(starts) - 2, 0, -1):
        start, end = np.uint64(starts[distance]), np.uint64(starts[distance + 1])
        for i in range(start, end):
            nearer[nodes[i]] &= ~node_words[i]
        for i in range(start, end):
            child = nodes[i]
            orphaned, arc = node_words[i] & wanted[child], indptr[child]
            while orphaned:
                parent = indices[arc]
                adopted = orphaned & nearer[parent]
                wanted[parent] |= adopted
                # Written either way and kept only if adopted: a branch here is a coin toss.
                links[count, 0], links[count, 1] = _paired(child, parent), adopted
                count += np.uint64(adopted != 0)
                orphaned ^= adopted
                arc += np.uint64(1)
    return links[:count]


@kernel
def _deal(
    links: np.ndarray, n_nodes: int, observers: np.ndarray, own_links: np.ndarray, sizes: np.ndarray
) -> int:
    """Hands each link to its suspects, by row numbers; returns the rows used."""
    rows, n_rows = np.full(n_nodes, _NO_ROW, np.uint32), len(observers)
    for row, observer in enumerate(observers):
        rows[observer] = row
    for i in range(len(links)):
        child, parent, word = np.uint32(links[i, 0]), links[i, 0] >> np.uint64(32), links[i, 1]
        is_new = rows[parent] == _NO_ROW
        rows[parent] = n_rows if is_new else rows[parent]
        n_rows += is_new
        link = _paired(rows[child], rows[parent])
        while word:
            suspect = lowest_bit(word)
            place = sizes[suspect]
            own_links[suspect, place], sizes[suspect] = link, place + np.uint64(1)
            word = without_lowest_bit(word)
    return n_rows


@inlined
def _paired(child: np.uint32, parent: np.uint32) -> np.uint64:
    return np.uint64(child) | np.uint64(parent) << np.uint64(32)
