"""Stage 1: the graph on which a spread runs."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from spreadlab.tasks.models.barabasi_albert import ba
from spreadlab.tasks.models.erdos_renyi import er, rand
from spreadlab.tasks.models.mesh import mesh
from spreadlab.tasks.models.scale_free import sf
from spreadlab.tasks.models.small_world import sw
from spreadlab.tasks.network import Arcs, Network

MODELS: dict[str, Callable[..., Network]] = {
    "er": er,
    "ba": ba,
    "rand": rand,
    "mesh": mesh,
    "sw": sw,
    "sf": sf,
}


def connected(network: Network) -> Network:
    """The largest component, with all that is known of its nodes and links."""
    nodes = network.largest_component
    if len(nodes) == network.n_nodes:
        return network
    mean_degrees, positions = network.mean_degrees, network.positions
    return replace(
        network.subgraph(nodes),
        given=_given_among(network, nodes),
        mean_degrees=None if mean_degrees is None else partial(np.take, mean_degrees(), nodes),
        positions=None if positions is None else positions[nodes],
    )


def _given_among(network: Network, component: np.ndarray) -> Any:
    given = network.given
    if given is None:
        return None
    if not isinstance(given, Arcs):
        return given.subgraph(network.labels[component].tolist()).copy()
    renumbered = np.full(network.n_nodes, -1, np.int32)
    renumbered[component] = np.arange(len(component))
    tails, heads = renumbered[given.tails], renumbered[given.heads]
    kept = tails >= 0
    weights = None if given.weights is None else given.weights[kept]
    return Arcs(tails[kept], heads[kept], weights, given.directed)
