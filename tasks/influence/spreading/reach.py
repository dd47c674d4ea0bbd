"""The reach of a set: the mean size of the outbreak that its nodes start together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spreadlab.tasks.influence.spreading.live_links import WORD, Batch, batches, outgoing_lottery
from spreadlab.tasks.influence.spreading.models import Contagion
from spreadlab.tasks.jit.bits import lowest_bit, without_lowest_bit
from spreadlab.tasks.jit.compiled import kernel
from spreadlab.tasks.threads import in_parts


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
        live, everywhere = lottery.live(batch), np.uint64(2**batch.runs - 1)
        return np.array(
            [_growth(links.indptr, links.indices, live, order, everywhere) for order in orders]
        )

    total = np.asarray(sum(in_parts(sums, batches(runs, rng), "reach")))
    mean, mean_square = total[:, 0] / runs, total[:, 1] / runs
    return Reach(mean, np.sqrt(np.maximum(mean_square - mean**2, 0) / (runs - 1 or np.nan)))


@kernel
def _growth(
    indptr: np.ndarray,
    indices: np.ndarray,
    live: np.ndarray,
    order: np.ndarray,
    everywhere: np.uint64,
) -> np.ndarray:
    """(2, nodes of `order`): the sum over the runs of the outbreak so far, and of its square.

    One search serves all runs. A node waits in a circular queue with the runs in which it has
    been reached and has not yet passed that on.
    """
    n = len(indptr) - 1
    reached, waiting = np.zeros(n, np.uint64), np.zeros(n, np.uint64)
    queue, sizes = np.empty(n + 1, np.int32), np.zeros(WORD, np.int64)
    sums = np.empty((2, len(order)))
    for place, spreader in enumerate(order):
        waiting[spreader], reached[spreader] = everywhere & ~reached[spreader], everywhere
        queue[0], front, back = spreader, 0, 1
        while front != back:
            node, front = queue[front], 0 if front == n else front + 1
            runs, waiting[node] = waiting[node], 0
            for link in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
                if not runs & live[link]:
                    continue
                neighbor = indices[link]
                fresh = runs & live[link] & ~reached[neighbor]
                if fresh:
                    if not waiting[neighbor]:
                        queue[back], back = neighbor, 0 if back == n else back + 1
                    waiting[neighbor] |= fresh
                    reached[neighbor] |= fresh
            while runs:
                sizes[lowest_bit(runs)] += 1
                runs = without_lowest_bit(runs)
        sums[0, place], sums[1, place] = sizes.sum(), (sizes * sizes).sum()
    return sums
