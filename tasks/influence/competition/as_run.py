"""Where the rankings behind the paper's tables differ from the textbook's."""

from collections.abc import Callable, Iterator, Mapping
from itertools import permutations

import numpy as np

from spreadlab.tasks.graph.network import Arcs, Network
from spreadlab.tasks.influence.rankings import TEN
from spreadlab.tasks.jit.compiled import kernel
from spreadlab.tasks.ties import places


def degree(network: Network, textbook: np.ndarray) -> np.ndarray:
    """In-degree plus out-degree over distinct arcs, if the network came as arcs."""
    given = network.given
    if isinstance(given, Arcs) and given.directed:
        tails, heads = given.tails, given.heads
    elif not isinstance(given, Arcs | None) and given.is_directed():
        tails, heads = (network.numbers_of(arc[end] for arc in given.edges) for end in (0, 1))
    else:
        return textbook
    n = network.n_nodes
    distinct = np.unique((tails.astype(np.int64) * n + heads)[tails != heads])
    return np.bincount(np.concatenate(np.divmod(distinct, n)), minlength=n).astype(np.float64)


def hits(network: Network, textbook: np.ndarray) -> np.ndarray:
    """One step of the iteration, which gives the degree."""
    return network.degrees.astype(np.float64)


def closeness(network: Network, textbook: np.ndarray) -> np.ndarray:
    """1 / the mean distance within the node's component, however small that is."""
    reached = np.bincount(network.components)[network.components] - 1
    return textbook * (network.n_nodes - 1) / np.maximum(reached, 1)


def k_shell(network: Network, textbook: np.ndarray) -> np.ndarray:
    """Peel the nodes of degree exactly k. One that drops below k stays for good, in shell 0."""
    return _peel_exactly(network.indptr, network.indices, network.degrees.copy())


AS_RUN: dict[str, Callable[[Network, np.ndarray], np.ndarray]] = {
    "degree": degree,
    "hits": hits,
    "closeness": closeness,
    "k_shell": k_shell,
}


def chained_orders(
    scores: Mapping[str, np.ndarray],
) -> Iterator[tuple[tuple[str, str], tuple[np.ndarray, np.ndarray]]]:
    """Each of the ten's 90 matches, with its two sides' nodes, best first.

    One list was sorted again and again, so every ranking inherits its ties from the one before.
    """
    place = {name: places(scores[name]) for name in TEN}
    nodes = np.arange(len(place[TEN[0]]))
    for first, second in permutations(TEN, 2):
        by_first = nodes[np.argsort(place[first][nodes], kind="stable")]
        nodes = by_first[np.argsort(place[second][by_first], kind="stable")]
        yield (first, second), (by_first, nodes)


@kernel
def _peel_exactly(indptr: np.ndarray, indices: np.ndarray, degrees: np.ndarray) -> np.ndarray:
    """`queue` holds a shell's nodes, wave after wave. A removed node's degree is negative."""
    n = len(degrees)
    shells, queue = np.zeros(n), np.empty(n, np.int64)
    candidates, n_candidates, k = np.arange(n), n, 0
    while n_candidates:
        start = end = kept = 0
        for node in candidates[:n_candidates]:
            if degrees[node] == k:
                queue[end] = node
                end += 1
            elif degrees[node] > k:
                candidates[kept] = node
                kept += 1
        while start < end:
            wave_start, wave_end = start, end
            # A node that passed through degree k within the last wave has missed its turn.
            for node in queue[wave_start:wave_end]:
                if degrees[node] == k:
                    shells[node], degrees[node] = k, -1
            for node in queue[wave_start:wave_end]:
                if degrees[node] < 0:
                    for neighbor in indices[indptr[node] : indptr[node + 1]]:
                        degrees[neighbor] -= 1
                        if degrees[neighbor] == k:
                            queue[end] = neighbor
                            end += 1
            start = wave_end
        n_candidates, k = kept, k + 1
    return shells
