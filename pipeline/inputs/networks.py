"""From a user's network argument to a graph, or to a model that draws one for each seed."""

import inspect
import json
import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from spreadlab.inputs.choices import Choice, checked, choose, path_in, required
from spreadlab.inputs.user_functions.calling import call
from spreadlab.inputs.user_functions.identity import spelled_out
from spreadlab.inputs.user_functions.loading import load_function, names_a_function
from spreadlab.io.datasets import DATASETS, load
from spreadlab.io.files import read_network
from spreadlab.io.notes import note
from spreadlab.tasks.errors import InputError, unknown_name
from spreadlab.tasks.graph.convert import to_network
from spreadlab.tasks.graph.generators import MODELS
from spreadlab.tasks.graph.network import Arcs, Asked, Network
from spreadlab.tasks.graph.omissions import check_weights_can_go, forms_lacking, left_out, size_of
from spreadlab.tasks.streams import digest, stream


@dataclass(frozen=True)
class FixedNetwork:
    """The same graph for every seed."""

    label: str
    network: Network
    catalogue_name: str | None = None

    def draw(self, seed: int) -> Network:
        return self.network

    def stream_key(self, network: Network) -> str:
        return network.fingerprint

    @property
    def identity(self) -> dict[str, Any]:
        return {"fingerprint": _content_digest(self.network)}

    @property
    def defaults(self) -> dict[str, Any]:
        return {}

    def data(self) -> str:
        return ""


@dataclass(frozen=True)
class NetworkModel:
    """A new graph for each seed, from a built-in model."""

    model: Choice
    asked: Asked = Asked()  # noqa: RUF009

    @property
    def label(self) -> str:
        return self.model.label

    @property
    def defaults(self) -> dict[str, Any]:
        return self.model.defaults

    def data(self) -> str:
        return self.model.data()

    @property
    def catalogue_name(self) -> str | None:
        return (
            None if self.asked.directed or self.asked.weighting else self.model.identity.get("name")
        )

    @cached_property
    def identity(self) -> dict[str, Any]:
        if self.catalogue_name:
            return self.model.identity
        # A generator often closes over a graph or reads a file, which its source does not show.
        sample = self.draw_aloud(0)
        check_weights_can_go(sample)
        return self.model.identity | {"fingerprint": _content_digest(sample)}

    def draw(self, seed: int) -> Network:
        try:
            return to_network(self._generate(seed)).read_as(*self.asked)
        except MemoryError:
            raise InputError(f"{self.label} does not fit in memory: ask for a smaller N") from None

    def draw_aloud(self, seed: int) -> Network:
        """`draw`, with a line on whatever the user might not expect to be left out."""
        return self.draw(seed)

    def stream_key(self, network: Network) -> str:
        """What the other draws on one of its graphs are keyed on."""
        return self._parameters

    def _generate(self, seed: int) -> Any:
        return self.model.function(stream("graph", self._parameters, seed))

    @property
    def _parameters(self) -> str:
        return json.dumps(self.model.identity, sort_keys=True)


class OwnNetworkModel(NetworkModel):
    """A new graph for each seed, from a user's generator."""

    def draw_aloud(self, seed: int) -> Network:
        network = self.draw(seed)
        _say_what_is_left_out(self.label, network)
        return network

    def stream_key(self, network: Network) -> str:
        return network.fingerprint

    def _generate(self, seed: int) -> Any:
        function = self.model.function
        if set(required(inspect.signature(function))) - {"seed", "rng"}:
            return function(seed)
        return call(function, seed=seed, rng=stream("own graph", seed))


NetworkSource = FixedNetwork | NetworkModel


def as_network(
    argument: Any,
    *,
    seed: int = 0,
    directed: bool | None = None,
    weights: str | None = None,
    **reading: Any,
) -> Network:
    """One graph, from any form of network argument. `reading` goes to `read_network`."""
    reading = {option: value for option, value in reading.items() if value is not None}
    quiet = reading.get("quiet", False)
    if reading and isinstance(argument, str | os.PathLike) and _names_a_file(argument, Path()):
        argument = {"path": argument, **reading}
    elif hasattr(argument, "columns"):
        argument = read_network(argument, directed=directed, weights=weights, **reading)
    source = _resolved(argument, Path(), Asked.of(directed, weights), quiet)
    if isinstance(source, NetworkModel) and not quiet:
        return source.draw_aloud(seed)
    return source.draw(seed)


def network_source(
    argument: Any, folder: Path = Path(), directed: bool | None = None, weights: str | None = None
) -> NetworkSource:
    """A study's network: a catalogue name, path, graph, callable, or a dict of one with settings.

    The dict's own `directed` and `weights` go before those given here.
    """
    source = _resolved(argument, folder, Asked.of(directed, weights))
    if isinstance(source, FixedNetwork):
        check_weights_can_go(source.network)
    return source


def say_what_is_lacking(method: str, left_out: Collection[str], network: Network) -> None:
    """Before a method runs that has no form for the "direction" or "weights" in `left_out`."""
    line = forms_lacking(method, left_out, network)
    check_weights_can_go(network)
    if line:
        note(line)


def _resolved(argument: Any, folder: Path, asked: Asked, quiet: bool = False) -> NetworkSource:
    if isinstance(argument, Mapping) and not hasattr(argument, "tocoo"):
        return _from_entry(dict(argument), folder, asked)
    if isinstance(argument, str) and argument in DATASETS:
        network = load(argument).read_as(*asked)
        return FixedNetwork(argument, network, argument if network.is_plain else None)
    if isinstance(argument, str | os.PathLike):
        if _names_a_file(argument, folder):
            return _from_file(path_in(folder, argument), {}, asked)
        return _model(argument, folder, asked)
    if hasattr(argument, "columns"):
        argument = read_network(argument, **asked._asdict())
    if callable(argument):
        return _model(argument, folder, asked)
    network = to_network(argument).read_as(*asked)
    # A `Network` has had its line from whatever read it.
    if not (isinstance(argument, Network) or quiet):
        _say_what_is_left_out("network", network)
    return FixedNetwork("network", network)


def _names_a_file(name: str | os.PathLike[str], folder: Path) -> bool:
    """Rather than a network of the catalogue or a generator. A word that is neither is refused."""
    if not isinstance(name, str):
        return True
    if name in MODELS or name in DATASETS or names_a_function(name):
        return False
    if name.replace("-", "_").isidentifier() and not path_in(folder, name).exists():
        error = unknown_name("network", name, [*MODELS, *DATASETS])
        raise InputError(f"{error}, or give the path of a file")
    return True


def _from_entry(entry: dict[str, Any], folder: Path, asked: Asked) -> NetworkSource:
    if entry.keys().isdisjoint(["name", "function", "path", "graph"]):
        raise InputError(
            "a network given as a dict needs a name, function, path or graph. "
            "If this dict holds observations, the network must come before it"
        )
    generators_own = _parameters_of(entry.get("function", entry.get("name")), folder)
    options = {key: entry.pop(key) for key in Asked._fields if key in entry.keys() - generators_own}
    asked = asked.updated(Asked.of(**options))
    if "path" in entry:
        path = path_in(folder, entry.pop("path"))
        known = dict.fromkeys(list(inspect.signature(read_network).parameters)[1:], Any)
        return _from_file(path, checked("a file", entry, known), asked)
    if "graph" in entry or entry.get("name") in list(DATASETS):
        network = entry.pop("graph" if "graph" in entry else "name")
        checked("this network", entry, dict.fromkeys(Asked._fields))
        return _resolved(network, folder, asked)
    return _model(entry, folder, asked)


def _model(argument: Any, folder: Path, asked: Asked) -> NetworkModel:
    model = choose("network model", argument, MODELS, folder)
    return (NetworkModel if "name" in model.identity else OwnNetworkModel)(model, asked)


def _parameters_of(generator: Any, folder: Path) -> Collection[str]:
    """A user's generator that names `directed`, as networkx's do, gets that setting itself."""
    if isinstance(generator, str) and names_a_function(generator):
        generator = load_function(generator, folder)
    return inspect.signature(generator).parameters if callable(generator) else ()


def _from_file(path: Path, reading: dict[str, Any], asked: Asked) -> FixedNetwork:
    name = Path(path.name.removesuffix(".gz"))
    # KONECT's files are called out.NAME.
    label = name.suffix[1:] if name.stem == "out" and len(name.suffix) > 4 else name.stem
    return FixedNetwork(label, read_network(path, **reading, **asked._asdict()))


def _say_what_is_left_out(label: str, network: Network) -> None:
    if losses := left_out(network):
        note(f"{label}: {size_of(network)}; ignored {', '.join(losses)}")


def _content_digest(network: Network) -> str:
    """Covers the reading, and the labels and attributes that a ranking can see, in any order."""
    named = f"{network.fingerprint}{network.labels.tolist()}".encode()
    return digest(named + _as_given(network))


def _as_given(network: Network) -> bytes:
    given = network.given
    if given is None:
        return b""
    if not isinstance(given, Arcs):
        arrange = list if given.is_directed() else sorted
        rows = [f"{node}{spelled_out(data)}" for node, data in given.nodes(data=True) if data]
        rows += [
            f"{arrange([str(u), str(v)])}{spelled_out(data) if data else ''}"
            for u, v, data in given.edges(data=True)
        ]
        return "".join(sorted(rows)).encode()
    ends = np.array([given.tails, given.heads], np.int64)
    tails, heads = ends if given.directed else np.sort(ends, axis=0)
    arcs = tails * network.n_nodes + heads
    if given.weights is None:
        return np.sort(arcs).tobytes()
    order = np.lexsort([given.weights, arcs])
    return arcs[order].tobytes() + given.weights[order].astype(float).tobytes()
