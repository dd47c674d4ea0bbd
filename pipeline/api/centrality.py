"""Whom should I seed?"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from spreadlab.cluster.local import allowed_cores
from spreadlab.inputs.choices import choose
from spreadlab.inputs.networks import as_network, say_what_is_lacking
from spreadlab.inputs.rankings import Ranking, as_ranking, scores_by
from spreadlab.inputs.values import whole_number
from spreadlab.io.notes import note
from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.labels import node_index
from spreadlab.tasks.graph.network import STRENGTH_IF_GIVEN
from spreadlab.tasks.influence.pickers import PICKERS
from spreadlab.tasks.influence.rankings import RANKINGS, TWINS, WEIGHTED_UNASKED
from spreadlab.tasks.progress import watched
from spreadlab.tasks.streams import stream
from spreadlab.tasks.threads import on_threads
from spreadlab.tasks.ties import order, places


def centrality(
    network: Any,
    ranking: Any,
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
    """Score every node as a spreader.

    Args:
        network: a catalogue name, a path, a networkx graph, a matrix, a table of links or a
            `Network`.
        ranking: a name such as "betweenness"; a dict with its settings, such as
            `{"name": "pagerank", "damping": 0.5}`; or your own: a callable that may name `network`
            and `rng`, and returns a score for each node.
        seed: for a ranking that draws at random, and for the graph if `network` is a model.
        directed: whether links lead one way. By default they do if the network declares so.
        weights: "strength" (more is closer), "length" (more is farther) or "ignore". By default
            only "pagerank" and "hits" use them, as strengths, which is what networkx does.
        columns: of an edge list, those that hold a link's ends and weight.
        format: of a file, if not what `read_network` finds.
        labels: the attribute that names a file's nodes.
        sheet: of a workbook that has several.
        encoding: of a file that is not UTF-8.
        quiet: leave out the line that says what was read and left out.

    Returns:
        The scores, indexed by node label, in node order. Higher is better.

    Raises:
        InputError: if the ranking is unknown, or picks a set as "voterank" does (use `spreaders`);
            if the network or its weights cannot be read as asked; or if nearly every pair of nodes
            is linked and the weights would be left out.

    Example:
        >>> import networkx as nx
        >>> centrality(nx.path_graph("abc"), "betweenness").to_dict()
        {'a': 0.0, 'b': 1.0, 'c': 0.0}
    """
    seed = whole_number("seed", seed)
    choice = _scoring(ranking)
    name = choice.identity.get("name", "")
    if weights is None and name in WEIGHTED_UNASKED:
        weights = STRENGTH_IF_GIVEN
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
        say_what_is_lacking(name, choice.left_out, graph)
        scores = scores_by(choice, graph, stream("centrality", seed))
    if name in TWINS and graph.is_plain:
        note(f"Links have no direction here, so {name} orders the nodes as {TWINS[name]} does.")
    nodes = node_index(graph)
    return pd.Series(scores, nodes, name=choice.label, copy=False)


def _scoring(ranking: Any) -> Ranking:
    name = ranking.get("name") if isinstance(ranking, Mapping) else ranking
    picker = name if isinstance(name, str) and name in PICKERS else None
    choice = as_ranking(choose("ranking", ranking, PICKERS if picker else RANKINGS))
    if choice.picks:
        raise InputError(
            f"{choice.label} picks a set of k nodes, and gives no scores. Call "
            f"spreaders(network, k, {repr(picker) if picker else 'your_function'}), or run "
            f"spreadlab spreaders NETWORK -k K --method {picker or 'FILE.py:FUNCTION'}"
        )
    return choice


def best_first(scores: pd.Series) -> pd.DataFrame:
    """The columns `score` and `rank`. Tied nodes share the best of their places, in node order."""
    values = scores.to_numpy()
    ranking = pd.DataFrame({"score": values, "rank": places(values)}, scores.index)
    return ranking.iloc[order(values, np.arange(len(values)))]
