"""Stage 3: the map that a method gets, at Jaccard distance d_J from the true network.

Modifications link and unlink pairs of nodes, so a pair that is linked both ways counts once.
"""

from collections.abc import Callable

import numpy as np

from spreadlab.tasks.errors import Unreachable
from spreadlab.tasks.graph.forests import spanning_forest
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.pairs import (
    check_size,
    linked_pairs,
    pair_count,
    sample,
    shuffled,
    with_pairs,
)
from spreadlab.tasks.graph.rewiring import with_links_of
from spreadlab.tasks.jit.compiled import kernel
from spreadlab.tasks.localization.fluctuations.chain import fluctuate


def add(network: Network, d_J: float, rng: np.random.Generator) -> Network:
    """Link E·d_J/(1 − d_J) uniformly drawn pairs that had no link (equation 14)."""
    count = round(network.n_edges * d_J / (1 - d_J))
    free = pair_count(network.n_nodes) - network.n_edges
    if count > free:
        raise Unreachable(f"d_J = {d_J} takes {count:,} new links, but {free:,} pairs are free")
    check_size(network.n_edges + count, f"the network after add at d_J = {d_J}")
    links = linked_pairs(network)
    # The n-th free pair comes after every link that has at most n free pairs before it.
    new = sample(rng, free, count)
    new += np.searchsorted(links - np.arange(len(links)), new, side="right")
    return with_links_of(network, with_pairs(network, np.sort(np.concatenate([links, new]))), rng)


def hide(network: Network, d_J: float, rng: np.random.Generator) -> Network:
    """Remove E·d_J uniformly drawn links (equation 16)."""
    kept = sample(rng, network.n_edges, network.n_edges - round(network.n_edges * d_J))
    return with_links_of(network, network.with_edges(network.edges.take(kept, axis=0)), rng)


def hide_connected(network: Network, d_J: float, rng: np.random.Generator) -> Network:
    """Remove E·d_J links in random order, passing over any whose loss would split a component.

    A link is passed over just when the links after it do not join its ends, which is when Kruskal's
    algorithm, run from the last link back, takes it into the spanning forest.
    """
    count = round(network.n_edges * d_J)
    spare = network.n_edges - network.n_nodes + int(network.components.max()) + 1
    if count > spare:
        raise Unreachable(
            f"d_J = {d_J} takes {count:,} links away, but only {spare:,} can go without a split"
        )
    links = network.edges.take(shuffled(rng, np.arange(network.n_edges)), axis=0)
    kept = spanning_forest(network.n_nodes, links)
    kept[np.flatnonzero(~kept)[count:]] = True
    return with_links_of(network, network.with_edges(links.compress(kept, axis=0)), rng)


MODIFICATIONS: dict[str, Callable[..., Network]] = {
    "add": add,
    "hide": hide,
    "hide_connected": hide_connected,
    "fluctuate": fluctuate,
}


def jaccard_distance(a: Network, b: Network) -> float:
    """1 − |E ∩ E′| / |E ∪ E′|, for two networks on the same nodes."""
    marks = np.full(a.n_nodes, -1, np.int32)
    shared = _shared_arcs(a.indptr, a.indices, b.indptr, b.indices, marks) // 2
    either = a.n_edges + b.n_edges - shared
    return (either - shared) / either if either else 0.0


def component_sizes(network: Network) -> tuple[float, float]:
    """The largest component's share of the nodes, and the mean size of the others, if any."""
    largest, others = len(network.largest_component), int(network.components.max())
    return largest / network.n_nodes, (network.n_nodes - largest) / others if others else np.nan


@kernel
def _shared_arcs(
    indptr_a: np.ndarray,
    indices_a: np.ndarray,
    indptr_b: np.ndarray,
    indices_b: np.ndarray,
    marks: np.ndarray,
) -> int:
    shared = 0
    for node in range(len(marks)):
        for arc in range(indptr_a[node], indptr_a[node + 1]):
            marks[indices_a[arc]] = node
        for arc in range(indptr_b[node], indptr_b[node + 1]):
            shared += marks[indices_b[arc]] == node
    return shared
