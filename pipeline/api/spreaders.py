"""Whom should I seed?"""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from spreadlab.cluster.local import allowed_cores
from spreadlab.inputs.choices import checked
from spreadlab.inputs.networks import as_network, say_what_is_lacking
from spreadlab.inputs.rankings import Ranking, choose_ranking
from spreadlab.inputs.values import whole_number
from spreadlab.io.notes import note
from spreadlab.tasks.errors import InputError, unknown_name
from spreadlab.tasks.graph.labels import node_index
from spreadlab.tasks.influence.pickers.best_set import find_best_set
from spreadlab.tasks.influence.spreading import models
from spreadlab.tasks.influence.spreading.rankings import Runs
from spreadlab.tasks.influence.spreading.reach import reaches
from spreadlab.tasks.progress import watched
from spreadlab.tasks.streams import stream
from spreadlab.tasks.threads import on_threads
from spreadlab.tasks.ties import order

_NAME = "network"
_TYPES = {"infection": models.Infection, "duration": models.Duration, "runs": Runs}


def spreaders(
    network: Any,
    k: int,
    method: Any = "best_set",
    *,
    spread: str = "weighted_cascade",
    infection: float | None = None,
    duration: int | None = None,
    runs: int = 1000,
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
    """Pick the k nodes that together set off the largest outbreak.

    Args:
        network: a catalogue name, a path, a networkx graph, a sparse matrix or a `Network`.
        k: how many spreaders.
        method: another way to pick them: a picker such as "voterank", a ranking, your own
            function, or nodes that you have in mind, as `{"nodes": [...]}`.
        spread: "weighted_cascade", "threshold" or "sir".
        infection: under "sir", the chance that an infected node infects a neighbour in one step.
            By default it is 1.5 times the network's epidemic threshold.
        duration: under "sir", for how many steps a node stays infected. By default 1, which is
            the independent cascade.
        runs: how many outbreaks measure the reach. They play no part in the picking.
        seed: for the sampling, and for the graph if `network` is a model.
        directed: whether a link leads only from its first end to its second. By default it does
            if the input declares so.
        weights: "strength" or "length" to use the weights, and to say what they mean.
        columns: of an edge list, those that hold a link's ends and weight.
        format: of a file, if not what `read_network` finds.
        labels: the attribute that names a file's nodes.
        sheet: of a workbook that has several.
        encoding: of a file that is not UTF-8.
        quiet: leave out the line that says what was read and left out.

    Returns:
        A row for each spreader in the order picked, indexed by node label. `reach` is the mean
        number of nodes that the spreaders down to that row reach, themselves included, and
        `reach_se` is its standard error. `degree_reach` and `degree_reach_se` are the same for as
        many nodes of the highest degree.

    Raises:
        InputError: if k is more than the nodes, or a setting is out of range or of another model.

    Example:
        >>> import networkx as nx
        >>> two_stars = nx.DiGraph(["ax", "ay", "az", "bx", "by", "cv"])
        >>> best = spreaders(two_stars, 2, spread="sir", infection=1)
        >>> best.reach.to_dict(), best.degree_reach.tolist()
        ({'a': 4.0, 'c': 6.0}, [4.0, 5.0])
    """
    k, seed = whole_number("k", k, least=1), whole_number("seed", seed)
    if not isinstance(spread, str) or spread not in models.SPREADS:
        raise unknown_name("spread", spread, models.SPREADS)
    of_sir = models.sir_settings(spread, infection=infection, duration=duration)
    settings = checked("spreaders", of_sir | {"runs": runs}, _TYPES)
    runs = settings.pop("runs")
    reading: dict[str, Any] = {
        "columns": columns,
        "format": format,
        "labels": labels,
        "sheet": sheet,
        "encoding": encoding,
        "quiet": quiet,
    }
    with watched(), on_threads(allowed_cores):
        graph = as_network(network, seed=seed, directed=directed, weights=weights, **reading)
        if k > graph.n_nodes:
            raise InputError(f"k is {k:,}, but the network has only {graph.n_nodes:,} nodes")
        picker = choose_ranking(method, {_NAME: graph}, Path())
        picker.check_size(_NAME, k)
        say_what_is_lacking(picker.label, picker.left_out, graph)
        if spread == "sir" and infection is None:
            note(
                f"infection = {models.default_infection(graph):.3g}, as none was given. "
                f"The epidemic threshold is {models.epidemic_threshold(graph):.3g}."
            )
        contagion = models.contagion_of(graph, spread, **settings)
        tie_order = stream("ties", seed).permutation(graph.n_nodes)
        nodes = _picked(picker, contagion, k, tie_order, stream("spreaders", seed))
        by_degree = order(graph.outgoing.total_strengths, tie_order)[:k]
        mean, error = reaches(contagion, [nodes, by_degree], runs, stream("reach", seed))
    columns = {
        "order": np.arange(1, k + 1),
        "reach": mean[0],
        "reach_se": error[0],
        "degree_reach": mean[1],
        "degree_reach_se": error[1],
    }
    return pd.DataFrame(columns, node_index(graph, nodes))


def _picked(
    picker: Ranking,
    contagion: models.Contagion,
    k: int,
    tie_order: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    if not picker.follows_the_model:
        return picker.rank(_NAME, contagion.network, k, rng).top(k, tie_order)
    best = find_best_set(contagion, k, rng)
    if not best.settled:
        note("Sampling stopped at its limit, so a somewhat better set may exist.")
    return best.nodes
