"""Whatever a user gives as a ranking, in one form.

It gives either scores or a set of nodes in order. It is a built-in, a user's function, or given
beforehand. Where the form leaves open which was meant, it is refused.
"""

import inspect
import os
from collections.abc import Mapping, Set
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from spreadlab.inputs.choices import Choice, choose, path_in, required
from spreadlab.inputs.user_functions.calling import call
from spreadlab.inputs.user_functions.loading import names_a_function
from spreadlab.io.files import lists_nodes, read_nodes, read_scores
from spreadlab.tasks.errors import InputError, counted, listed
from spreadlab.tasks.graph.labels import node_values
from spreadlab.tasks.graph.network import Arcs, Network
from spreadlab.tasks.influence.pickers import PICKERS
from spreadlab.tasks.influence.ranked import Ranked
from spreadlab.tasks.influence.rankings import LEFT_OUT, RANKINGS, SPLIT
from spreadlab.tasks.influence.rankings.split import Split
from spreadlab.tasks.influence.spreading.rankings import INFLUENCES
from spreadlab.tasks.streams import digest

# Any other built-in gives the same on the same graph.
_DRAWING = {"random", *INFLUENCES, "voterank", "degree_discount", "best_set"}


@dataclass(frozen=True)
class Ranking(Choice):
    """`rank` calls it, whatever it was.

    Attributes:
        picks: it gives a set of nodes in order, and not scores.
        by_label: its function names those nodes by label, and not by number.
        draws: what it gives may depend on its random stream.
        given: what it gives on each network, by label, if that was given beforehand.
        textbook: its name, if it is a built-in with its usual settings.
        left_out: "direction" or "weights", if it has no form with them.
        split: its parts, if workers can share it.
    """

    picks: bool = False
    by_label: bool = False
    draws: bool = False
    given: Mapping[str, Ranked] = field(default_factory=dict)
    textbook: str | None = None
    left_out: tuple[str, ...] = ()
    split: Split | None = None

    def rank(self, name: str, network: Network, k: int, rng: np.random.Generator) -> Ranked:
        """On `network`, which is the study's network `name` or a map of it. Scores ignore `k`."""
        if self.given:
            return self.given[name]
        if not self.picks:
            return Ranked(scores=scores_by(self, network, rng))
        nodes = call(self.function, network=network, k=k, rng=rng)
        what = f"the ranking {self.label!r}"
        if self.by_label:
            _check_not_numbers(network, nodes, what)
            nodes = _numbers(network, nodes, what)
        _check_size(nodes, k, what)
        return Ranked(picks=nodes[:k])

    def check_size(self, name: str, k: int) -> None:
        """Refuse a given set of fewer than k nodes."""
        if self.given and (picks := self.given[name].picks) is not None:
            _check_size(picks, k, f"the set {self.label!r} on {name!r}")

    @property
    def follows_the_model(self) -> bool:
        """With no model of its own, the best set is found for the one that will judge it."""
        return self.textbook == "best_set"

    def told(self, **settings: Any) -> "Ranking":
        """With more settings, which the study supplies."""
        function = partial(self.function, **settings)
        return replace(self, function=function, identity=self.identity | settings)


def choose_ranking(argument: Any, networks: Mapping[str, Network], folder: Path) -> Ranking:
    """Given scores are a Series, dict or array, a given set is `{"nodes": ...}`, a file either.

    For several networks they are `{"scores": {network: ...}}` and `{"nodes": {network: ...}}`.
    """
    if isinstance(argument, Mapping) and not _by_node(argument):
        for form in argument.keys() & {"scores", "nodes"}:
            if len(argument) == 1:
                return _given(form, argument[form], networks, folder)
            if not argument.keys() & {"name", "function"}:
                raise InputError(f"a ranking that gives its {form} has no other settings")
    names_a_file = isinstance(argument, str) and "." in argument and not names_a_function(argument)
    if names_a_file or isinstance(argument, os.PathLike):
        is_set = lists_nodes(path_in(folder, argument), next(iter(networks.values())))
        return _given("nodes" if is_set else "scores", argument, networks, folder)
    if isinstance(argument, pd.Series | np.ndarray | list) or _by_node(argument):
        return _given("scores", argument, networks, folder)
    return as_ranking(choose("ranking", argument, RANKINGS | PICKERS, folder))


def as_ranking(choice: Choice) -> Ranking:
    if name := choice.builtin:
        return Ranking(
            **vars(choice),
            picks=name in PICKERS,
            draws=name in _DRAWING,
            textbook=name if choice.identity == {"name": name} | choice.defaults else None,
            left_out=LEFT_OUT.get(name, ()),
            split=SPLIT.get(name),
        )
    # A `k` with a default is a setting of its own, as in networkx's betweenness.
    signature = inspect.signature(choice.function)
    picks, parameters = "k" in required(signature), signature.parameters.values()
    draws = any(each.name == "rng" or each.kind is each.VAR_KEYWORD for each in parameters)
    return Ranking(**vars(choice), picks=picks, by_label=True, draws=draws)


def scores_by(ranking: Choice, network: Network, rng: np.random.Generator) -> np.ndarray:
    values = call(ranking.function, network=network, rng=rng)
    return _scores(network, values, f"the ranking {ranking.label!r}")


def _by_node(argument: Any) -> bool:
    return isinstance(argument, Mapping) and all(map(pd.api.types.is_number, argument.values()))


def _given(form: str, given: Any, networks: Mapping[str, Network], folder: Path) -> Ranking:
    by_network = isinstance(given, Mapping) and not _by_node(given)
    if not by_network and len(networks) > 1:
        example = {name: f"{name}.csv" for name in networks}
        raise InputError(f"{form} belong to one network; for several, give {form} = {example}")
    each, picks = given if by_network else dict.fromkeys(networks, given), form == "nodes"
    read, arrays = _given_nodes if picks else _given_scores, {}
    for name, network in networks.items():
        if name not in each:
            raise InputError(f"a ranking has no {form} for the network {name!r}")
        arrays[name] = read(each[name], name, network, folder)
    is_file = isinstance(given, str | os.PathLike)
    label = Path(given).stem if is_file else getattr(given, "name", None)
    identity = {form: {name: digest(array.tobytes()) for name, array in arrays.items()}}
    ranked = {name: Ranked(picks=a) if picks else Ranked(scores=a) for name, a in arrays.items()}
    return Ranking(str(label or form), ranked.__getitem__, None, identity, picks, given=ranked)


def _given_scores(given: Any, name: str, network: Network, folder: Path) -> np.ndarray:
    if isinstance(given, str | os.PathLike):
        path = path_in(folder, given)
        return _scores(network, read_scores(path, network), str(path))
    scores, graph = _scores(network, given, f"the ranking for {name!r}"), network.given
    has_own_order = not isinstance(graph, Arcs | None) and list(graph) != network.labels.tolist()
    if isinstance(given, np.ndarray | list) and has_own_order:
        raise InputError(
            f"scores in a plain array could follow the order of the graph {name!r}, or "
            "that of its sorted labels: give a dict or Series by label"
        )
    return scores


def _given_nodes(given: Any, name: str, network: Network, folder: Path) -> np.ndarray:
    if isinstance(given, str | os.PathLike):
        return read_nodes(path_in(folder, given), network, once=True)
    return _numbers(network, given, f"the set for {name!r}")


def _scores(network: Network, values: Any, what: str) -> np.ndarray:
    if _is_an_order(network, values):
        raise InputError(
            f"{what} gave what looks like nodes in order, where a score for each node was due. A "
            "function that picks nodes must take `k`, and a list of them enters as "
            '{"nodes": [...]}. If these are scores, give them as floats'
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


def _check_not_numbers(network: Network, nodes: Any, what: str) -> None:
    """In an array that a function returns, whole numbers are often node numbers."""
    whole = isinstance(nodes, np.ndarray) and nodes.dtype.kind in "iu"
    if whole and not np.array_equal(network.labels, np.arange(network.n_nodes)):
        raise InputError(
            f"{what} gave an array, which could hold node numbers or labels, and on this network "
            "they differ. Give a list of labels, as in network.labels[numbers].tolist()"
        )


def _numbers(network: Network, nodes: Any, what: str) -> np.ndarray:
    """Of distinct nodes in order, which are given by label."""
    if isinstance(nodes, Set) and not isinstance(nodes, type({}.keys())):
        raise InputError(f"{what} gave a set, which has no order. Give a list, the best first")
    is_list = np.iterable(nodes) and not (isinstance(nodes, str) or hasattr(nodes, "items"))
    if not is_list or getattr(getattr(nodes, "dtype", None), "kind", "") in ("f", "b"):
        raise InputError(
            f"{what} must give a list of nodes, the first pick first, but gave {nodes!r:.60}. A "
            "function that gives scores must not require `k`"
        )
    labels = nodes.tolist() if isinstance(nodes, np.ndarray | pd.Index) else list(nodes)
    try:
        numbers = network.numbers_of(labels)
    except TypeError:
        raise InputError(f"{what} must give a flat list of nodes, not {labels!r:.60}") from None
    if (numbers < 0).any():
        unknown = pd.Index(labels, tupleize_cols=False)[numbers < 0].tolist()
        raise InputError(
            f"{what} names nodes that are not in the network: {listed(unknown)}. Nodes go by their "
            "labels, which are in network.labels"
        )
    if (twice := np.bincount(numbers, minlength=network.n_nodes) > 1).any():
        raise InputError(f"{what} names nodes twice: {listed(network.labels[twice].tolist())}")
    return numbers


def _check_size(picks: np.ndarray, k: int, what: str) -> None:
    if len(picks) < k:
        raise InputError(f"{what} has {counted(len(picks), 'node')}, but {k:,} are needed")
