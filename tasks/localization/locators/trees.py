"""Each suspect's tree of shortest paths, cut down to the paths that lead to observers.

A node's parent is the lowest-numbered node that comes just before it on a shortest path from the
suspect. The trees of 64 suspects are traced together, one bit each, by running their search
backwards.
"""

from typing import NamedTuple

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.paths import shortest_paths
from spreadlab.tasks.graph.search import (
    Waves,
    lowest_bit,
    search,
    unsigned_lists,
    without_lowest_bit,
)
from spreadlab.tasks.jit.compiled import kernel

_NO_ROW = np.iinfo(np.uint32).max


class Trees(NamedTuple):
    """`links[s, :sizes[s]]` are suspect s's (child, parent) pairs, children before parents.

    Only nodes that are in some tree are numbered, from 0 to `n_rows` − 1, so that tables over them
    stay small on a large network. The observers come first, in the order given. `lengths` are
    those of the links, if weights are in use, and lie within `length_range`.
    """

    links: np.ndarray
    sizes: np.ndarray
    n_rows: int
    lengths: np.ndarray | None
    length_range: tuple[float, float]


def trace_trees(
    network: Network, suspects: np.ndarray, observers: np.ndarray, *, in_node_order: bool = False
) -> Trees:
    """The trees of at most `WORD` distinct suspects, to the observers that each of them reaches.

    The order of a tree's links depends on the other suspects, unless the network is plain and they
    are asked for `in_node_order`.
    """
    n, n_suspects, incoming = network.n_nodes, len(suspects), network.incoming
    if network.is_plain:
        waves, arriving = search(network, suspects), None
        waves = _in_node_order(waves) if in_node_order else waves
    else:
        nodes, words, arriving = shortest_paths(network, suspects)
        # Each visit after the suspects' own is a wave to itself.
        waves = Waves(nodes, words, np.r_[0, n_suspects : len(nodes) + 1])
    everyone = np.uint64(2**n_suspects - 1)
    wanted, nearer = np.zeros(n, np.uint64), np.full(n, everyone)
    wanted[observers] = everyone
    room = min(n, len(observers) * len(waves.starts))
    links = np.empty((n_suspects * room + 1, 2 if arriving is None else 3), np.uint32)
    words = np.empty(n_suspects * room + 1, np.uint64)
    count = _trace(*unsigned_lists(incoming), arriving, *waves, wanted, nearer, links, words)

    rows = np.full(n, _NO_ROW, np.uint32)
    rows[observers] = np.arange(len(observers))
    # A link's length lies next to it, which halves the places that are being written at once.
    records = np.empty((n_suspects, room, 2 if network.weighting else 1), np.uint64)
    lengths = records.view(np.float64)[..., 1] if network.weighting else None
    sizes = np.zeros(n_suspects, np.uint64)
    traced = links[:count], words[:count], incoming.lengths
    n_rows = _deal(*traced, rows, len(observers), records[..., 0], lengths, sizes)
    return Trees(records.view(np.uint32)[..., :2], sizes, n_rows, lengths, incoming.length_range)


def _in_node_order(waves: Waves) -> Waves:
    distances = np.repeat(np.arange(len(waves.starts) - 1), np.diff(waves.starts))
    order = np.argsort(distances << 32 | waves.nodes, kind="stable")
    return Waves(waves.nodes[order], waves.words[order], waves.starts)


@kernel
def _trace(
    indptr: np.ndarray,
    indices: np.ndarray,
    arriving: np.ndarray | None,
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
    nearer to it than the wave in hand. On a plain network, any link from there ends a shortest
    path; on another, `arriving` says which do, and a third column gets the link's place.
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
                adopted = orphaned & (nearer[parent] if arriving is None else arriving[arc])
                wanted[parent] |= adopted
                # Written either way and kept only if adopted: a branch here is a coin toss.
                links[count, 0], links[count, 1], words[count] = child, parent, adopted
                if arriving is not None:
                    links[count, 2] = arc
                count += np.uint64(adopted != 0)
                orphaned ^= adopted
                arc += np.uint64(1)
    return int(count)


@kernel
def _deal(
    links: np.ndarray,
    words: np.ndarray,
    lengths: np.ndarray | None,
    rows: np.ndarray,
    n_rows: int,
    own_links: np.ndarray,
    own_lengths: np.ndarray | None,
    sizes: np.ndarray,
) -> int:
    """Hands each link to its suspects, as two row numbers in a word; returns the rows used."""
    for i in range(len(words)):
        child, parent = links[i, 0], links[i, 1]
        length = 1.0 if lengths is None else lengths[links[i, 2]]
        is_new = rows[parent] == _NO_ROW
        rows[parent] = n_rows if is_new else rows[parent]
        n_rows += is_new
        link, word = np.uint64(rows[child]) | np.uint64(rows[parent]) << np.uint64(32), words[i]
        while word:
            suspect = lowest_bit(word)
            place = sizes[suspect]
            own_links[suspect, place], sizes[suspect] = link, place + np.uint64(1)
            if own_lengths is not None:
                own_lengths[suspect, place] = length
            word = without_lowest_bit(word)
    return n_rows
