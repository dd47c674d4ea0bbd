"""Trees folded away, so that searches from every node need only run on what is left.

Every path into a tree that hangs off the graph passes through the node it hangs from, so that node
can stand for the whole tree. Real networks lose half of their nodes or more this way. Nothing is
folded where direction or weights are in use.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.ordering import close_together
from spreadlab.tasks.graph.paths import without_detours
from spreadlab.tasks.graph.search import WORD
from spreadlab.tasks.jit.compiled import kernel

# A search costs something for every node of its part's components, even those it cannot reach.
_MOST_WORDS_A_PART = 256


class Folded(NamedTuple):
    """A network as its 2-core and the trees around it.

    Attributes:
        core: the 2-core. Its labels are node numbers of the whole network. Its own numbers run
            through one component after another, the largest first, and keep each `WORD` of nodes
            close together, so that their searches have much in common.
        children: the nodes folded away, each before the node that it was folded into.
        parents: for each of `children`, the node that it was folded into.
        sizes: for every node, how many it stands for, itself included.
        component_sizes: for every node, the size of its component.
    """

    core: Network
    children: np.ndarray
    parents: np.ndarray
    sizes: np.ndarray
    component_sizes: np.ndarray

    def parts(self, work: float) -> list[range]:
        """The core's nodes as sources, cut into whole words that take about `work` steps a part."""
        parts, start, n = [], 0, self.core.n_nodes
        while start < n:
            span = self._span(range(start, start + 1))
            arcs = self.core.indptr[span.stop] - self.core.indptr[span.start]
            # Where the searches of a word share nothing, each visits each node on its own.
            words = int(work / (arcs + WORD // 2 * (span.stop - span.start)))
            parts.append(range(start, min(start + WORD * np.clip(words, 1, _MOST_WORDS_A_PART), n)))
            start = parts[-1].stop
        return parts or [range(0)]

    def around(self, part: range) -> tuple[Network, np.ndarray]:
        """The core's components that hold a part's sources, and the sources' numbers there."""
        span = self._span(part)
        components = self.core.subgraph(np.arange(span.start, span.stop))
        return components, np.arange(part.start, part.stop) - span.start

    def add_up(self, parts: list[range], results: Iterable[np.ndarray], totals: np.ndarray) -> None:
        """Add each part's values for the nodes `around` it to `totals`, for the whole network."""
        for part, values in zip(parts, results, strict=True):
            totals[self.core.labels[self._span(part)]] += values

    def unfolded(self, totals: np.ndarray, extras: np.ndarray) -> np.ndarray:
        """`totals`, in which each child now has its parent's plus its own of `extras`."""
        _hand_down(self.children, self.parents, extras, totals)
        return totals

    def _span(self, part: range) -> slice:
        if not part:
            return slice(0, 0)
        components = self.core.components
        first, last = components[part[0]], components[part[-1]]
        return slice(components.searchsorted(first), components.searchsorted(last, "right"))


_folded: WeakKeyDictionary[Network, Folded] = WeakKeyDictionary()


def fold(network: Network) -> Folded:
    """Computed once for a network, since every part of a split ranking starts from it."""
    if network not in _folded:
        degrees, sizes = network.degrees.copy(), np.ones(network.n_nodes, np.int64)
        children = parents = np.empty(0, np.int64)
        if network.is_plain:
            children, parents = _peel_leaves(network.indptr, network.indices, degrees, sizes)
        searched = without_detours(network) if network.weighting else network
        core = _clustered(searched, np.flatnonzero(degrees))
        component_sizes = np.bincount(network.components)[network.components]
        _folded[network] = Folded(core, children, parents, sizes, component_sizes)
    return _folded[network]


def _clustered(network: Network, nodes: np.ndarray) -> Network:
    """The subgraph on `nodes`, numbered by component and then ball by ball."""
    components = network.components[nodes]
    nodes = nodes[np.argsort(-np.bincount(components)[components], kind="stable")]
    nodes = close_together(network, nodes)
    numbers = np.full(network.n_nodes, -1, np.int32)
    numbers[nodes] = np.arange(len(nodes))
    tails, heads = numbers[network.edges].T
    inside = (tails >= 0) & (heads >= 0)
    core = Network.from_edges(nodes, tails[inside], heads[inside])
    if network.is_plain:
        return core
    return replace(core, given=network.arcs.renumbered(numbers), asked=network.asked)


@kernel
def _peel_leaves(
    indptr: np.ndarray, indices: np.ndarray, degrees: np.ndarray, sizes: np.ndarray
) -> np.ndarray:
    """Fold leaves into their neighbours while there are any. Only the 2-core keeps a degree.

    Returns two rows: the children and their parents.
    """
    folds, count = np.empty((2, len(sizes)), np.int64), 0
    for start in range(len(sizes)):
        leaf = start
        while degrees[leaf] == 1:
            arc = indptr[leaf]
            while degrees[indices[arc]] == 0:
                arc += 1
            parent = int(indices[arc])
            degrees[leaf] = 0
            degrees[parent] -= 1
            sizes[parent] += sizes[leaf]
            folds[0, count], folds[1, count] = leaf, parent
            count += 1
            leaf = parent
    return folds[:, :count]


@kernel
def _hand_down(
    children: np.ndarray, parents: np.ndarray, extras: np.ndarray, totals: np.ndarray
) -> None:
    for i in range(len(children) - 1, -1, -1):
        totals[children[i]] = totals[parents[i]] + extras[children[i]]
