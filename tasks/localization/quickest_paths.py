"""When a spread reaches each node, and from where, given the time that each link takes."""

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.search import unsigned_lists
from spreadlab.tasks.graph.stepping import (
    AHEAD,
    CROWDED,
    fetch_links,
    fetch_neighbors,
    list_waiting,
    take_due,
)
from spreadlab.tasks.jit.compiled import inlined, kernel

NOBODY = -1

# How many links are enough to tell a typical delay.
_SAMPLE = 512


def arrival_times(network: Network, source: int, delays: np.ndarray) -> np.ndarray:
    """The length of the quickest path to each node, or ∞.

    There is a delay for each of `network.outgoing.indices`, which is ∞ if nothing ever passes.
    """
    times = np.full(network.n_nodes, np.inf)
    times[source] = 0
    queue, due = np.empty((2, network.n_nodes + 1), np.uint32)
    queue[0] = source
    _relax_all(*unsigned_lists(network.outgoing), delays, times, times == 0, queue, due)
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
    """Δ-stepping from one source, whose `times` are also when its nodes are due."""
    waiting, slack = 1, _slack(delays, len(times))
    while waiting:
        waiting, n_due = take_due(times, slack, 0.0, queue, waiting, due)
        is_crowded = n_due * CROWDED > len(times)
        for i in range(n_due):
            if i + AHEAD < n_due:
                fetch_links(indptr, indices, delays, due[i + AHEAD])
                fetch_neighbors(indptr, indices, times, due[i + AHEAD // 2])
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
            waiting = list_waiting(is_waiting, queue)


@inlined
def _slack(delays: np.ndarray, n_nodes: int) -> float:
    """About the delay of a node's quickest link, within which few nodes overtake each other."""
    total, passing, seen = 0.0, 1, 0
    for arc in range(0, len(delays), len(delays) // _SAMPLE + 1):
        passes = delays[arc] < np.inf
        total += delays[arc] if passes else 0.0
        passing, seen = passing + passes, seen + 1
    return total * seen / passing**2 * n_nodes / max(len(delays), 1) / 2
