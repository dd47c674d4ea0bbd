"""Graphs from other libraries as a `Network`, numbered so that the order of input never matters."""

import re
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.network import Arcs, Network

INTEGER = re.compile(r"[+-]?[0-9]{1,40}")


def to_network(graph: Any) -> Network:
    """From a networkx graph, a square matrix, or rows of two ends and perhaps a weight."""
    if isinstance(graph, Network):
        return graph
    if is_matrix(graph):
        return _from_matrix(graph)
    if isinstance(graph, np.ndarray | list | tuple | set):
        return _from_rows(graph.tolist() if isinstance(graph, np.ndarray) else list(graph))
    if hasattr(graph, "is_directed") and hasattr(graph, "nodes"):
        return _from_networkx(graph)
    raise InputError(
        f"expected a networkx graph, a matrix or a list of pairs, not {type(graph).__name__}"
    )


def is_matrix(graph: Any) -> bool:
    """A sparse matrix, or a square array of numbers. Three pairs with weights are square too."""
    if not isinstance(graph, np.ndarray) or graph.dtype.kind not in "biuf":
        return hasattr(graph, "tocoo")
    is_small = graph.shape in [(2, 2), (3, 3)] and graph.trace() and graph.max() > 1
    if is_small and not np.array_equal(graph, graph.T):
        raise InputError("this array could be a matrix or links. Give a sparse matrix or a list")
    return graph.ndim == 2 and graph.shape[0] == graph.shape[1]


def matrix_arcs(matrix: Any) -> Arcs:
    """The entries other than 0; of a symmetric matrix, those from the diagonal up."""
    from scipy.sparse import csr_array

    rows = csr_array(matrix)
    directed = rows.shape[0] != rows.shape[1] or (rows != rows.T).nnz > 0
    entries = rows.tocoo()
    kept = (entries.data != 0) & (directed | (entries.row <= entries.col))
    return Arcs(entries.row[kept], entries.col[kept], entries.data[kept], directed)


def sorted_labels(labels: Sequence[Any]) -> np.ndarray:
    """Distinct labels in node order: numerically if all are integers, else by their text.

    >>> sorted_labels(["10", "007", "9"]).tolist(), sorted_labels(["10", "x", "9"]).tolist()
    (['007', '9', '10'], ['10', '9', 'x'])
    """
    if all(isinstance(label, Integral) and abs(int(label)) < 2**63 for label in labels):
        return np.sort(np.array(labels, np.int64))
    ordered = sorted(labels, key=str)
    if all(INTEGER.fullmatch(str(label)) for label in ordered):
        ordered.sort(key=int)
    return np.fromiter(ordered, object, len(ordered))


def _from_networkx(graph: Any) -> Network:
    if len(graph) == 0:
        raise InputError("the graph has no nodes")
    return Network.from_networkx(graph, sorted_labels(list(graph)))


def _from_matrix(matrix: Any) -> Network:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.shape[0] == 0:
        raise InputError(f"an adjacency matrix must be square and not empty, not {matrix.shape}")
    arcs = matrix_arcs(matrix)
    return Network.from_edges(matrix.shape[0], arcs.tails, arcs.heads, given=arcs)


def _from_rows(rows: list[Any]) -> Network:
    if {len(row) if isinstance(row, list | tuple) else 0 for row in rows} not in ({2}, {3}):
        raise InputError("each link must be a pair of nodes, or each a pair and its weight")
    # An array with weights holds its nodes as floats.
    ends = [int(e) if isinstance(e, float) and e.is_integer() else e for r in rows for e in r[:2]]
    try:
        labels = sorted_labels(list(dict.fromkeys(ends)))
        given = (w.get("weight") if isinstance(w, dict) else w for row in rows for w in row[2:])
        weights = np.array(list(given), float)
    except (TypeError, ValueError) as error:
        raise InputError(f"a link must be two labels and perhaps a number: {error}") from None
    if any(label is None or label != label for label in labels.tolist()):
        raise InputError("a link lacks one of its ends")
    number = {label: position for position, label in enumerate(labels.tolist())}
    arcs = Arcs(*np.array([number[end] for end in ends], np.int32).reshape(-1, 2).T)
    if not np.isnan(weights).all():
        arcs = arcs._replace(weights=weights).take(weights != 0)
    return Network.from_edges(labels, arcs.tails, arcs.heads, given=arcs)
