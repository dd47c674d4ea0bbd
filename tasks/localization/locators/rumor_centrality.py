"""Rumor centrality (Shah and Zaman, 2011)."""

import math
from collections.abc import Sequence

import numpy as np

from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph import search
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.jit.compiled import kernel
from spreadlab.tasks.localization.locators.infected import score_infected_subgraph
from spreadlab.tasks.localization.locators.network_map import NetworkMap
from spreadlab.tasks.localization.observations import Observations

# Infected nodes times the links among them: some minutes of work.
_MOST_WORK = 10**11


def rumor_centrality(network_map: NetworkMap, reports: Sequence[Observations]) -> np.ndarray:
    """ln(n!/Π subtree sizes): the orders in which a node's breadth-first tree can be infected.

    >>> path = Network.from_edges(4, np.arange(3), np.arange(1, 4))
    >>> now = Observations.of_snapshot(np.arange(4), np.array([True, True, True, False]))
    >>> np.exp(rumor_centrality(NetworkMap(path), [now])).round().tolist()
    [[1.0, 2.0, 1.0, 0.0]]
    """
    return score_infected_subgraph(network_map, reports, lambda infected, _: _log_orders(infected))


def _log_orders(infected: Network) -> np.ndarray:
    n = infected.n_nodes
    if n * infected.n_edges > _MOST_WORK:
        raise InputError(
            f"rumor_centrality searches from each infected node, and {n:,} with "
            f"{infected.n_edges:,} links among them are too many. Use netsleuth or robust"
        )
    log_of = np.array([0.0, *map(math.log, range(1, n + 1))])
    found, lists = np.empty(n), search.unsigned_lists(infected)
    for roots in search.blocks(n, "rumor centrality"):
        _sum_log_sizes(*lists, roots.start, roots.stop, log_of, found)
    # There is at least one order; rounding must not part the nodes that have just one.
    return np.where(found < log_of.sum() - 0.1, log_of.sum() - found, 0)


@kernel
def _sum_log_sizes(
    indptr: np.ndarray,
    indices: np.ndarray,
    first: int,
    last: int,
    log_of: np.ndarray,
    found: np.ndarray,
) -> None:
    """`queue`, `parent` and `size` go by place in the search, which needs no branch on a link."""
    n = len(found)
    queue, parent = np.empty(n + 1, np.uint32), np.empty(n + 1, np.uint32)
    size, is_new = np.empty(n, np.uint32), np.empty(n, np.uint8)
    for root in range(first, last):
        size[:], is_new[:] = 1, 1
        queue[0], is_new[root], head, tail = root, 0, np.uint64(0), np.uint64(1)
        while tail < np.uint64(n):
            node = queue[head]
            for arc in range(indptr[node], indptr[node + np.uint32(1)]):
                neighbor = indices[arc]
                queue[tail], parent[tail] = neighbor, head
                tail += np.uint64(is_new[neighbor])
                is_new[neighbor] = 0
            head += np.uint64(1)
        total = log_of[n]
        for place in range(n - 1, 0, -1):
            size[parent[place]] += size[place]
            total += log_of[size[place]]
        found[root] = total
