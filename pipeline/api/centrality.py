"""Whom should I seed?"""

from typing import Any

import numpy as np
import pandas as pd

from spreadlab.cluster.local import allowed_cores
from spreadlab.inputs.choices import Choice, choose
from spreadlab.inputs.networks import as_network
from spreadlab.inputs.rankings import scores_by
from spreadlab.inputs.values import whole_number
from spreadlab.io.notes import note
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.rankings import RANKINGS, SPLIT, TWINS, order, places
from spreadlab.tasks.progress import watched
from spreadlab.tasks.streams import stream


def centrality(network: Any, ranking: Any, *, seed: int = 0, **reading: Any) -> pd.Series:
    """Score every node as a spreader.

    Args:
        network: a catalogue name, a path, a networkx graph, a sparse matrix or a `Network`.
        ranking: a name such as "betweenness", or your own: a callable that may name `network` and
            `rng`, and returns a score for each node.
        seed: for a ranking that draws at random, and for the graph if `network` is a model.
        reading: options of `read_network`, if `network` is a path.

    Returns:
        The scores, indexed by node label, in node order. Higher is better.

    >>> import networkx as nx
    >>> centrality(nx.path_graph("abc"), "betweenness").to_dict()
    {'a': 0.0, 'b': 1.0, 'c': 0.0}
    """
    seed = whole_number("seed", seed)
    choice = choose("ranking", ranking, RANKINGS)
    with watched():
        graph = as_network(network, seed=seed, **reading)
        scores = _scores(choice, graph, stream("centrality", seed))
    if choice.builtin in TWINS:
        twin = TWINS[choice.builtin]
        note(f"Links have no direction here, so {choice.builtin} orders the nodes as {twin} does.")
    labels = pd.Index(graph.labels, name="node", tupleize_cols=False)
    return pd.Series(scores, labels, name=choice.label)


def best_first(scores: pd.Series) -> pd.DataFrame:
    """The columns `score` and `rank`. Tied nodes share the best of their places, in node order."""
    values = scores.to_numpy()
    ranking = pd.DataFrame({"score": values, "rank": places(values)}, scores.index)
    return ranking.iloc[order(values, np.arange(len(values)))]


def _scores(ranking: Choice, network: Network, rng: np.random.Generator) -> np.ndarray:
    if ranking.builtin in SPLIT and len(SPLIT[ranking.builtin].parts(network)) > 1:
        return SPLIT[ranking.builtin].on_threads(network, allowed_cores())
    return scores_by(ranking, network, rng)
