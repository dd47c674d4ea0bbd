"""Graphs from other libraries as a `Network`, numbered so that the order of input never matters."""

import re
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.network import Arcs, Network

_INTEGER = re.compile(r"[+-]?[0-9]{1,40}")


def to_network(graph: Any) -> Network:
    """From a networkx graph, a scipy sparse matrix or a `Network`."""
    if isinstance(graph, Network):
        return graph
    if hasattr(graph, "tocoo"):
        return _from_sparse(graph)
    if hasattr(graph, "is_directed") and hasattr(graph, "nodes"):
        return _from_networkx(graph)
    raise InputError(
        f"expected a networkx graph, a scipy sparse matrix or a Network, not {type(graph).__name__}"
    )


def sorted_labels(labels: Sequence[Any]) -> np.ndarray:
    """Distinct labels in node order: numerically if all are integers, else by their text.

    >>> sorted_labels(["10", "007", "9"]).tolist(), sorted_labels(["10", "x", "9"]).tolist()
    (['007', '9', '10'], ['10', '9', 'x'])
    """
    if all(isinstance(label, Integral) and abs(int(label)) < 2**63 for label in labels):
        return np.sort(np.array(labels, np.int64))
    ordered = sorted(labels, key=str)
    if all(_INTEGER.fullmatch(str(label)) for label in ordered):
        ordered.sort(key=int)
    return np.fromiter(ordered, object, len(ordered))


def _from_networkx(graph: Any) -> Network:
    if len(graph) == 0:
        raise InputError("the graph has no nodes")
    labels = sorted_labels(list(graph))
    number = {label: position for position, label in enumerate(labels.tolist())}
    ends = np.fromiter((number[end] for link in graph.edges() for end in link), np.int32)
    return Network.from_edges(labels, ends[0::2], ends[1::2], given=graph)


def _from_sparse(matrix: Any) -> Network:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.shape[0] == 0:
        raise InputError(f"an adjacency matrix must be square and not empty, not {matrix.shape}")
    rows = matrix.tocsr()
    directed = (rows != rows.T).nnz > 0
    entries = rows.tocoo()
    kept = (entries.data != 0) & (directed | (entries.row <= entries.col))
    arcs = Arcs(entries.row[kept], entries.col[kept], entries.data[kept], directed)
    return Network.from_edges(matrix.shape[0], arcs.tails, arcs.heads, given=arcs)
