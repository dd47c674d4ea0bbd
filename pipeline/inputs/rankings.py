"""A ranking as it enters a contest: a built-in, a user's callable, or scores given beforehand."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from spreadlab.inputs.choices import Choice, choose, path_in
from spreadlab.inputs.user_functions.calling import call
from spreadlab.inputs.user_functions.loading import names_a_function
from spreadlab.io.files import read_scores
from spreadlab.tasks.errors import InputError, listed
from spreadlab.tasks.graph.labels import node_values
from spreadlab.tasks.graph.network import Arcs, Network
from spreadlab.tasks.influence.rankings import RANKINGS
from spreadlab.tasks.streams import digest


@dataclass(frozen=True)
class GivenScores:
    """Scores for each network, by its label."""

    label: str
    scores: dict[str, np.ndarray]
    builtin = None

    @property
    def identity(self) -> dict[str, Any]:
        return {"scores": {label: digest(each.tobytes()) for label, each in self.scores.items()}}


Entrant = Choice | GivenScores


def entrant(argument: Any, networks: Mapping[str, Network], folder: Path) -> Entrant:
    """Scores are a file, Series or array, or `{"scores": {network: one of those}}`."""
    if isinstance(argument, Mapping) and "scores" in argument and not _by_node(argument):
        return _given(argument["scores"], networks, folder)
    names_a_file = isinstance(argument, str) and "." in argument and not names_a_function(argument)
    are_scores = isinstance(argument, os.PathLike | pd.Series | np.ndarray | list)
    if names_a_file or are_scores or _by_node(argument):
        return _given(argument, networks, folder)
    return choose("ranking", argument, RANKINGS, folder)


def _by_node(argument: Any) -> bool:
    return isinstance(argument, Mapping) and all(map(pd.api.types.is_number, argument.values()))


def _given(given: Any, networks: Mapping[str, Network], folder: Path) -> GivenScores:
    by_network = isinstance(given, Mapping) and not _by_node(given)
    if not by_network and len(networks) > 1:
        example = {label: f"{label}.csv" for label in networks}
        raise InputError(f"scores belong to one network; for several, give scores = {example}")
    each = given if by_network else dict.fromkeys(networks, given)
    scores = {}
    for label, network in networks.items():
        if label not in each:
            raise InputError(f"a ranking has no scores for the network {label!r}")
        if isinstance(each[label], str | os.PathLike):
            path = path_in(folder, each[label])
            scores[label] = checked_scores(network, read_scores(path, network), str(path))
        elif isinstance(each[label], np.ndarray | list) and _was_reordered(network):
            raise InputError(
                f"scores in a plain array could follow the order of the graph {label!r}, or "
                "that of its sorted labels: give a dict or Series by label"
            )
        else:
            scores[label] = checked_scores(network, each[label], f"the ranking for {label!r}")
    name = (
        Path(given).stem if isinstance(given, str | os.PathLike) else getattr(given, "name", None)
    )
    return GivenScores(str(name or "scores"), scores)


def _was_reordered(network: Network) -> bool:
    given = network.given
    return not isinstance(given, Arcs | None) and list(given) != network.labels.tolist()


def scores_by(ranking: Choice, network: Network, rng: np.random.Generator) -> np.ndarray:
    values = call(ranking.function, network=network, rng=rng)
    return checked_scores(network, values, f"the ranking {ranking.label!r}")


def checked_scores(network: Network, values: Any, what: str) -> np.ndarray:
    if _is_an_order(network, values):
        raise InputError(
            f"{what} gave what looks like nodes in order, where a score for each node was due. A "
            "function that picks nodes must take `k`, and a list of them enters as "
            'rankings=[{"nodes": ...}]. If these are scores, give them as floats'
        )
    scores = node_values(network, values, what)
    if np.isnan(scores).any():
        nodes = listed(network.labels[np.isnan(scores)].tolist())
        raise InputError(f"{what} has NaN for {nodes}; every node needs a score")
    return scores


def _is_an_order(network: Network, values: Any) -> bool:
    """Whether they are distinct nodes, by number or by label, and not floats."""
    if not isinstance(values, np.ndarray | pd.Index | list | tuple) or not len(values):
        return False
    if pd.api.types.infer_dtype(values) not in ("integer", "string") or np.ndim(values) > 1:
        return False
    items = list(values)
    if len(set(items)) < len(items):
        return False
    return set(items) <= set(range(network.n_nodes)) or network.numbers_of(items).min() >= 0
