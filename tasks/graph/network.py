"""The graph that every stage works on, which is read-only."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from spreadlab.tasks.errors import InputError, option, unknown_name
from spreadlab.tasks.graph.links import Arcs, Links, arcs_of, fault_in_weights, simplified
from spreadlab.tasks.jit.compiled import kernel
from spreadlab.tasks.streams import digest

if TYPE_CHECKING:
    import networkx as nx
    from scipy.sparse import csr_array

__all__ = ["STRENGTH_IF_GIVEN", "WEIGHTS", "Arcs", "Asked", "Links", "Network"]

WEIGHTS = ("strength", "length", "ignore")
# For a caller that uses weights unasked, and cannot know beforehand whether there are any.
STRENGTH_IF_GIVEN = "strength if given"


class Asked(NamedTuple):
    """The options `directed` and `weights` as the user gave them; None where they did not."""

    directed: bool | None = None
    weights: str | None = None

    @classmethod
    def of(cls, directed: Any = None, weights: Any = None) -> Asked:
        if not isinstance(directed, bool | np.bool_ | None):
            raise InputError(f"directed must be true or false, not {directed!r}")
        if weights is not None and str(weights) not in (*WEIGHTS, STRENGTH_IF_GIVEN):
            raise unknown_name("meaning of weights", weights, WEIGHTS)
        return cls(None if directed is None else bool(directed), weights)

    @property
    def weighting(self) -> str | None:
        return None if self.weights == "ignore" else self.weights

    def updated(self, later: Asked) -> Asked:
        directed = self.directed if later.directed is None else later.directed
        return Asked(directed, later.weights or self.weights)


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """Nodes are numbered 0 to N − 1; those next to `i` are `indices[indptr[i]:indptr[i + 1]]`.

    Those lists, `degrees`, `edges` and `components` are of the skeleton, which is simple,
    undirected and unweighted. `outgoing` and `incoming` have the direction and weights in use.

    Attributes:
        indptr: int64, N + 1 offsets.
        indices: int32, each link twice, ascending within a node.
        labels: what the user calls each node: int64, or objects.
        given: the links before they were simplified, where they came from a user or as arcs.
        mean_degrees: gives each node's mean degree under the model that drew this graph.
        positions: (N, 2) coordinates, where the model is spatial.
        asked: how `given` is to be read. `read_as` sets it.
    """

    indptr: np.ndarray
    indices: np.ndarray
    labels: np.ndarray
    given: Arcs | nx.Graph | None = None
    mean_degrees: Callable[[], np.ndarray] | None = None
    positions: np.ndarray | None = None
    asked: Asked = Asked()  # noqa: RUF009

    def __post_init__(self) -> None:
        for array in (self.indptr, self.indices, self.labels):
            _read_only(array)

    def __reduce__(self) -> tuple[Any, ...]:
        # Leaves cached properties behind, and makes the arrays read-only again on arrival.
        return Network, tuple(getattr(self, field.name) for field in fields(self))

    def __repr__(self) -> str:
        kind = ", directed" * self.directed + (
            f", with {self.weighting}s" if self.weighting else ""
        )
        return f"<Network of {self.n_nodes:,} nodes and {self.n_links:,} links{kind}>"

    @classmethod
    def from_edges(
        cls, nodes: int | np.ndarray, tails: np.ndarray, heads: np.ndarray, **extras: Any
    ) -> Network:
        """From a count of nodes or their labels, and links by node number.

        Repeats and self-loops are dropped. Direction and weights come from `given` alone.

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

    @classmethod
    def from_networkx(
        cls, graph: nx.Graph, labels: np.ndarray, fault: str | None = None
    ) -> Network:
        """From a graph, its nodes in the order in which to number them, and any `Arcs.fault`."""
        arcs = arcs_of(graph, labels)._replace(fault=fault)
        return cls.from_edges(labels, arcs.tails, arcs.heads, given=graph)._knowing(arcs)

    def _knowing(self, arcs: Arcs) -> Network:
        """Fills the cache of `arcs`, since a networkx graph is slow to read again."""
        vars(self)["arcs"] = arcs
        return self

    def read_as(self, directed: bool | None = None, weights: str | None = None) -> Network:
        """The network under another reading of what was given. None leaves an option as it is.

        Args:
            directed: whether a link leads only from its first end to its second.
            weights: "strength" (more is closer), "length" (more is farther) or "ignore".

        Raises:
            InputError: if there is no such direction or weights, or a weight is not usable.

        >>> arcs = Arcs(np.array([0, 1]), np.array([1, 2]), np.array([4.0, 2.0]))
        >>> path = Network.from_edges(3, arcs.tails, arcs.heads, given=arcs)
        >>> path.read_as(directed=True, weights="strength").outgoing.lengths
        array([0.25, 0.5 ])
        """
        asked = self.asked.updated(Asked.of(directed, weights))
        if asked.weights == STRENGTH_IF_GIVEN:
            unasked = "strength" if self._has_named_weights else None
            asked = asked._replace(weights=self.asked.weights or unasked)
        if asked == self.asked:
            return self
        if directed and self.given is None:
            raise InputError("the network's links have no direction to follow")
        arcs = self.arcs
        network = replace(self, asked=asked)._knowing(arcs)
        if network.weighting == self.weighting:
            return network
        if network.weighting:
            self._check_weights(network.weighting)
        if arcs.weights is None or arcs.weights.all():
            return network
        # A weight of 0 is no link.
        linked = arcs.take(arcs.weights != 0) if network.weighting else arcs
        skeleton = Network.from_edges(self.labels, linked.tails, linked.heads)
        return replace(network, indptr=skeleton.indptr, indices=skeleton.indices)

    def _check_weights(self, weighting: str) -> None:
        if fault := fault_in_weights(self.arcs, self.labels):
            raise InputError(f"{fault}. Mend it, or give {option('weights', 'ignore')}")
        # How often a link is repeated, as in a log of messages, is a strength too.
        if self.arcs.weights is None and not (weighting == "strength" and self.n_repeats):
            raise InputError(f"the network has no weights to read as {weighting}s")

    @property
    def directed(self) -> bool:
        """Whether direction is in use: as asked, or else if the input declares it."""
        if self.asked.directed is not None or self.given is None:
            return bool(self.asked.directed)
        return self.given.declared if isinstance(self.given, Arcs) else self.given.is_directed()

    @property
    def weighting(self) -> str | None:
        """What the weights are in use as, "strength" or "length"; None if they are not."""
        return self.asked.weighting

    @property
    def is_plain(self) -> bool:
        """Whether the skeleton is all that is in use."""
        return not (self.directed or self.weighting)

    @property
    def skeleton(self) -> Network:
        """The same pairs linked, with neither direction nor weights in use."""
        return self if self.is_plain else Network(self.indptr, self.indices, self.labels)

    @property
    def has_weights(self) -> bool:
        """Whether weights other than 1 were given, be they in use or not, and usable or not."""
        if self.given is None:
            return False
        weights = self.arcs.weights
        return bool(self.arcs.fault or (weights is not None and (weights != 1).any()))

    @property
    def _has_named_weights(self) -> bool:
        """networkx takes an attribute for the weight, unasked, only if that is its name."""
        if isinstance(self.given, Arcs | None) or not self.has_weights:
            return self.has_weights
        return any("weight" in attributes for *_, attributes in self.given.edges(data=True))

    @cached_property
    def arcs(self) -> Arcs:
        """The links as they were given, in whatever form that was."""
        if self.given is None:
            return Arcs(self.edges[:, 0], self.edges[:, 1], directed=False)
        return self.given if isinstance(self.given, Arcs) else arcs_of(self.given, self.labels)

    @cached_property
    def outgoing(self) -> Links:
        """The links that leave each node; if direction is not in use, all of its links."""
        if self.is_plain:
            return Links(self.indptr, self.indices)
        both_ways = not (self.directed and self.arcs.directed)
        return simplified(self.n_nodes, self.arcs, self.weighting, both_ways=both_ways)

    @cached_property
    def incoming(self) -> Links:
        """The links that arrive at each node, by where they come from."""
        if not (self.directed and self.arcs.directed):
            return self.outgoing
        backward = self.arcs._replace(tails=self.arcs.heads, heads=self.arcs.tails)
        return simplified(self.n_nodes, backward, self.weighting, both_ways=False)

    @property
    def n_nodes(self) -> int:
        return len(self.labels)

    @property
    def n_edges(self) -> int:
        """How many pairs of nodes are linked, either way."""
        return len(self.indices) // 2

    @property
    def n_links(self) -> int:
        """`n_edges`, but if direction is in use, a pair that is linked both ways counts twice."""
        return len(self.outgoing.indices) if self.directed else self.n_edges

    @cached_property
    def n_repeats(self) -> int:
        """How many of the given links say again what another says. The way back is no repeat."""
        arcs = self.arcs.take(self.arcs.tails != self.arcs.heads)
        if len(arcs.tails) == self.n_edges:
            return 0
        ends = np.array([arcs.tails, arcs.heads], np.int64)
        tails, heads = ends if arcs.directed else (ends.min(axis=0), ends.max(axis=0))
        return int(np.count_nonzero(np.diff(np.sort(tails << 32 | heads)) == 0))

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
        """A digest of the links by node number, with the direction and weights in use."""
        indptr, indices, strengths, _ = self.outgoing
        content = indptr.astype("<i8").tobytes() + indices.astype("<i4").tobytes()
        if strengths is not None:
            content += strengths.astype("<f8").tobytes()
        return digest(content + b"directed" * self.directed)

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
        part = Network(indptr, indices, self.labels[nodes])
        if self.is_plain:
            return part
        return replace(part, given=self.arcs.renumbered(renumbered), asked=self.asked)

    def to_scipy(self) -> csr_array:
        """The skeleton's adjacency matrix. `outgoing.to_scipy()` has direction and strengths."""
        return Links(self.indptr, self.indices).to_scipy()

    def to_networkx(self) -> nx.Graph:
        """The skeleton, by label, with the nodes in number order."""
        import networkx as nx

        graph = nx.Graph()
        graph.add_nodes_from(self.labels.tolist())
        graph.add_edges_from(self.labels[self.edges].tolist())
        return graph

    def original(self) -> nx.Graph:
        """The graph as the user gave it, with direction and weights, and nodes in number order.

        The weights of a file's repeated links add up, unless they are read as lengths.
        """
        import networkx as nx

        if self.given is None:
            return self.to_networkx()
        if not isinstance(self.given, Arcs):
            graph = type(self.given)()
            graph.add_nodes_from(self.labels.tolist())
            return nx.compose(graph, self.given)
        tails, heads, weights, directed, *_ = self.given
        graph = nx.DiGraph() if directed else nx.Graph()
        graph.add_nodes_from(self.labels.tolist())
        links = zip(self.labels[tails].tolist(), self.labels[heads].tolist(), strict=True)
        if weights is None:
            graph.add_edges_from(links)
            return graph
        merge = min if self.weighting == "length" else sum
        for link, weight in zip(links, weights.tolist(), strict=True):
            so_far = graph.get_edge_data(*link, default={}).values()
            graph.add_edge(*link, weight=merge([*so_far, weight]))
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
