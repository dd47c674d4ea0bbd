"""Stage 2: the spread, and how many nodes watch it."""

import math
from collections.abc import Callable

import numpy as np

from spreadlab.tasks.compiled import inlined, kernel
from spreadlab.tasks.network import Network

# An entry of the queue is one integer: a time, and below it a node number.
_NODE_BITS = 31
_LATEST_TICK = 2.0**31


def si(network: Network, source: int, beta: float, rng: np.random.Generator) -> np.ndarray:
    """The step at which synchronous SI infects each node, or ∞ where it never does.

    An infected node tries each link at every step, and succeeds with probability β. So a link takes
    a Geometric(β) number of steps, and a node is infected along its quickest path from the source.

    >>> path = Network.from_edges(4, np.array([0, 1]), np.array([1, 2]))
    >>> si(path, 0, 1.0, np.random.default_rng(0)).tolist()
    [0.0, 1.0, 2.0, inf]
    """
    return arrival_times(network, source, _geometric(rng, beta, len(network.indices)))


SPREADS: dict[str, Callable[..., np.ndarray]] = {"si": si}


def observer_count(n_nodes: int, r: float) -> int:
    """How many of the nodes are observers at density r."""
    return round(r * n_nodes)


def arrival_times(network: Network, source: int, delays: np.ndarray) -> np.ndarray:
    """The length of the quickest path to each node, given a delay for each of `network.indices`."""
    times = np.full(network.n_nodes, np.inf)
    times[source] = 0
    ticks_per_step = min(1.0, _LATEST_TICK / network.n_nodes / delays.max(initial=1))
    queue = np.empty(2 * len(delays) + network.n_nodes, np.int64)
    queue[0] = source
    waiting = times == 0
    _dijkstra(network.indptr, network.indices, delays, ticks_per_step, times, queue, waiting)
    return times


def _geometric(rng: np.random.Generator, beta: float, count: int) -> np.ndarray:
    """As floats, which no β can overflow, and in half the time of `rng.geometric`."""
    if beta == 1:
        return np.ones(count)
    steps = rng.standard_exponential(count)
    steps *= -1 / math.log1p(-beta)
    np.floor(steps, out=steps)
    steps += 1
    return steps


@kernel
def _dijkstra(
    indptr: np.ndarray,
    indices: np.ndarray,
    delays: np.ndarray,
    ticks_per_step: float,
    times: np.ndarray,
    queue: np.ndarray,
    waiting: np.ndarray,
) -> None:
    """Nodes of one step leave the queue in number order, so memory is read from end to end.

    At a tiny β a tick spans many steps, and a node may leave too soon. It then waits again.
    """
    size = 1
    while size:
        node = queue[0] & ((1 << _NODE_BITS) - 1)
        size -= 1
        _pop(queue, size)
        if not waiting[node]:
            continue
        waiting[node] = False
        for arc in range(indptr[node], indptr[node + 1]):
            neighbor, time = indices[arc], times[node] + delays[arc]
            if time < times[neighbor]:
                tick = int(time * ticks_per_step)
                if not waiting[neighbor] or tick + 1 <= times[neighbor] * ticks_per_step:
                    _rise(queue, size, tick << _NODE_BITS | neighbor)
                    size += 1
                times[neighbor], waiting[neighbor] = time, True


@inlined
def _pop(heap: np.ndarray, last: int) -> None:
    """Let the hole at the top sink to a leaf, which takes no hard branch, and then refill it."""
    hole, child = 0, 1
    while child < last:
        child += heap[child + 1] < heap[child]
        heap[hole] = heap[child]
        hole, child = child, 2 * child + 1
    _rise(heap, hole, heap[last])


@inlined
def _rise(heap: np.ndarray, hole: int, entry: int) -> None:
    while hole and entry < heap[(hole - 1) >> 1]:
        heap[hole] = heap[(hole - 1) >> 1]
        hole = (hole - 1) >> 1
    heap[hole] = entry
