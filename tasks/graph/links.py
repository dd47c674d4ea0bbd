"""Links with direction and weights: `Arcs` as they were given, and `Links` as they are used."""

from __future__ import annotations

from itertools import chain, compress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    import networkx as nx
    from scipy.sparse import csr_array

# Beyond this or its reciprocal, sums of lengths or strengths could overflow.
_LARGEST_WEIGHT = 1e300


class Arcs(NamedTuple):
    """Links as they were given, by node number, with any repeats and self-loops.

    Attributes:
        directed: whether the order of a link's ends could mean something, as in an edge list.
        declared: whether the input says that it does, as Pajek's arcs do.
        fault: what is wrong with the weights, and where. It is raised only if they are used.
    """

    tails: np.ndarray
    heads: np.ndarray
    weights: np.ndarray | None = None
    directed: bool = True
    declared: bool = False
    fault: str | None = None

    def take(self, which: np.ndarray) -> Arcs:
        """Some of the arcs, by mask or by position."""
        weights = None if self.weights is None else self.weights[which]
        return self._replace(tails=self.tails[which], heads=self.heads[which], weights=weights)

    def renumbered(self, numbers: np.ndarray) -> Arcs:
        """With a new number for each node, and without the arcs of those whose number is −1."""
        arcs = self._replace(tails=numbers[self.tails], heads=numbers[self.heads])
        return arcs.take((arcs.tails >= 0) & (arcs.heads >= 0))


class Links(NamedTuple):
    """The links of node `i` lead to `indices[indptr[i]:indptr[i + 1]]`, which ascend.

    Attributes:
        strengths: one for each of `indices`, positive; None if weights are not in use.
        lengths: the reciprocals of the strengths.
    """

    indptr: np.ndarray
    indices: np.ndarray
    strengths: np.ndarray | None = None
    lengths: np.ndarray | None = None

    @property
    def degrees(self) -> np.ndarray:
        return np.diff(self.indptr)

    @property
    def total_strengths(self) -> np.ndarray:
        """Each node's sum of strengths; without weights, its degree."""
        if self.strengths is None:
            return self.degrees
        return np.bincount(self.owners, self.strengths, len(self.indptr) - 1)

    @property
    def length_range(self) -> tuple[float, float]:
        """The least and the greatest length."""
        if self.lengths is None or not len(self.lengths):
            return 1.0, 1.0
        return self.lengths.min(), self.lengths.max()

    @property
    def owners(self) -> np.ndarray:
        """For each of `indices`, the node in whose list it stands."""
        return np.repeat(np.arange(len(self.indptr) - 1, dtype=np.int32), self.degrees)

    def to_scipy(self, values: np.ndarray | None = None) -> csr_array:
        """A row for each node, which holds `values`: by default the strengths, or else ones."""
        from scipy.sparse import csr_array

        values = self.strengths if values is None else values
        entries = np.ones(len(self.indices)) if values is None else values.copy()
        lists = (entries, self.indices.copy(), self.indptr.astype(np.int32))
        return csr_array(lists, shape=(len(self.indptr) - 1,) * 2)


def simplified(n_nodes: int, arcs: Arcs, weighting: str | None, *, both_ways: bool) -> Links:
    """Without self-loops. Repeats add their strengths, or keep their least length.

    >>> arcs = Arcs(np.array([0, 1, 1]), np.array([1, 0, 1]), np.array([1.0, 3.0, 9.0]))
    >>> simplified(2, arcs, "strength", both_ways=True).lengths
    array([0.25, 0.25])
    """
    weights = np.ones(len(arcs.tails)) if arcs.weights is None or not weighting else arcs.weights
    kept = (arcs.tails != arcs.heads) & (weights != 0)
    tails, heads = arcs.tails[kept].astype(np.int64), arcs.heads[kept].astype(np.int64)
    keys, weights = tails << 32 | heads, weights[kept].astype(float)
    if both_ways:
        keys, weights = np.concatenate([keys, heads << 32 | tails]), np.tile(weights, 2)
    ascending = np.sort(keys)
    firsts = np.flatnonzero(np.diff(ascending, prepend=-1))
    distinct = ascending[firsts]
    indptr = np.bincount((distinct >> 32) + 1, minlength=n_nodes + 1).cumsum()
    lists = [indptr, distinct.astype(np.int32)]
    if weighting:
        if len(firsts) == len(keys):
            merged = weights[np.argsort(keys)]
        else:  # Sums are taken in ascending order, so that the input's order cannot round them.
            merge = np.add if weighting == "strength" else np.minimum
            merged = merge.reduceat(weights[np.lexsort([weights, keys])], firsts)
        lists += [merged, 1 / merged] if weighting == "strength" else [1 / merged, merged]
    for array in lists:
        array.flags.writeable = False
    return Links(*lists)


def arcs_of(graph: nx.Graph, labels: np.ndarray) -> Arcs:
    """A networkx graph's links. Their weight is the attribute `weight`, or else GML's `value`."""
    number = {label: position for position, label in enumerate(labels.tolist())}
    # Read from the adjacency, which takes a fifth of the time of `graph.edges`.
    around = dict(graph.adjacency())
    rows = [around[label] for label in number]
    tails = np.repeat(np.arange(len(rows), dtype=np.int32), list(map(len, rows)))
    heads = np.fromiter(map(number.__getitem__, chain.from_iterable(rows)), np.int32, len(tails))
    held = list(chain.from_iterable(row.values() for row in rows))
    if graph.is_multigraph():
        tails, heads = np.repeat([tails, heads], list(map(len, held)), axis=1)
        held = [attributes for repeats in held for attributes in repeats.values()]
    is_listed = graph.is_directed() | (tails <= heads)
    arcs = Arcs(tails, heads, None, graph.is_directed(), graph.is_directed()).take(is_listed)
    for name in ("weight", "value") if any(held) else ():
        if any(name in attributes for attributes in held):
            weights = [_number(attributes.get(name)) for attributes in compress(held, is_listed)]
            return arcs._replace(weights=np.array(weights))
    return arcs


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return np.nan


def fault_in_weights(arcs: Arcs, labels: np.ndarray) -> str | None:
    """Why the weights cannot be used, if they cannot."""
    if arcs.fault or arcs.weights is None:
        return arcs.fault
    in_range = (arcs.weights >= 1 / _LARGEST_WEIGHT) & (arcs.weights <= _LARGEST_WEIGHT)
    unusable = np.flatnonzero(~in_range & (arcs.weights != 0))
    if not len(unusable):
        return None
    link = arcs.take(unusable[:1])
    (tail,), (head,) = labels[link.tails].tolist(), labels[link.heads].tolist()
    weight = arcs.weights[unusable[0]]
    held = "no number for a weight" if np.isnan(weight) else f"the weight {weight:g}"
    return f"the link from {tail!r} to {head!r} has {held}"
