"""Where did it start? One network, and who heard when."""

from __future__ import annotations

import os
from collections.abc import Iterable
from datetime import date, timedelta
from typing import Any

import numpy as np
import pandas as pd

from spreadlab.inputs.choices import Choice, choose
from spreadlab.inputs.evidence import (
    check_enough,
    delay_of,
    horizon,
    what_is_left_out,
    what_was_read,
)
from spreadlab.inputs.networks import as_network
from spreadlab.inputs.user_functions.calling import own_method
from spreadlab.io.files import read_nodes
from spreadlab.io.files.arrivals import read_arrivals
from spreadlab.io.files.lookup import find_nodes, strangers_listed
from spreadlab.io.files.table import Columns
from spreadlab.io.files.times import Clock
from spreadlab.io.notes import note
from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.localization.localize import LOCATORS, NEEDS, Needs
from spreadlab.tasks.localization.locators.network_map import NetworkMap
from spreadlab.tasks.localization.locators.robust import credible_set
from spreadlab.tasks.localization.observations import Observations
from spreadlab.tasks.localization.score import ranks
from spreadlab.tasks.progress import watched
from spreadlab.tasks.streams import stream


def locate(
    network: Any,
    observations: Any,
    method: Any = "robust",
    beta: float | None = None,
    *,
    delay_mean: float | str | timedelta | None = None,
    delay_spread: float | str | timedelta | None = None,
    as_of: float | str | date | timedelta | None = None,
    timezone: str | None = None,
    day_first: bool | None = None,
    confidence: float = 0.9,
    suspects: Iterable[Any] | str | os.PathLike[str] | None = None,
    skip_unknown: bool = False,
    keep_earliest: bool = False,
    observation_columns: Columns | None = None,
    plot: str | os.PathLike[str] | None = None,
    seed: int = 0,
    quiet: bool = False,
) -> pd.DataFrame:
    """Rank the nodes as the source of a spread, from the times at which some of them heard.

    Args:
        network: a catalogue name, a path, a networkx graph, a sparse matrix or a `Network`.
        observations: times by node, as a dict, Series, DataFrame or CSV file. Times are numbers
            or dates; a missing one means not reached yet.
        method: robust, lptva, gmla, pearson or trbs; `{"name": "gmla", "K_f": 20}`; or a callable.
        beta: the chance that the spread crosses a link in one step, if times count steps.
        delay_mean, delay_spread: in place of `beta`, the mean and standard deviation of the time
            that a link takes. With dates they have a unit, as in "6h".
        as_of: when the observers with no time had still not heard; by default the latest time.
        timezone: of the dates that state none, such as "Europe/Warsaw".
        day_first: whether 01/02/2024 is in February.
        confidence: the probability that the nodes marked `in_set` must reach together.
        suspects: the only nodes that can be the source, as labels or a file of them.
        skip_unknown: leave out observers that are not in the network.
        keep_earliest: of several times for one node, take the earliest.
        observation_columns: the columns of the node and the time, where that is in doubt.
        plot: a PNG, SVG or PDF file in which to draw the network around the top suspects.
        seed: draws the network if it is a model, and seeds the `rng` of your own method.
        quiet: leave out the notes on standard error about the observations.

    Returns:
        A row for each suspect, by label and best first. `rank` counts the nodes whose `score` is
        at least as high; an unscored node has −∞ and N + 1. `robust` adds `probability`, and
        `in_set` for the smallest set that holds the source with the given confidence.

    >>> import networkx as nx
    >>> locate(nx.path_graph("abcde"), {"a": 11, "d": 12, "e": 13}, "lptva", 0.9).index[0]
    'b'
    """
    choice = choose("method", method, LOCATORS)
    if not 0 < confidence < 1:
        raise InputError(f"confidence is {confidence}, but must lie between 0 and 1, as 0.9 does")
    graph, clock = as_network(network, seed=seed), Clock(timezone, day_first)
    allowed = np.arange(graph.n_nodes) if suspects is None else _suspects(graph, suspects)
    arrivals = read_arrivals(
        observations,
        graph,
        clock,
        columns=observation_columns,
        skip_unknown=skip_unknown,
        keep_earliest=keep_earliest,
    )
    report = Observations.of(
        arrivals.nodes,
        arrivals.times.values,
        beta=beta,
        delay=delay_of(arrivals.times, beta, delay_mean, delay_spread),
        as_of=horizon(arrivals.times, as_of, clock),
    )
    network_map = NetworkMap(graph)
    needs = NEEDS[choice.builtin] if choice.builtin else Needs(largest_component=False)
    check_enough(network_map, report, choice.label, needs)
    if not quiet:
        if isinstance(observations, str | os.PathLike):
            note(what_was_read(observations, report, arrivals.times))
        for line in what_is_left_out(network_map, report, arrivals, choice.label, needs):
            note(line)

    scores = np.full(graph.n_nodes, -np.inf)
    scores[allowed] = _scores(choice, network_map, report, seed)[allowed]
    if not (scores > -np.inf).any():
        whom = "no node" if suspects is None else "none of the suspects"
        raise InputError(
            f"{choice.label} could score {whom}: it never reaches them from the observers, or "
            "their distances to the observers are all alike. Try another method, or more observers"
        )
    rank = ranks(scores)
    columns = {"score": scores, "rank": rank}
    if choice.builtin == "robust":
        columns |= _probabilities(scores, confidence)
    best_first = allowed[np.argsort(rank[allowed], kind="stable")]
    ranking = pd.DataFrame(
        {name: values[best_first] for name, values in columns.items()},
        index=pd.Index(graph.labels[best_first], name="node", tupleize_cols=False),
    )
    if plot is not None:
        from spreadlab.drawing.suspects import plot_suspects

        plot_suspects(plot, graph, report, ranking, best_first, arrivals.times.kind, choice.label)
    return ranking


def _suspects(network: Network, suspects: Iterable[Any] | str | os.PathLike[str]) -> np.ndarray:
    if isinstance(suspects, str | os.PathLike):
        return np.sort(read_nodes(suspects, network))
    labels = list(suspects)
    if not labels:
        raise InputError("suspects is empty: give at least one node, or leave it out")
    nodes = find_nodes(network, labels)
    if (nodes < 0).any():
        strangers = [label for label, node in zip(labels, nodes, strict=True) if node < 0]
        raise InputError(f"suspects not in the network: {strangers_listed(network, strangers)}")
    return np.unique(nodes)


def _scores(choice: Choice, network_map: NetworkMap, report: Observations, seed: int) -> np.ndarray:
    with watched():
        if choice.builtin:
            return choice.function(network_map, [report])[0]
        return own_method(choice.function)(network_map, [report], stream("own method", seed))[0]


def _probabilities(log_probabilities: np.ndarray, confidence: float) -> dict[str, np.ndarray]:
    """Given that the source is one of the suspects."""
    relative = log_probabilities - log_probabilities.max()
    among_suspects = relative - np.log(np.exp(relative).sum())
    in_set = np.zeros(len(relative), bool)
    in_set[credible_set(among_suspects, confidence)] = True
    return {"probability": np.exp(among_suspects), "in_set": in_set}
