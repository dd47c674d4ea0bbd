"""When a spread reaches each node, and from where, given the time that each link takes."""

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.jit.compiled import inlined, kernel
from spreadlab.tasks.jit.prefetch import prefetch

NOBODY = -1

# Once more than one node in so many is due, listing those that wait afresh pays for itself.
_CROWDED = 128
# How many nodes before its turn a node's links are fetched from memory.
_AHEAD = 8
# How many links are enough to tell a typical delay.
_SAMPLE = 512


def arrival_times(network: Network, source: int, delays: np.ndarray) -> np.ndarray:
    """The length of the quickest path to each node, or ∞.

    There is a delay for each of `network.outgoing.indices`, which is ∞ if nothing ever passes.
    """
    links = network.outgoing
    times = np.full(network.n_nodes, np.inf)
    times[source] = 0
    queue, due = np.empty((2, network.n_nodes + 1), np.uint32)
    queue[0] = source
    # Unsigned, since numba tests every signed index for being negative.
    indptr, indices = links.indptr.view(np.uint64), links.indices.view(np.uint32)
    _relax_all(indptr, indices, delays, times, times == 0, queue, due)
    return times


def infectors(
    network: Network, times: np.ndarray, delays: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Who infected each node: a uniform one of those whose infection came first, or NOBODY."""
    tails, heads = network.outgoing.owners, network.outgoing.indices
    first = (times[tails] + delays == times[heads]) & np.isfinite(times[heads])
    # A delay too short to change the sum must not let two nodes infect each other.
    first &= times[tails] < times[heads]
    shuffled = rng.permutation(np.flatnonzero(first))
    infected, chosen = np.unique(heads[shuffled], return_index=True)
    infector = np.full(network.n_nodes, NOBODY)
    infector[infected] = tails[shuffled[chosen]]
    return infector


@kernel
def _relax_all(
    indptr: np.ndarray,
    indices: np.ndarray,
    delays: np.ndarray,
    times: np.ndarray,
    is_waiting: np.ndarray,
    queue: np.ndarray,
    due: np.ndarray,
) -> None:
    """Δ-stepping: all waiting nodes within `slack` of the earliest pass the infection on together.

    A node that is overtaken waits again, so the result is Dijkstra's. Unlike a heap, this costs
    about the same at any β and N, and leaves no branch to mispredict on a link.
    """
    waiting, slack = 1, _slack(delays, len(times))
    while waiting:
        waiting, n_due = _take_due(times, slack, queue, waiting, due)
        is_crowded = n_due * _CROWDED > len(times)
        for i in range(n_due):
            if i + _AHEAD < n_due:
                _fetch_links(indptr, indices, delays, due[i + _AHEAD])
                _fetch_neighbors(indptr, indices, times, due[i + _AHEAD // 2])
            node = due[i]
            now, is_waiting[node] = times[node], False
            for arc in range(indptr[node], indptr[node + np.uint32(1)]):
                neighbor, time = indices[arc], now + delays[arc]
                before, was_waiting = times[neighbor], is_waiting[neighbor]
                times[neighbor] = min(time, before)
                is_waiting[neighbor] = was_waiting | (time < before)
                if not is_crowded:
                    queue[np.uint64(waiting)] = neighbor
                    waiting += (time < before) > was_waiting
        if is_crowded:
            waiting = _list_in_order(is_waiting, queue)


@inlined
def _slack(delays: np.ndarray, n_nodes: int) -> float:
    """About the delay of a node's quickest link, within which few nodes overtake each other."""
    total, passing, seen = 0.0, 1, 0
    for arc in range(0, len(delays), len(delays) // _SAMPLE + 1):
        passes = delays[arc] < np.inf
        total += delays[arc] if passes else 0.0
        passing, seen = passing + passes, seen + 1
    return total * seen / passing**2 * n_nodes / max(len(delays), 1) / 2


@inlined
def _take_due(
    times: np.ndarray, slack: float, queue: np.ndarray, waiting: int, due: np.ndarray
) -> tuple[int, int]:
    """Move the earliest nodes from `queue` to `due`, and return how many each then holds."""
    earliest = np.inf
    for i in range(waiting):
        earliest = min(earliest, times[queue[i]])
    left = 0
    for i in range(waiting):
        node = queue[i]
        queue[np.uint64(left)] = due[np.uint64(i - left)] = node
        left += times[node] > earliest + slack
    return left, waiting - left


@inlined
def _fetch_links(indptr: np.ndarray, indices: np.ndarray, delays: np.ndarray, node: int) -> None:
    prefetch(indices, indptr[node])
    prefetch(delays, indptr[node])
    prefetch(delays, indptr[node + 1])


@inlined
def _fetch_neighbors(indptr: np.ndarray, indices: np.ndarray, times: np.ndarray, node: int) -> None:
    for arc in range(indptr[node], indptr[node + 1]):
        prefetch(times, indices[arc])


@inlined
def _list_in_order(is_waiting: np.ndarray, queue: np.ndarray) -> int:
    """In this order the links are read from end to end, which matters beyond the CPU's cache."""
    count = 0
    for node in range(len(is_waiting)):
        queue[np.uint64(count)] = node
        count += is_waiting[node]
    return count
