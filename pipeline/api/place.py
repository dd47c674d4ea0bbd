"""Where should the observers go?"""

from typing import Any

import numpy as np
import pandas as pd

from spreadlab.cluster.local import allowed_cores
from spreadlab.inputs.networks import as_network, say_what_is_lacking
from spreadlab.inputs.placements import choose_placement
from spreadlab.inputs.values import whole_number
from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.labels import node_index
from spreadlab.tasks.influence.rankings import LEFT_OUT
from spreadlab.tasks.localization.placement.covering import percent_covered
from spreadlab.tasks.localization.placement.medians import mean_distances
from spreadlab.tasks.progress import watched
from spreadlab.tasks.streams import stream
from spreadlab.tasks.threads import on_threads

PLACEMENTS_LEAVE_OUT = LEFT_OUT | {"coverage": ("weights",)}


def place(
    network: Any,
    budget: int,
    method: Any = "k_median",
    *,
    seed: int = 0,
    directed: bool | None = None,
    weights: str | None = None,
    columns: Any = None,
    format: str | None = None,
    labels: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    quiet: bool = False,
) -> pd.DataFrame:
    """Choose nodes to observe, so that the source of a later spread can be found.

    Args:
        network: a catalogue name, a path, a networkx graph, a matrix, a table of links or a
            `Network`.
        budget: how many observers. A smaller budget gets the first rows of a larger one's answer.
        method: "k_median", "coverage", "random", the name of a ranking, or your own ranking: a
            callable that may name `network` and `rng`, and returns a score for each node.
        seed: breaks ties, and draws the graph if `network` is a model.
        directed: whether links lead one way. By default they do if the network declares so.
        weights: "strength" (more is closer), "length" (more is farther) or "ignore". By default
            they are left out.
        columns: of an edge list, those that hold a link's ends and weight.
        format: of a file, if not what `read_network` finds.
        labels: the attribute that names a file's nodes.
        sheet: of a workbook that has several.
        encoding: of a file that is not UTF-8.
        quiet: leave out the line that says what was read and left out.

    Returns:
        A row for each observer in the order chosen, indexed by node label. With the observers up
        to that row, `coverage` is the percentage of nodes that are one or link to one, and
        `mean_distance` is to the nearest of them, over the nodes that can reach any.

    Raises:
        InputError: if the budget is more than the nodes, if the network or its weights cannot be
            read as asked, or if nearly every pair is linked and the weights would be left out.

    Example:
        >>> import networkx as nx
        >>> place(nx.path_graph("abcde"), 1)  # doctest: +ELLIPSIS
              order  coverage  mean_distance
        node...
        c         1      60.0            1.2
    """
    budget, seed = whole_number("budget", budget, least=1), whole_number("seed", seed)
    placement = choose_placement(method)
    with watched(), on_threads(allowed_cores):
        graph = as_network(
            network,
            seed=seed,
            directed=directed,
            weights=weights,
            columns=columns,
            format=format,
            labels=labels,
            sheet=sheet,
            encoding=encoding,
            quiet=quiet,
        )
        if budget > graph.n_nodes:
            raise InputError(
                f"budget is {budget:,}, but the network has only {graph.n_nodes:,} nodes: lower it"
            )
        name = placement.identity.get("name", "")
        say_what_is_lacking(name, PLACEMENTS_LEAVE_OUT.get(name, ()), graph)
        observers = placement.function(graph, budget, stream("place", seed))
        coverage, mean_distance = (
            percent_covered(graph, observers),
            mean_distances(graph, observers),
        )
    return pd.DataFrame(
        {"order": np.arange(1, budget + 1), "coverage": coverage, "mean_distance": mean_distance},
        node_index(graph, observers),
    )
