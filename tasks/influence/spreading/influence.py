"""A node's influence: the mean size of the outbreak that it starts alone, itself included."""

from collections.abc import Callable, Sequence

import numpy as np

from spreadlab.tasks.influence.spreading.components import component_sizes, edge_lottery
from spreadlab.tasks.influence.spreading.descendants import descendant_counts
from spreadlab.tasks.influence.spreading.live_links import Batch, batches, by_run, outgoing_lottery
from spreadlab.tasks.influence.spreading.models import Contagion
from spreadlab.tasks.threads import in_parts


def influences(contagion: Contagion, runs: int, rng: np.random.Generator) -> np.ndarray:
    """For every node. One draw of the live links is a run for all of them."""
    return outbreak_totals(contagion, batches(runs, rng)) / runs


def outbreak_totals(contagion: Contagion, of: Sequence[Batch]) -> np.ndarray:
    """Each node's outbreaks added up: whole numbers, so that any split gives the same sum."""
    network = contagion.network
    outbreaks: Callable[[int, np.ndarray, np.ndarray], np.ndarray]
    if contagion.mutual:
        outbreaks, lottery, ends = component_sizes, edge_lottery(contagion), network.edges
    else:
        outbreaks, lottery = descendant_counts, outgoing_lottery(contagion)
        ends = np.column_stack([network.outgoing.owners, network.outgoing.indices])

    def total(batch: Batch) -> np.ndarray:
        return outbreaks(network.n_nodes, ends, by_run(lottery.live(batch))[: batch.runs])

    return np.asarray(sum(in_parts(total, of, "outbreaks")))
