"""Δ-stepping: the search from one source, and the steps that other searches share with it.

Such a search has no heap. The waiting nodes that are due within a slack of the first take their
turns together, and one that is overtaken waits again, so the result is Dijkstra's to the last bit.
That costs about the same for any lengths, and leaves no branch to mispredict on a link.
"""

import numpy as np

from spreadlab.tasks.graph.network import Links
from spreadlab.tasks.graph.search import unsigned_lists
from spreadlab.tasks.jit.compiled import inlined, kernel
from spreadlab.tasks.jit.prefetch import prefetch

# How many nodes before its turn a node's links are fetched from memory.
AHEAD = 8
# Once more than one node in so many is due, listing those that wait afresh pays for itself.
CROWDED = 128
# This much of the distance so far adds to the slack, or a few long links would each cost a round.
SLACK_OF_DISTANCE = 1 / 64


def slack_for(lengths: np.ndarray) -> float:
    """Some of a typical length."""
    sample = np.sort(lengths[:: len(lengths) // 200 + 1])
    return 0.4 * float(sample[len(sample) // 2]) if len(sample) else 0.0


def from_one(
    links: Links, lengths: np.ndarray, source: int, slack: float, share: float
) -> np.ndarray:
    """Each node's distance from the source, or ∞. The slack and its `share` set only the speed."""
    found = np.full(len(links.indptr) - 1, np.inf)
    queue, due = np.empty((2, len(links.indptr)), np.uint32)
    found[source], queue[0] = 0, source
    _relax_all(*unsigned_lists(links), lengths, slack, share, found, found == 0, queue, due)
    return found


@kernel
def _relax_all(
    indptr: np.ndarray,
    indices: np.ndarray,
    lengths: np.ndarray,
    slack: float,
    share: float,
    found: np.ndarray,
    is_waiting: np.ndarray,
    queue: np.ndarray,
    due: np.ndarray,
) -> None:
    waiting = 1
    while waiting:
        waiting, n_due = take_due(found, slack, share, queue, waiting, due)
        is_crowded = n_due * CROWDED > len(found)
        for i in range(n_due):
            if i + AHEAD < n_due:
                fetch_links(indptr, indices, lengths, due[i + AHEAD])
                fetch_neighbors(indptr, indices, found, due[i + AHEAD // 2])
            node = due[i]
            now, is_waiting[node] = found[node], False
            for arc in range(indptr[node], indptr[node + np.uint32(1)]):
                neighbor, offered = indices[arc], now + lengths[arc]
                before, was_waiting = found[neighbor], is_waiting[neighbor]
                found[neighbor] = min(offered, before)
                is_waiting[neighbor] = was_waiting | (offered < before)
                if not is_crowded:
                    queue[np.uint64(waiting)] = neighbor
                    waiting += (offered < before) > was_waiting
        if is_crowded:
            waiting = list_waiting(is_waiting, queue)


@inlined
def take_due(
    due_at: np.ndarray, slack: float, share: float, queue: np.ndarray, waiting: int, due: np.ndarray
) -> tuple[int, int]:
    """Move the earliest nodes from `queue` to `due`, and return how many each then holds.

    The slack grows by a `share` of the time so far.
    """
    earliest = np.inf
    for i in range(waiting):
        earliest = min(earliest, due_at[queue[i]])
    left, latest = 0, earliest * (1 + share) + slack
    for i in range(waiting):
        node = queue[i]
        queue[np.uint64(left)] = due[np.uint64(i - left)] = node
        left += due_at[node] > latest
    return left, waiting - left


@inlined
def list_waiting(is_waiting: np.ndarray, queue: np.ndarray) -> int:
    """In this order the links are read from end to end, which matters beyond the CPU's cache."""
    count = 0
    for node in range(len(is_waiting)):
        queue[np.uint64(count)] = node
        count += is_waiting[node] != 0
    return count


@inlined
def fetch_links(indptr: np.ndarray, indices: np.ndarray, lengths: np.ndarray, node: int) -> None:
    prefetch(indices, indptr[node])
    prefetch(lengths, indptr[node])
    prefetch(lengths, indptr[node + 1])


@inlined
def fetch_neighbors(indptr: np.ndarray, indices: np.ndarray, found: np.ndarray, node: int) -> None:
    for arc in range(indptr[node], indptr[node + 1]):
        prefetch(found, indices[arc])
