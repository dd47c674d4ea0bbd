"""Whatever enters a study as a ranking, in one form.

It gives either scores or a set of nodes in order. It is a built-in, a user's function, or given
beforehand. Where the form leaves open which was meant, it is refused.
"""

import inspect
import os
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from spreadlab.inputs.choices import Choice, choose, path_in, required
from spreadlab.inputs.rankings import checked_scores, scores_by
from spreadlab.inputs.user_functions.calling import call
from spreadlab.inputs.user_functions.loading import names_a_function
from spreadlab.io.files import lists_nodes, read_nodes, read_scores
from spreadlab.tasks.errors import InputError, counted, listed
from spreadlab.tasks.graph.network import Arcs, Network
from spreadlab.tasks.influence.pickers import PICKERS
from spreadlab.tasks.influence.ranked import Ranked
from spreadlab.tasks.influence.rankings import RANKINGS
from spreadlab.tasks.influence.spreading.rankings import INFLUENCES
from spreadlab.tasks.streams import digest

# Any other built-in gives the same on the same graph.
_DRAWING = {"random", *INFLUENCES, "voterank", "degree_discount", "best_set"}


@dataclass(frozen=True)
class Entrant(Choice):
    """`rank` calls it, whatever it was.

    Attributes:
        picks: it gives a set of nodes in order, and not scores.
        draws: what it gives may depend on its random stream.
        given: what it gives on each network, by label, if that was given beforehand. `function`
            then looks that up.
    """

    picks: bool = False
    draws: bool = False
    given: Mapping[str, Ranked] = field(default_factory=dict)

    def rank(self, name: str, network: Network, k: int, rng: np.random.Generator) -> Ranked:
        """On `network`, which is the study's network `name` or a map of it. Scores ignore `k`."""
        if self.given:
            return self.function(name)
        if not self.picks:
            return Ranked(scores=scores_by(self, network, rng))
        nodes = call(self.function, network=network, k=k, rng=rng)
        if self.builtin:
            return Ranked(picks=nodes)
        what = f"the ranking {self.label!r}"
        picks = _numbers(network, _as_labels(network, nodes, what), what)
        _check_size(picks, k, what)
        return Ranked(picks=picks[:k])

    def check_size(self, name: str, k: int) -> None:
        """Refuse a given set of fewer than k nodes."""
        if self.given and (picks := self.given[name].picks) is not None:
            _check_size(picks, k, f"the set {self.label!r} on {name!r}")

    @property
    def follows_the_model(self) -> bool:
        """With no model of its own, the best set is found for the one that will judge it."""
        return self.identity == {"name": "best_set"} | self.defaults

    def told(self, **settings: Any) -> "Entrant":
        """With more settings, which the study supplies."""
        return replace(self, function=partial(self.function, **settings))


def entrant(argument: Any, networks: Mapping[str, Network], folder: Path) -> Entrant:
    """Given scores are a Series, dict or array, a given set is `{"nodes": ...}`, a file either.

    For several networks they are `{"scores": {network: ...}}` and `{"nodes": {network: ...}}`.
    """
    if isinstance(argument, Mapping) and not _by_node(argument):
        for form in argument.keys() & {"scores", "nodes"}:
            if len(argument) > 1 and not argument.keys() & {"name", "function"}:
                raise InputError(f"a ranking that gives its {form} has no other settings")
            if len(argument) == 1:
                return _given(form, argument[form], networks, folder)
    names_a_file = isinstance(argument, str) and "." in argument and not names_a_function(argument)
    if names_a_file or isinstance(argument, os.PathLike):
        is_set = lists_nodes(path_in(folder, argument), next(iter(networks.values())))
        return _given("nodes" if is_set else "scores", argument, networks, folder)
    if isinstance(argument, pd.Series | np.ndarray | list) or _by_node(argument):
        return _given("scores", argument, networks, folder)
    return as_entrant(choose("ranking", argument, RANKINGS | PICKERS, folder))


def as_entrant(choice: Choice) -> Entrant:
    if choice.builtin:
        picks, draws = choice.builtin in PICKERS, choice.builtin in _DRAWING
    else:
        # A `k` with a default is a setting of its own, as in networkx's betweenness.
        signature = inspect.signature(choice.function)
        picks, parameters = "k" in required(signature), signature.parameters.values()
        draws = any(each.name == "rng" or each.kind is each.VAR_KEYWORD for each in parameters)
    return Entrant(**vars(choice), picks=picks, draws=draws)


def _by_node(argument: Any) -> bool:
    return isinstance(argument, Mapping) and all(map(pd.api.types.is_number, argument.values()))


def _given(form: str, given: Any, networks: Mapping[str, Network], folder: Path) -> Entrant:
    by_network = isinstance(given, Mapping) and not _by_node(given)
    if not by_network and len(networks) > 1:
        example = {name: f"{name}.csv" for name in networks}
        raise InputError(f"{form} belong to one network; for several, give {form} = {example}")
    each = given if by_network else dict.fromkeys(networks, given)
    read: Callable[..., np.ndarray] = _given_scores if form == "scores" else _given_nodes
    arrays = {}
    for name, network in networks.items():
        if name not in each:
            raise InputError(f"a ranking has no {form} for the network {name!r}")
        arrays[name] = read(each[name], name, network, folder)
    is_file = isinstance(given, str | os.PathLike)
    label = Path(given).stem if is_file else getattr(given, "name", None)
    identity = {form: {name: digest(array.tobytes()) for name, array in arrays.items()}}
    picks = form == "nodes"
    ranked = {name: Ranked(picks=a) if picks else Ranked(scores=a) for name, a in arrays.items()}
    return Entrant(str(label or form), ranked.__getitem__, None, identity, picks, given=ranked)


def _given_scores(scores: Any, name: str, network: Network, folder: Path) -> np.ndarray:
    if isinstance(scores, str | os.PathLike):
        path = path_in(folder, scores)
        return checked_scores(network, read_scores(path, network), str(path))
    checked = checked_scores(network, scores, f"the ranking for {name!r}")
    if isinstance(scores, np.ndarray | list) and _was_reordered(network):
        raise InputError(
            f"scores in a plain array could follow the order of the graph {name!r}, or "
            "that of its sorted labels: give a dict or Series by label"
        )
    return checked


def _was_reordered(network: Network) -> bool:
    given = network.given
    return not isinstance(given, Arcs | None) and list(given) != network.labels.tolist()


def _given_nodes(nodes: Any, name: str, network: Network, folder: Path) -> np.ndarray:
    if isinstance(nodes, str | os.PathLike):
        return read_nodes(path_in(folder, nodes), network, once=True)
    what = f"the set for {name!r}"
    return _numbers(network, _in_order(nodes, what), what)


def _as_labels(network: Network, nodes: Any, what: str) -> list[Any]:
    """What a function returned. In an array, whole numbers are often node numbers."""
    labels = _in_order(nodes, what)
    if not (isinstance(nodes, np.ndarray) and nodes.dtype.kind in "iu"):
        return labels
    if not np.array_equal(network.labels, np.arange(network.n_nodes)):
        raise InputError(
            f"{what} gave an array, which could hold node numbers or labels, and on this network "
            "they differ. Give a list of labels, as in network.labels[numbers].tolist()"
        )
    return labels


def _in_order(nodes: Any, what: str) -> list[Any]:
    if isinstance(nodes, Set) and not isinstance(nodes, type({}.keys())):
        raise InputError(f"{what} gave a set, which has no order. Give a list, the best first")
    is_list = np.iterable(nodes) and not (isinstance(nodes, str) or hasattr(nodes, "items"))
    if not is_list or getattr(getattr(nodes, "dtype", None), "kind", "") in ("f", "b"):
        raise InputError(
            f"{what} must give a list of nodes, the first pick first, but gave {nodes!r:.60}. A "
            "function that gives scores must not require `k`"
        )
    return nodes.tolist() if isinstance(nodes, np.ndarray | pd.Index) else list(nodes)


def _numbers(network: Network, labels: list[Any], what: str) -> np.ndarray:
    try:
        numbers = network.numbers_of(labels)
    except TypeError:
        raise InputError(f"{what} must give a flat list of nodes, not {labels!r:.60}") from None
    if (numbers < 0).any():
        unknown = [label for label, number in zip(labels, numbers, strict=True) if number < 0]
        raise InputError(f"{what} names nodes that are not in the network: {listed(unknown)}")
    if (twice := np.bincount(numbers, minlength=network.n_nodes) > 1).any():
        raise InputError(f"{what} names nodes twice: {listed(network.labels[twice].tolist())}")
    return numbers


def _check_size(picks: np.ndarray, k: int, what: str) -> None:
    if len(picks) < k:
        raise InputError(f"{what} has {counted(len(picks), 'node')}, but {k:,} are needed")
