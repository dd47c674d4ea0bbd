"""Where should the observers go?"""

from typing import Any

import numpy as np
import pandas as pd

from spreadlab.inputs.networks import as_network
from spreadlab.inputs.placements import choose_placement
from spreadlab.inputs.values import whole_number
from spreadlab.tasks.errors import InputError
from spreadlab.tasks.localization.placement.medians import reach
from spreadlab.tasks.progress import watched
from spreadlab.tasks.streams import stream


def place(
    network: Any, budget: int, method: Any = "k_median", *, seed: int = 0, **reading: Any
) -> pd.DataFrame:
    """Choose nodes to observe, so that the source of a later spread can be found.

    Args:
        network: a catalogue name, a path, a networkx graph, a sparse matrix or a `Network`.
        budget: how many observers. A smaller budget gets the first rows of a larger one's answer.
        method: "k_median", "coverage", "random", the name of a ranking, or your own ranking: a
            callable that may name `network` and `rng`, and returns a score for each node.
        seed: breaks ties, and draws the graph if `network` is a model.
        reading: options of `read_network`, if `network` is a path.

    Returns:
        A row for each observer in the order chosen, indexed by node label. With the observers up
        to that row, `coverage` is the percentage of nodes that are one or are next to one, and
        `mean_distance` is to the nearest of them, over the nodes that can reach any.

    >>> import networkx as nx
    >>> place(nx.path_graph("abcde"), 1)  # doctest: +ELLIPSIS
          order  coverage  mean_distance
    node...
    c         1      60.0            1.2
    """
    budget, seed = whole_number("budget", budget, least=1), whole_number("seed", seed)
    placement = choose_placement(method)
    with watched():
        graph = as_network(network, seed=seed, **reading)
        if budget > graph.n_nodes:
            raise InputError(
                f"budget is {budget:,}, but the network has only {graph.n_nodes:,} nodes: lower it"
            )
        observers = placement.function(graph, budget, stream("place", seed))
        coverage, mean_distance = reach(graph, observers)
    return pd.DataFrame(
        {"order": np.arange(1, budget + 1), "coverage": coverage, "mean_distance": mean_distance},
        pd.Index(graph.labels[observers], name="node", tupleize_cols=False),
    )
