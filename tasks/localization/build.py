"""Stage 1: the graph on which a spread runs."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from spreadlab.tasks.graph.network import Arcs, Network


def connected(network: Network) -> Network:
    """The largest component, with all that is known of its nodes and links."""
    nodes = network.largest_component
    if len(nodes) == network.n_nodes:
        return network
    component = network.subgraph(nodes)
    mean_degrees = None
    if network.mean_degrees is not None:
        # The largest component is denser than the model, and should stay so as it fluctuates.
        shares = network.mean_degrees()[nodes]
        mean_degrees = partial(np.multiply, shares, 2 * component.n_edges / shares.sum())
    return replace(
        component,
        given=_given_among(network, nodes),
        asked=network.asked,
        mean_degrees=mean_degrees,
        positions=None if network.positions is None else network.positions[nodes],
    )


def _given_among(network: Network, component: np.ndarray) -> Any:
    given = network.given
    if given is None:
        return None
    if not isinstance(given, Arcs):
        return given.subgraph(network.labels[component].tolist()).copy()
    renumbered = np.full(network.n_nodes, -1, np.int32)
    renumbered[component] = np.arange(len(component))
    return given.renumbered(renumbered)
