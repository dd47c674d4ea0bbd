"""The reach of a set: the mean size of the outbreak that its nodes start together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spreadlab.tasks.graph.links import Links
from spreadlab.tasks.graph.search import unsigned_lists
from spreadlab.tasks.influence.spreading.live_links import WORD, Batch, batches, outgoing_lottery
from spreadlab.tasks.influence.spreading.models import Contagion
from spreadlab.tasks.jit.bits import lowest_bit, without_lowest_bit
from spreadlab.tasks.jit.compiled import kernel
from spreadlab.tasks.jit.prefetch import prefetch
from spreadlab.tasks.threads import in_parts

_REACHED, _WAITING = 0, 1
_AHEAD, _AT_ONCE = 8, 2048


class Reach(NamedTuple):
    """For each order, at [k − 1], the reach of its first k nodes. One run has a NaN `error`."""

    mean: np.ndarray
    error: np.ndarray


def reaches(
    contagion: Contagion, orders: Sequence[np.ndarray], runs: int, rng: np.random.Generator
) -> Reach:
    """The orders are of one length. All meet the same live links, so that they compare closely."""
    links, lottery = contagion.network.outgoing, outgoing_lottery(contagion)

    def sums(batch: Batch) -> np.ndarray:
        live = lottery.live(batch)
        sizes = (_growth(_unreached(links, live), order, batch.everywhere) for order in orders)
        return np.array([(each.sum(axis=1), (each**2).sum(axis=1)) for each in sizes], float)

    total = np.asarray(sum(in_parts(sums, batches(runs, rng), "reach")))
    mean, mean_square = total[:, 0] / runs, total[:, 1] / runs
    return Reach(mean, np.sqrt(np.maximum(mean_square - mean**2, 0) / (runs - 1 or np.nan)))


def reached_from(
    links: Links, live: np.ndarray, nodes: np.ndarray, runs: np.ndarray | np.uint64
) -> tuple[np.ndarray, np.ndarray]:
    """With `nodes` starting in `runs`: in which runs each node is reached, and how many in each."""
    outbreaks = _unreached(links, live)
    outbreaks.queues[0, : len(nodes)], outbreaks.runs[nodes] = nodes, np.reshape(runs, (-1, 1))
    _spread(outbreaks, len(nodes))
    return outbreaks.runs[:, _REACHED], outbreaks.sizes


class _Outbreaks(NamedTuple):
    """One search serves 64 runs.

    Attributes:
        runs: (N, 2): those in which a node is reached, and in which it has yet to pass that on.
        sizes: how many nodes each run has reached.
        queues: (2, N + 1): the nodes that wait in this round, and in the next.
        heads, words: where the links that are being followed lead, and in which runs.
    """

    indptr: np.ndarray
    indices: np.ndarray
    live: np.ndarray
    runs: np.ndarray
    sizes: np.ndarray
    queues: np.ndarray
    heads: np.ndarray
    words: np.ndarray


def _unreached(links: Links, live: np.ndarray) -> _Outbreaks:
    n, room = len(links.indptr) - 1, len(live) + 1
    state = np.zeros((n, 2), np.uint64), np.zeros(WORD, np.int64), np.zeros((2, n + 1), np.uint32)
    room_for_links = np.empty(room, np.uint32), np.empty(room, np.uint64)
    return _Outbreaks(*unsigned_lists(links), live, *state, *room_for_links)


@kernel
def _growth(outbreaks: _Outbreaks, order: np.ndarray, everywhere: np.uint64) -> np.ndarray:
    """(nodes of `order`, 64): each run's outbreak so far."""
    sizes, runs = np.empty((len(order), WORD), np.int64), outbreaks.runs
    for place, node in enumerate(order):
        runs[node, _WAITING], runs[node, _REACHED] = everywhere & ~runs[node, _REACHED], everywhere
        outbreaks.queues[0, 0] = node
        _spread(outbreaks, 1)
        sizes[place] = outbreaks.sizes
    return sizes


@kernel
def _spread(outbreaks: _Outbreaks, count: int) -> None:
    """From the first `count` nodes of the queue, until no node waits.

    For the sake of memory, links are listed before they are followed, and a long queue is sorted.
    """
    indptr, indices, live, runs, sizes, queues, heads, words = outbreaks
    now, later = queues[0], queues[1]
    while count:
        if count > len(runs) // 16:
            count = 0
            for node in range(len(runs)):
                now[count], count = node, count + (runs[node, _WAITING] != 0)
        n_later = n_links = 0
        for place in range(count):
            soon, after = (
                now[min(place + _AHEAD, count - 1)],
                now[min(place + 2 * _AHEAD, count - 1)],
            )
            prefetch(indptr, after)
            prefetch(runs, after)
            for end in (indptr[soon], indptr[soon + np.uint32(1)]):
                prefetch(live, end)
                prefetch(indices, end)
            node = now[place]
            waiting, runs[node, _WAITING] = runs[node, _WAITING], 0
            for link in range(indptr[node], indptr[node + np.uint32(1)]):
                heads[n_links], words[n_links] = indices[link], waiting & live[link]
                n_links += words[n_links] != 0
            while waiting:
                sizes[lowest_bit(waiting)] += 1
                waiting = without_lowest_bit(waiting)
            if n_links >= _AT_ONCE or place == count - 1:
                for link in range(n_links):
                    prefetch(runs, heads[min(link + 4 * _AHEAD, n_links - 1)])
                    head = heads[link]
                    fresh, waiting = words[link] & ~runs[head, _REACHED], runs[head, _WAITING]
                    later[n_later], n_later = head, n_later + ((fresh != 0) & (waiting == 0))
                    runs[head, _WAITING] = waiting | fresh
                    runs[head, _REACHED] |= fresh
                n_links = 0
        now, later, count = later, now, n_later
