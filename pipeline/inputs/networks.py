"""From a user's network argument to a graph, or to a model that draws one for each seed."""

import inspect
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from spreadlab.inputs.choices import Choice, checked, choose, path_in, required
from spreadlab.inputs.user_functions.calling import call
from spreadlab.inputs.user_functions.identity import spelled_out
from spreadlab.inputs.user_functions.loading import names_a_function
from spreadlab.io.datasets import DATASETS, load
from spreadlab.io.files import read_network
from spreadlab.tasks.errors import InputError, unknown_name
from spreadlab.tasks.graph.convert import to_network
from spreadlab.tasks.graph.generators import MODELS
from spreadlab.tasks.graph.network import Arcs, Network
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


@dataclass(frozen=True)
class NetworkModel:
    """A new graph for each seed."""

    model: Choice

    @property
    def label(self) -> str:
        return self.model.label

    @property
    def catalogue_name(self) -> str | None:
        return self.model.builtin

    @property
    def identity(self) -> dict[str, Any]:
        if self.model.builtin:
            return self.model.identity
        # A generator often closes over a graph or reads a file, which its source does not show.
        return self.model.identity | {"fingerprint": _content_digest(self.draw(0))}

    def draw(self, seed: int) -> Network:
        function = self.model.function
        if self.model.builtin:
            return function(stream("graph", self._parameters, seed))
        if set(required(inspect.signature(function))) - {"seed", "rng"}:
            return to_network(function(seed))
        return to_network(call(function, seed=seed, rng=stream("own graph", seed)))

    def stream_key(self, network: Network) -> str:
        """What the other draws on one of its graphs are keyed on."""
        return self._parameters if self.model.builtin else network.fingerprint

    @property
    def _parameters(self) -> str:
        return json.dumps(self.model.identity, sort_keys=True)


NetworkSource = FixedNetwork | NetworkModel


def as_network(argument: Any, *, seed: int = 0, **reading: Any) -> Network:
    """One graph, from any form of network argument. `reading` goes to `read_network`."""
    reading = {option: value for option, value in reading.items() if value is not None}
    if reading and isinstance(argument, str | os.PathLike) and argument not in [*MODELS, *DATASETS]:
        argument = {"path": argument, **reading}
    return network_source(argument).draw(seed)


def network_source(argument: Any, folder: Path = Path()) -> NetworkSource:
    """Resolve a catalogue name, path, graph, callable, or a dict with settings for one of them."""
    if isinstance(argument, Mapping) and not hasattr(argument, "tocoo"):
        if "path" in argument:
            reading = {key: value for key, value in argument.items() if key != "path"}
            options = dict.fromkeys(set(inspect.signature(read_network).parameters) - {"path"}, Any)
            return _from_file(
                path_in(folder, argument["path"]), checked("a file", reading, options)
            )
        if argument.get("name") in list(DATASETS):
            settings = {key: value for key, value in argument.items() if key != "name"}
            checked(f"network {argument['name']!r}", settings, {})
            return network_source(argument["name"])
        return NetworkModel(choose("network model", argument, MODELS, folder))
    if isinstance(argument, str):
        if argument in DATASETS:
            return FixedNetwork(argument, load(argument), argument)
        if argument in MODELS or names_a_function(argument):
            return NetworkModel(choose("network model", argument, MODELS, folder))
        if argument.replace("-", "_").isidentifier() and not path_in(folder, argument).exists():
            error = unknown_name("network", argument, [*MODELS, *DATASETS])
            raise InputError(f"{error}, or give the path of a file")
    if isinstance(argument, str | os.PathLike):
        return _from_file(path_in(folder, argument), {})
    if callable(argument):
        return NetworkModel(choose("network model", argument, MODELS, folder))
    return FixedNetwork("network", to_network(argument))


def _from_file(path: Path, reading: dict[str, Any]) -> FixedNetwork:
    name = Path(path.name.removesuffix(".gz"))
    # KONECT's files are called out.NAME.
    label = name.suffix[1:] if name.stem == "out" and len(name.suffix) > 4 else name.stem
    return FixedNetwork(label, read_network(path, **reading))


def _content_digest(network: Network) -> str:
    """Covers labels, direction and attributes, which a ranking can see, but not their order."""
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
