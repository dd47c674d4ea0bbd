"""From values and graphs by label to node numbers."""

from typing import Any

import numpy as np

from spreadlab.tasks.errors import InputError, listed
from spreadlab.tasks.graph.convert import to_network
from spreadlab.tasks.graph.network import Network


def node_values(network: Network, values: Any, what: str, *, partial: bool = False) -> np.ndarray:
    """One float a node, from a sequence in node order or a dict or Series by label.

    With `partial`, nodes that a dict or Series leaves out get NaN; without, they are an error.
    """
    if type(values).__name__.endswith("DegreeView"):
        values = dict(values)
    if hasattr(values, "items"):
        return _by_label(network, list(values.items()), what, partial)
    floats = _floats(values, what)
    if floats.shape != (network.n_nodes,):
        raise InputError(
            f"{what} must give one number for each of the {network.n_nodes:,} nodes, "
            f"but gave {type(values).__name__} of shape {floats.shape}"
        )
    return floats


def same_nodes(network: Network, graph: Any, what: str) -> Network:
    """A graph's links on the nodes of `network`: by label, or by number for a matrix."""
    other = to_network(graph)
    numbers = network.numbers_of(other.labels.tolist())
    if hasattr(graph, "tocoo") and other.n_nodes == network.n_nodes:
        numbers = np.arange(network.n_nodes)
    elif hasattr(graph, "tocoo") or (numbers < 0).any():
        raise InputError(f"{what} must give a network on the same {network.n_nodes:,} nodes")
    return network.with_edges(numbers[other.edges])


def _by_label(
    network: Network, items: list[tuple[Any, Any]], what: str, partial: bool
) -> np.ndarray:
    labels = [label for label, _ in items]
    numbers = network.numbers_of(labels)
    if (numbers < 0).any():
        strangers = [label for label, number in zip(labels, numbers, strict=True) if number < 0]
        raise InputError(f"{what} names nodes that are not in the network: {listed(strangers)}")
    counts = np.bincount(numbers, minlength=network.n_nodes)
    if (counts > 1).any():
        raise InputError(f"{what} names nodes twice: {listed(network.labels[counts > 1].tolist())}")
    if not partial and not counts.all():
        missing = network.labels[counts == 0].tolist()
        raise InputError(f"{what} is missing {len(missing):,} of the nodes: {listed(missing)}")
    floats = np.full(network.n_nodes, np.nan)
    floats[numbers] = _floats([value for _, value in items], what)
    return floats


def _floats(values: Any, what: str) -> np.ndarray:
    try:
        return np.array(values, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must give numbers: {error}") from error
