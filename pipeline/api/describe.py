"""What kind of network is this?"""

from typing import Any

import pandas as pd

from spreadlab.inputs.networks import as_network
from spreadlab.inputs.values import whole_number
from spreadlab.io.notes import note
from spreadlab.tasks.graph import statistics
from spreadlab.tasks.progress import watched


def describe(
    network: Any,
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
) -> pd.Series:
    """The statistics of both papers' Tables 1, and the components.

    Args:
        network: a catalogue name, a path, a networkx graph, a matrix, a table of links or a
            `Network`.
        seed: draws the graph if `network` is a model.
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
        A value for each statistic. Distances are over the pairs that a path joins. On a very large
        network they come from a sample, and `sampled_sources` gives its size; otherwise it is 0.

    Raises:
        InputError: if the network or its weights cannot be read as asked.

    Example:
        >>> import networkx as nx
        >>> describe(nx.karate_club_graph())[["nodes", "edges", "diameter"]].to_dict()
        {'nodes': 34, 'edges': 78, 'diameter': 5}
    """
    with watched():
        graph = as_network(
            network,
            seed=whole_number("seed", seed),
            directed=directed,
            weights=weights,
            columns=columns,
            format=format,
            labels=labels,
            sheet=sheet,
            encoding=encoding,
            quiet=quiet,
        )
        found = statistics.describe(graph)
    if not graph.is_plain and not quiet:
        note("Global clustering and the components have no form with direction or weights.")
    if found["sampled_sources"]:
        note(
            f"Distances among these {graph.n_nodes:,} nodes are estimated from a sample of "
            f"{found['sampled_sources']:,}; the diameter is at least {found['diameter']:,}."
        )
    # As objects, the counts stay whole numbers.
    return pd.Series(found, dtype=object)
