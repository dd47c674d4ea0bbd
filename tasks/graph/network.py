"""The graph that every stage works on: simple, undirected, unweighted and read-only."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from spreadlab.tasks.jit.compiled import kernel
from spreadlab.tasks.streams import digest

if TYPE_CHECKING:
    import networkx as nx
    from scipy.sparse import csr_array


class Arcs(NamedTuple):
    """Links as they were given, by node number, with any repeats and self-loops."""

    tails: np.ndarray
    heads: np.ndarray
    weights: np.ndarray | None = None
    directed: bool = True


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """Nodes are numbered 0 to N − 1; those next to `i` are `indices[indptr[i]:indptr[i + 1]]`.

    Attributes:
        indptr: int64, N + 1 offsets.
        indices: int32, each link twice, ascending within a node.
        labels: what the user calls each node: int64, or objects.
        given: the links before they were simplified, where they came from a user or as arcs.
        mean_degrees: gives each node's mean degree under the model that drew this graph.
        positions: (N, 2) coordinates, where the model is spatial.
    """

    indptr: np.ndarray
    indices: np.ndarray
    labels: np.ndarray
    given: Arcs | nx.Graph | None = None
    mean_degrees: Callable[[], np.ndarray] | None = None
    positions: np.ndarray | None = None

    def __post_init__(self) -> None:
        for array in (self.indptr, self.indices, self.labels):
            _read_only(array)

    def __reduce__(self) -> tuple[Any, ...]:
        # Leaves cached properties behind, and makes the arrays read-only again on arrival.
        return Network, tuple(getattr(self, field.name) for field in fields(self))

    def __repr__(self) -> str:
        return f"<Network of {self.n_nodes:,} nodes and {self.n_edges:,} links>"

    @classmethod
    def from_edges(
        cls, nodes: int | np.ndarray, tails: np.ndarray, heads: np.ndarray, **extras: Any
    ) -> Network:
        """From a count of nodes or their labels, and links by node number.

        Direction, repeats and self-loops are dropped.

        >>> Network.from_edges(3, np.array([0, 1, 2, 2]), np.array([1, 0, 2, 1]))
        <Network of 3 nodes and 2 links>
        """
        labels = nodes if isinstance(nodes, np.ndarray) else np.arange(nodes)
        ends = [np.array(end, np.int32) for end in (tails, heads)]
        if ends[0].shape != ends[1].shape or ends[0].ndim != 1:
            raise ValueError("tails and heads must be flat and of one length")
        if any(end.size and (end.min() < 0 or end.max() >= len(labels)) for end in ends):
            raise ValueError(f"links must join node numbers from 0 to {len(labels) - 1}")
        return cls(*_neighbor_lists(len(labels), *ends), labels, **extras)

    @property
    def n_nodes(self) -> int:
        return len(self.labels)

    @property
    def n_edges(self) -> int:
        return len(self.indices) // 2

    @cached_property
    def degrees(self) -> np.ndarray:
        return _read_only(np.diff(self.indptr))

    @cached_property
    def edges(self) -> np.ndarray:
        """(E, 2) node numbers, the lower first, in ascending order."""
        tails = np.repeat(np.arange(self.n_nodes, dtype=np.int32), self.degrees)
        upward = tails < self.indices
        return _read_only(np.column_stack([tails[upward], self.indices[upward]]))

    @cached_property
    def components(self) -> np.ndarray:
        """Each node's component, numbered in order of their lowest nodes."""
        return _read_only(_label_components(self.indptr, self.indices))

    @cached_property
    def largest_component(self) -> np.ndarray:
        """The nodes of the largest component; of equals, the one with the lowest node."""
        largest = np.bincount(self.components).argmax()
        return _read_only(np.flatnonzero(self.components == largest))

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the links by node number."""
        return digest(self.indptr.astype("<i8").tobytes() + self.indices.astype("<i4").tobytes())

    def neighbors(self, node: int) -> np.ndarray:
        return self.indices[self.indptr[node] : self.indptr[node + 1]]

    def numbers_of(self, labels: Iterable[Any]) -> np.ndarray:
        """The number of each label, or −1. The text "7" finds the node 7, and 7 the node "7"."""
        exact = self._numbers
        return np.array(
            [exact[label] if label in exact else self._by_text(label) for label in labels], np.int64
        )

    def _by_text(self, label: Any) -> int:
        return self._numbers_by_text.get(str(label), -1)

    @cached_property
    def _numbers(self) -> dict[Any, int]:
        return dict(zip(self.labels.tolist(), range(self.n_nodes), strict=True))

    @cached_property
    def _numbers_by_text(self) -> dict[str, int]:
        return dict(zip(map(str, self.labels.tolist()), range(self.n_nodes), strict=True))

    def with_edges(self, edges: np.ndarray) -> Network:
        """The same nodes with other links, given as (E, 2) node numbers."""
        tails, heads = np.asarray(edges).reshape(-1, 2).T
        return Network.from_edges(self.labels, tails, heads)

    def subgraph(self, nodes: np.ndarray) -> Network:
        """The links among the given ascending nodes, renumbered in that order."""
        if len(nodes) == self.n_nodes:
            return self
        renumbered = np.full(self.n_nodes, -1, np.int32)
        renumbered[nodes] = np.arange(len(nodes))
        indptr = np.zeros(len(nodes) + 1, np.int64)
        indices = _kept_neighbor_lists(self.indptr, self.indices, renumbered, indptr)
        return Network(indptr, indices, self.labels[nodes])

    def to_scipy(self) -> csr_array:
        """The adjacency matrix, by node number."""
        from scipy.sparse import csr_array

        lists = (np.ones(len(self.indices)), self.indices.copy(), self.indptr.astype(np.int32))
        return csr_array(lists, shape=(self.n_nodes, self.n_nodes))

    def to_networkx(self) -> nx.Graph:
        """This simple graph, by label, with the nodes in number order."""
        import networkx as nx

        graph = nx.Graph()
        graph.add_nodes_from(self.labels.tolist())
        graph.add_edges_from(self.labels[self.edges].tolist())
        return graph

    def original(self) -> nx.Graph:
        """The graph as the user gave it, with direction and weights, and nodes in number order.

        The weights of a file's repeated links add up.
        """
        import networkx as nx

        if self.given is None:
            return self.to_networkx()
        if not isinstance(self.given, Arcs):
            graph = type(self.given)()
            graph.add_nodes_from(self.labels.tolist())
            return nx.compose(graph, self.given)
        tails, heads, weights, directed = self.given
        graph = nx.DiGraph() if directed else nx.Graph()
        graph.add_nodes_from(self.labels.tolist())
        links = zip(self.labels[tails].tolist(), self.labels[heads].tolist(), strict=True)
        if weights is None:
            graph.add_edges_from(links)
            return graph
        for link, weight in zip(links, weights.tolist(), strict=True):
            so_far = graph.get_edge_data(*link, default={"weight": 0})["weight"]
            graph.add_edge(*link, weight=so_far + weight)
        return graph


def _read_only(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array


def _neighbor_lists(n: int, tails: np.ndarray, heads: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sorts the arcs as single numbers. A counting sort slows threefold beyond the CPU's cache."""
    arcs = np.empty(2 * len(tails), np.int64)
    _pack_both_ways(tails, heads, arcs)
    arcs.sort()
    indptr, indices = np.zeros(n + 1, np.int64), np.empty(len(arcs), np.int32)
    kept = _unpack_distinct(arcs, indptr, indices)
    return indptr, indices if kept == len(indices) else indices[:kept].copy()


@kernel
def _pack_both_ways(tails: np.ndarray, heads: np.ndarray, arcs: np.ndarray) -> None:
    for link in range(len(tails)):
        arcs[2 * link] = np.int64(tails[link]) << 32 | heads[link]
        arcs[2 * link + 1] = np.int64(heads[link]) << 32 | tails[link]


@kernel
def _unpack_distinct(arcs: np.ndarray, indptr: np.ndarray, indices: np.ndarray) -> int:
    """Fills the lists from sorted arcs, without repeats and self-loops, and returns their size."""
    kept, previous = 0, -1
    for arc in arcs:
        tail, head = arc >> 32, arc & 0xFFFF_FFFF
        indices[np.uint64(kept)] = head
        kept += (arc != previous) & (tail != head)
        indptr[np.uint64(tail + 1)], previous = kept, arc
    for node in range(1, len(indptr)):
        indptr[node] = max(indptr[node], indptr[node - 1])
    return kept


@kernel
def _kept_neighbor_lists(
    indptr: np.ndarray, indices: np.ndarray, renumbered: np.ndarray, kept_indptr: np.ndarray
) -> np.ndarray:
    """Fills `kept_indptr` and returns the indices, without the nodes whose new number is −1."""
    kept_indices = np.empty(len(indices), np.int32)
    nodes = arcs = 0
    for node in range(len(renumbered)):
        if renumbered[node] >= 0:
            for arc in range(indptr[node], indptr[node + 1]):
                kept_indices[arcs] = renumbered[indices[arc]]
                arcs += kept_indices[arcs] >= 0
            nodes += 1
            kept_indptr[nodes] = arcs
    return kept_indices[:arcs].copy()


@kernel
def _label_components(indptr: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """scipy's version costs more to import and call than a whole localization."""
    n = len(indptr) - 1
    component, stack, count = np.full(n, -1, np.int32), np.empty(n, np.int32), 0
    for root in range(n):
        if component[root] >= 0:
            continue
        component[root], stack[0], height = count, root, 1
        while height:
            height -= 1
            node = stack[height]
            for arc in range(indptr[node], indptr[node + 1]):
                if component[indices[arc]] < 0:
                    component[indices[arc]], stack[height] = count, indices[arc]
                    height += 1
        count += 1
    return component
