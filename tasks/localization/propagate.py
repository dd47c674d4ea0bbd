"""Stage 2: the spread, and how many nodes watch it."""

import math
from collections.abc import Callable

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.search import unsigned_lists
from spreadlab.tasks.jit.compiled import inlined, kernel
from spreadlab.tasks.jit.prefetch import prefetch

# Once more than one node in so many is due, listing those that wait afresh pays for itself.
_CROWDED = 128
# How many nodes before its turn a node's links are fetched from memory.
_AHEAD = 8


def si(network: Network, source: int, beta: float, rng: np.random.Generator) -> np.ndarray:
    """The step at which synchronous SI infects each node, or ∞ where it never does.

    An infected node tries each link at every step, and succeeds with probability β. So a link takes
    a Geometric(β) number of steps, and a node is infected along its quickest path from the source.

    >>> path = Network.from_edges(4, np.array([0, 1]), np.array([1, 2]))
    >>> si(path, 0, 1.0, np.random.default_rng(0)).tolist()
    [0.0, 1.0, 2.0, inf]
    """
    return arrival_times(network, source, geometric(rng, beta, len(network.indices)))


SPREADS: dict[str, Callable[..., np.ndarray]] = {"si": si}


def observer_count(n_nodes: int, r: float) -> int:
    """How many of the nodes are observers at density r."""
    return round(r * n_nodes)


def arrival_times(network: Network, source: int, delays: np.ndarray) -> np.ndarray:
    """The length of the quickest path to each node, given a delay for each of `network.indices`."""
    times = np.full(network.n_nodes, np.inf)
    times[source] = 0
    # About the delay of a node's quickest link, within which few nodes overtake each other.
    slack = delays.sum() / max(len(delays), 1) ** 2 * network.n_nodes / 2
    queue, due = np.empty((2, network.n_nodes + 1), np.uint32)
    queue[0] = source
    _relax_all(*unsigned_lists(network), delays, slack, times, times == 0, queue, due)
    return times


def geometric(rng: np.random.Generator, beta: float, count: int) -> np.ndarray:
    """As floats, which no β can overflow, and in half the time of `rng.geometric`."""
    if beta == 1:
        return np.ones(count)
    steps = rng.standard_exponential(count)
    steps *= -1 / math.log1p(-beta)
    np.floor(steps, out=steps)
    steps += 1
    return steps


@kernel
def _relax_all(
    indptr: np.ndarray,
    indices: np.ndarray,
    delays: np.ndarray,
    slack: float,
    times: np.ndarray,
    is_waiting: np.ndarray,
    queue: np.ndarray,
    due: np.ndarray,
) -> None:
    """Δ-stepping: all waiting nodes within `slack` of the earliest pass the infection on together.

    A node that is overtaken waits again, so the result is Dijkstra's. Unlike a heap, this costs
    about the same at any β and N, and leaves no branch to mispredict on a link.
    """
    waiting = 1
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
