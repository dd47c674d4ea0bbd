"""A node's influence: the mean size of the outbreak that it starts alone, itself included."""

from collections.abc import Callable, Sequence

import numpy as np

from spreadlab.tasks.influence.spreading.cascades import by_reverse_sets
from spreadlab.tasks.influence.spreading.components import sum_components, sum_subtrees
from spreadlab.tasks.influence.spreading.giant import by_descendants
from spreadlab.tasks.influence.spreading.live_links import (
    Batch,
    batches,
    by_run,
    edge_lottery,
    incoming_lottery,
)
from spreadlab.tasks.influence.spreading.models import Contagion
from spreadlab.tasks.threads import in_parts


def influences(contagion: Contagion, runs: int, rng: np.random.Generator) -> np.ndarray:
    return outbreak_totals(contagion, batches(runs, rng)) / runs


def outbreak_totals(contagion: Contagion, of: Sequence[Batch]) -> np.ndarray:
    """Each node's outbreaks added up. Nothing is rounded, so that any split gives the same sum."""
    return np.asarray(sum(in_parts(_route(contagion), of, "outbreaks")))


def _route(contagion: Contagion) -> Callable[[Batch], np.ndarray]:
    network, links = contagion.network, contagion.network.incoming
    if contagion.mutual:
        count, ends, lottery = sum_components, network.edges, edge_lottery(contagion)
    elif contagion.exclusive:
        count, lottery = sum_subtrees, incoming_lottery(contagion)
        ends = np.column_stack([links.indices, links.owners])
    else:
        return by_reverse_sets(contagion) if contagion.shared else by_descendants(contagion)
    return lambda batch: count(network.n_nodes, ends, by_run(lottery.live(batch))[: batch.runs])
