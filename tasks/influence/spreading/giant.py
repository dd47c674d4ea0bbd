"""Outbreaks where links are live one way, and many nodes set off the same giant one.

Counting descendants takes a pass for each run. But who sets off the giant outbreak, and its size,
take three searches for all 64. What a node adds to that is then so little that one run can tell it.
"""

from collections.abc import Callable

import numpy as np

from spreadlab.tasks.graph.links import Links
from spreadlab.tasks.influence.spreading.descendants import descendant_counts
from spreadlab.tasks.influence.spreading.live_links import (
    Batch,
    by_run,
    incoming_lottery,
    outgoing_lottery,
)
from spreadlab.tasks.influence.spreading.models import Contagion
from spreadlab.tasks.influence.spreading.reach import reached_from

# An outbreak is giant from this size on, if no node adds more than this share to it.
_GIANT, _LITTLE = 2**13, 1 / 32
_SCOUTS, _HUBS = 128, 4096


def by_descendants(contagion: Contagion) -> Callable[[Batch], np.ndarray]:
    network, n = contagion.network, contagion.network.n_nodes
    arcs = np.column_stack([network.outgoing.owners, network.outgoing.indices])
    onward, backward = outgoing_lottery(contagion), incoming_lottery(contagion)

    def totals(batch: Batch) -> np.ndarray:
        live = onward.live(batch)
        rows = by_run(live)[: batch.runs]
        first = descendant_counts(n, arcs, rows[:1])
        if first.max() >= _GIANT:
            ways = (network.outgoing, live), (network.incoming, backward.live(batch))
            starting, sizes = _giant(*ways, batch)
            added = first - sizes[0] * (starting & 1)
            if np.abs(added).max() <= _LITTLE * sizes.min():
                giants = sum(size * (starting >> run & 1) for run, size in enumerate(sizes))
                exact = _counts_from(np.flatnonzero(starting == 0), *ways[0], batch)
                return np.where(starting, giants + added * batch.runs, exact)
        return first + descendant_counts(n, arcs, rows[1:])

    return totals


def _giant(
    onward: tuple[Links, np.ndarray], backward: tuple[Links, np.ndarray], batch: Batch
) -> tuple[np.ndarray, np.ndarray]:
    """In which runs each node sets off the giant outbreak, and its size in each (0 if not found).

    A node that some random scouts reach, and that reaches some, lies in its strong component, and
    the first such node is a run's hub. Should it not, too few reach it.
    """
    shuffled = np.random.default_rng(batch.key).permutation(len(onward[0].indptr) - 1)
    scouts, hubs = shuffled[:_SCOUTS], shuffled[_SCOUTS : _SCOUTS + _HUBS]
    below, sizes = reached_from(*onward, scouts, batch.everywhere)
    inside = (below & reached_from(*backward, scouts, batch.everywhere)[0])[hubs]
    first_inside = np.diff(np.bitwise_or.accumulate(inside), prepend=np.uint64(0))
    starting, starters = reached_from(*backward, hubs, first_inside)
    return starting.view(np.int64), (sizes * (starters > starters.max() // 2))[: batch.runs]


def _counts_from(nodes: np.ndarray, links: Links, live: np.ndarray, batch: Batch) -> np.ndarray:
    """The descendants of these nodes over all runs, counted on the few links that they use."""
    used = live & reached_from(links, live, nodes, batch.everywhere)[0][links.owners]
    ends = np.column_stack([links.owners[used > 0], links.indices[used > 0]])
    met, arcs = np.unique(ends, return_inverse=True)
    counts, rows = np.full(len(links.indptr) - 1, batch.runs), by_run(used[used > 0])
    counts[met] = descendant_counts(len(met), arcs.astype(np.int32), rows[: batch.runs])
    return counts
