"""Where did it start? One network, and who heard when."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from pathlib import Path
from typing import Any, get_args

import numpy as np
import pandas as pd

from spreadlab.inputs.evidence import (
    check_enough,
    report_of,
    what_is_left_out,
    what_was_read,
)
from spreadlab.inputs.explanation import explanation_of
from spreadlab.inputs.networks import as_network
from spreadlab.inputs.stage_functions import Locator, choose_locator
from spreadlab.io.files import read_nodes
from spreadlab.io.files.arrivals import read_arrivals
from spreadlab.io.files.table import Columns
from spreadlab.io.files.times import Calendar
from spreadlab.io.notes import note
from spreadlab.tasks.errors import InputError, unknown_name
from spreadlab.tasks.graph.labels import find_nodes, node_index, strangers_listed
from spreadlab.tasks.graph.network import STRENGTH_IF_GIVEN, Network
from spreadlab.tasks.graph.omissions import check_weights_can_go, left_open
from spreadlab.tasks.localization.localize import NEEDS
from spreadlab.tasks.localization.locators.network_map import NetworkMap
from spreadlab.tasks.localization.locators.robust import credible_set
from spreadlab.tasks.localization.locators.robust.accounts import AccountName
from spreadlab.tasks.localization.locators.robust.order import normalized
from spreadlab.tasks.localization.locators.robust.readings import LinkReading, open_readings
from spreadlab.tasks.localization.locators.robust.weighing import weigh
from spreadlab.tasks.localization.score import ranks
from spreadlab.tasks.progress import watched
from spreadlab.tasks.streams import stream


def locate(
    network: Any,
    observations: Any,
    method: Any = "robust",
    beta: float | None = None,
    *,
    account: AccountName | None = None,
    directed: bool | None = None,
    reverse: bool = False,
    weights: str | None = None,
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
    observation_sheet: str | None = None,
    observation_encoding: str | None = None,
    encoding: str | None = None,
    plot: str | os.PathLike[str] | None = None,
    seed: int = 0,
    quiet: bool = False,
) -> pd.DataFrame:
    """Rank the nodes as the source of a spread, from the times at which some of them heard.

    The default method works out how it spread, which way the links lead and what their weights
    mean, and says so in a note. `account`, `directed`, `reverse` and `weights` fix those choices.

    Args:
        network: a catalogue name, a path, a networkx graph, a matrix, a table of links or a
            `Network`. For a file that needs `columns` or `sheet`, pass what `read_network` gives.
        observations: times by node, as a dict, Series, DataFrame or CSV file. Times are numbers
            or dates; a missing one means not reached yet, or unknown. Or a snapshot of who is
            infected now.
        method: a built-in's name, such as robust, pearson or effective_distance; one with
            settings, as in `{"name": "gmla", "K_f": 20}`; or a callable.
        beta: the chance that the spread crosses a link in one step, if times count steps.
        account: for robust: "hops" from link to link, "travel" between populations, or a
            "cascade" whose list is everyone reached.
        directed: whether a link leads only from its first end to its second.
        reverse: the spread ran from each link's second end to its first, as from the followed to
            a follower.
        weights: "strength" (more is closer), "length" (more is farther) or "ignore".
        delay_mean: in place of `beta`, the mean time that a link takes. With dates it has a unit,
            as in "6h". Of the built-ins, lptva, gmla and trbs use it.
        delay_spread: the standard deviation of that time.
        as_of: when the observers with no time had still not heard; by default the observations'
            `attrs["as_of"]`, or else the latest time.
        timezone: of the dates that state none, such as "Europe/Warsaw".
        day_first: whether 01/02/2024 is in February.
        confidence: the probability that the nodes marked `in_set` must reach together.
        suspects: the only nodes that can be the source, as labels or a file of them.
        skip_unknown: leave out observers that are not in the network.
        keep_earliest: of several times for one node, take the earliest.
        observation_columns: the columns of the node and the time, where that is in doubt.
        observation_sheet: of a workbook of observations that has several.
        observation_encoding: of the observations' file, if it is not `encoding`.
        encoding: of the files, if they are not UTF-8.
        plot: a PNG, SVG or PDF file in which to draw the network around the top suspects.
        seed: draws the network if it is a model, and seeds the `rng` of your own method.
        quiet: leave out the notes on standard error about the observations and the account.

    Returns:
        A row for each suspect, by label and best first. `rank` counts the nodes whose `score` is
        at least as high; an unscored node has −∞ and N + 1. `robust` adds `probability`, and
        `in_set` for the smallest set that holds the source with the given confidence. Its
        `attrs` hold the `account`, `direction` and `weights` that it took, the `explanation` in
        words, whether the reports are `explained`, the observers `discounted`, and all `accounts`.

    Raises:
        InputError: if an input cannot be read, or is too little for the method.

    Example:
        >>> import networkx as nx
        >>> locate(nx.path_graph("abcde"), {"a": 11, "d": 12, "e": 13}, "lptva", 0.9).index[0]
        'b'
    """
    choice = _locator(method, account)
    needs = choice.needs
    if not 0 < confidence < 1:
        raise InputError(f"confidence is {confidence}, but must lie between 0 and 1, as 0.9 does")
    if plot is not None and Path(plot).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"the plot's name must end in .png, .svg or .pdf, not {plot}")
    graph = network_for(
        method,
        network,
        seed=seed,
        directed=directed,
        weights=weights,
        encoding=encoding,
        quiet=quiet,
    )
    if reverse:
        graph = _one_way(graph)
    clock = Calendar(timezone, day_first)
    allowed = np.arange(graph.n_nodes) if suspects is None else _suspects(graph, suspects)
    arrivals = read_arrivals(
        observations,
        graph,
        clock,
        columns=observation_columns,
        sheet=observation_sheet,
        encoding=observation_encoding or encoding,
        skip_unknown=skip_unknown,
        keep_earliest=keep_earliest,
    )
    if as_of is None and isinstance(observations, pd.Series | pd.DataFrame):
        as_of = observations.attrs.get("as_of")
    report = report_of(arrivals, clock, beta, delay_mean, delay_spread, as_of)
    reading = LinkReading(graph, against=reverse)
    network_map = NetworkMap(graph if needs.weighs else reading.as_followed())
    check_enough(network_map, report, choice.label, needs)
    if not quiet:
        if isinstance(observations, str | os.PathLike):
            note(what_was_read(observations, report, arrivals.times))
        for line in what_is_left_out(network_map, report, arrivals, choice.label, needs):
            note(line)

    weighing, discounted = None, np.empty(0, int)
    with watched():
        if needs.weighs:
            settings = {key: value for key, value in choice.identity.items() if key != "name"}
            weighing = weigh(open_readings(graph, against=reverse), report, **settings)
            scores, discounted = weighing.log_probabilities, weighing.discounted
            reading = weighing.accounts[0].reading
        else:
            scores = choice.function(network_map, [report], lambda: stream("own method", seed))[0]
    ranking, best_first = _ranking(
        graph, scores, allowed, confidence if needs.probabilities else None
    )
    if not (scores[allowed] > -np.inf).any():
        whom = "no node" if suspects is None else "none of the suspects"
        raise InputError(
            f"{choice.label} could score {whom}: it never reaches them from the observers, or "
            "their distances to the observers are all alike. Try another method, or more observers"
        )
    if weighing:
        ranking.attrs = explanation_of(weighing)
        if not quiet:
            note(ranking.attrs["explanation"])
    if plot is not None:
        from spreadlab.drawing.suspects import Scene, plot_suspects

        of_flows = needs.flows or ranking.attrs.get("account") == "travel"
        believed = report.without(discounted)
        scene = Scene(reading.as_followed(), of_flows, believed, discounted, arrivals.times.kind)
        plot_suspects(plot, scene, ranking, best_first, choice.label)
    return ranking


def network_for(method: Any, network: Any, *, weights: str | None, **reading: Any) -> Network:
    """The network, with as much of its direction and weights in use as the method takes unasked."""
    name = method.get("name") if isinstance(method, Mapping) else method
    needs = NEEDS.get(name) if isinstance(name, str) else None
    if needs and needs.weighs:
        with left_open():
            return as_network(network, weights=weights, **reading)
    unasked = STRENGTH_IF_GIVEN if needs and needs.flows else None
    graph = as_network(network, weights=weights or unasked, **reading)
    if needs:
        check_weights_can_go(graph)
    return graph


def _locator(method: Any, account: str | None) -> Locator:
    locator = choose_locator(method)
    if account is None:
        return locator
    if not locator.needs.weighs:
        raise InputError(f"{locator.label} weighs no accounts: leave out account, or use robust")
    if account not in get_args(AccountName):
        raise unknown_name("account", account, get_args(AccountName))
    return choose_locator(locator.identity | {"account": account})


def _one_way(network: Network) -> Network:
    if network.asked.directed is False or not network.arcs.directed:
        raise InputError("reverse follows links against their direction, but none is in use")
    return network.read_as(directed=True)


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


def _ranking(
    network: Network, of_all: np.ndarray, allowed: np.ndarray, confidence: float | None
) -> tuple[pd.DataFrame, np.ndarray]:
    """The table, and its index as node numbers. A `confidence` is for log-probabilities."""
    scores = np.full(network.n_nodes, -np.inf)
    scores[allowed] = of_all[allowed]
    columns = {"score": scores, "rank": ranks(scores)}
    if confidence and (scores > -np.inf).any():
        among_suspects = normalized(scores)
        in_set = np.zeros(len(scores), bool)
        in_set[credible_set(among_suspects, confidence)] = True
        columns |= {"probability": np.exp(among_suspects), "in_set": in_set}
    best_first = allowed[np.argsort(columns["rank"][allowed], kind="stable")]
    index = node_index(network, best_first)
    table = {name: values[best_first] for name, values in columns.items()}
    return pd.DataFrame(table, index, copy=False), best_first
