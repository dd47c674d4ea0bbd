"""Each suspect's breadth-first tree, cut down to the paths that lead to observers.

A node's parent is its lowest-numbered neighbour one step nearer to the suspect. The trees of 64
suspects are traced together, one bit each, by running their search backwards.
"""

from typing import NamedTuple

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.search import Waves, lowest_bit, unsigned_lists, without_lowest_bit
from spreadlab.tasks.jit.compiled import kernel

_NO_ROW = np.iinfo(np.uint32).max


class Trees(NamedTuple):
    """`links[s, :sizes[s]]` are suspect s's (child, parent) pairs, the farthest from it first.

    Only nodes that are in some tree are numbered, from 0 to `n_rows` − 1, so that tables over them
    stay small on a large network. The observers come first, in the order given.
    """

    links: np.ndarray
    sizes: np.ndarray
    n_rows: int


def trace_trees(network: Network, waves: Waves, observers: np.ndarray) -> Trees:
    """The trees of the sources of `waves`, which are distinct and each reach every observer."""
    n, n_suspects = network.n_nodes, int(waves.starts[1])
    everyone = np.uint64(2**n_suspects - 1)
    wanted, nearer = np.zeros(n, np.uint64), np.full(n, everyone)
    wanted[observers] = everyone
    room = min(n, len(observers) * len(waves.starts))
    links = np.empty((n_suspects * room, 2), np.uint32)
    words = np.empty(n_suspects * room, np.uint64)
    count = _trace(*unsigned_lists(network), *waves, wanted, nearer, links, words)

    rows = np.full(n, _NO_ROW, np.uint32)
    rows[observers] = np.arange(len(observers))
    own_links, sizes = np.empty((n_suspects, room), np.uint64), np.zeros(n_suspects, np.uint64)
    n_rows = _deal(links[:count], words[:count], rows, len(observers), own_links, sizes)
    return Trees(own_links.view(np.uint32).reshape(n_suspects, room, 2), sizes, n_rows)


@kernel
def _trace(
    indptr: np.ndarray,
    indices: np.ndarray,
    nodes: np.ndarray,
    node_words: np.ndarray,
    starts: np.ndarray,
    wanted: np.ndarray,
    nearer: np.ndarray,
    links: np.ndarray,
    words: np.ndarray,
) -> int:
    """Lists links, each with a word of the suspects whose trees hold it; returns how many.

    `wanted` holds the suspects whose trees a node is known to be in, and `nearer` those that are
    nearer to it than the wave in hand.
    """
    count = np.uint64(0)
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
                links[count, 0], links[count, 1], words[count] = child, parent, adopted
                count += np.uint64(adopted != 0)
                orphaned ^= adopted
                arc += np.uint64(1)
    return int(count)


@kernel
def _deal(
    links: np.ndarray,
    words: np.ndarray,
    rows: np.ndarray,
    n_rows: int,
    own_links: np.ndarray,
    sizes: np.ndarray,
) -> int:
    """Hands each link to its suspects, as two row numbers in a word; returns the rows used."""
    for i in range(len(words)):
        child, parent = links[i, 0], links[i, 1]
        is_new = rows[parent] == _NO_ROW
        rows[parent] = n_rows if is_new else rows[parent]
        n_rows += is_new
        link, word = np.uint64(rows[child]) | np.uint64(rows[parent]) << np.uint64(32), words[i]
        while word:
            suspect = lowest_bit(word)
            own_links[suspect, sizes[suspect]] = link
            sizes[suspect] += np.uint64(1)
            word = without_lowest_bit(word)
    return n_rows
