"""The nodes that the agents' chains of polls soonest lead to.

An agent has its opinion from one whom it polled, who had it from another, and so on: a random walk,
which ends at a spreader or peters out. Each pick is the node that catches most of the walks which
the earlier picks let through. That gain is visits · (1 − caught) · (1 − echo). *Visits* counts the
free walks' arrivals at the node, *caught* is the chance that a walk from there meets an earlier
pick anyway, and *echo* is the chance that it comes straight back and is counted again.
"""

import heapq

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.spreading.models import shares_of
from spreadlab.tasks.jit.compiled import inlined, kernel

# The walks are brought up to date over the whole graph whenever the picks have grown by this share.
# Meanwhile a candidate is updated from its neighbours alone.
_GROWTH = 1 / 8
_FIRST_PASSES, _LATER_PASSES = 20, 4

# A sparse matrix as (indptr, indices, values).
Rows = tuple[np.ndarray, np.ndarray, np.ndarray]
# For each node: the walks that start there, visits, caught, and whether it is free (1) or picked.
Walks = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


def catching_walks(network: Network, k: int, persistence: float, starts: np.ndarray) -> np.ndarray:
    """The numbers of k nodes, in the order picked. A larger k only adds to them.

    Walks follow direction and strengths as the polls of a match do. `starts` says how many begin at
    each node, and `persistence` is the chance that one takes another step.

    >>> stars = Network.from_edges(7, np.array([0, 0, 0, 4, 4]), np.array([1, 2, 3, 5, 6]))
    >>> catching_walks(stars, 2, 0.8, 1.0 * stars.degrees).tolist()
    [0, 4]
    """
    step = persistence * network.incoming.to_scipy(shares_of(network.incoming))
    onward, back, echo = (
        (each.indptr.astype(np.uint64), each.indices.astype(np.uint32), each.data)
        for each in (step, step.T.tocsr(), step.multiply(step.T).tocsr())
    )
    walks = starts, starts.copy(), np.zeros(network.n_nodes), np.ones(network.n_nodes)
    picks, done = np.empty(k, np.int64), 0
    while done < k:
        for _ in range(_LATER_PASSES if done else _FIRST_PASSES):
            _update_all((onward, back, echo), walks)
        start, done = done, done + 1 + int(done * _GROWTH)
        _pick((onward, back, echo), walks, picks[start:done])
    return picks


@inlined
def _row_times(rows: Rows, node: int, vector: np.ndarray) -> float:
    indptr, indices, values = rows
    total = 0.0
    for entry in range(indptr[node], indptr[node + 1]):
        total += values[entry] * vector[indices[entry]]
    return total


@inlined
def _walks_at(matrices: tuple[Rows, Rows, Rows], walks: Walks, node: int) -> tuple[float, float]:
    """A free node's visits and caught, from those of its neighbours."""
    starts, visits, caught, _ = walks
    arriving = _row_times(matrices[1], node, visits)
    return starts[node] + arriving, _row_times(matrices[0], node, caught)


@inlined
def _gain(matrices: tuple[Rows, Rows, Rows], walks: Walks, node: int) -> float:
    visits, caught = _walks_at(matrices, walks, node)
    return visits * (1 - caught) * (1 - _row_times(matrices[2], node, walks[3]))


@kernel
def _update_all(matrices: tuple[Rows, Rows, Rows], walks: Walks) -> None:
    """One Gauss–Seidel pass."""
    _, visits, caught, free = walks
    for node in range(len(free)):
        if free[node]:
            visits[node], caught[node] = _walks_at(matrices, walks, node)


@kernel
def _pick(matrices: tuple[Rows, Rows, Rows], walks: Walks, picks: np.ndarray) -> None:
    """Fills `picks` greedily. A gain is worked out again only when it reaches the top."""
    _, visits, caught, free = walks
    heap = [(-_gain(matrices, walks, each), each) for each in range(len(free)) if free[each]]
    heapq.heapify(heap)
    for turn in range(len(picks)):
        best = heapq.heappop(heap)
        while True:
            node = best[1]
            fresh = -_gain(matrices, walks, node), node
            if fresh == best:
                break
            best = heapq.heappushpop(heap, fresh)
        picks[turn], visits[node], caught[node], free[node] = node, 0, 1, 0
