"""A plain contest: its checks, its jobs and its cost."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from spreadlab.engine.executors import Executor
from spreadlab.engine.job import Job
from spreadlab.engine.kind import Plan, Variant
from spreadlab.engine.ledger import Ledger
from spreadlab.inputs.choices import path_in
from spreadlab.inputs.networks import NetworkModel
from spreadlab.inputs.rankings import GivenScores
from spreadlab.io.files import read_nodes
from spreadlab.kinds.competition.jobs import jobs
from spreadlab.kinds.competition.tables import MATCHES
from spreadlab.storage.schema import Table
from spreadlab.tasks.errors import InputError, listed, unknown_name
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.competition.assign import check_size
from spreadlab.tasks.influence.competition.tolerance import LANES, play
from spreadlab.tasks.influence.rankings import SPLIT, TWINS
from spreadlab.tasks.streams import digest

_SAMPLE_SWEEPS = 100


class Contest(Plan):
    """Each pair of rankings plays with either priority. `samples` are the graphs of `seed`."""

    def __init__(self, variant: Variant) -> None:
        super().__init__(variant)
        self.networks, self.rankings = self.chosen["network"], self.chosen["ranking"]
        self.protocols = {label: each.protocol for label, each in self.chosen["protocol"].items()}
        self.seed, self.redraw = self.options["seed"], self.options["redraw"]
        for label, network in self.samples.items():
            for each in self.protocols.values():
                try:
                    check_size(network.n_nodes, each)
                except InputError as error:
                    raise InputError(f"network {label!r}: {error}") from error
        request = variant.request
        several = self.redraw or any(each.listed for each in request.entries["network"].values())
        if several and any(isinstance(each, GivenScores) for each in self.rankings.values()):
            raise InputError(
                "given scores belong to one graph: with redraw or several sizes, rank by a function"
            )
        target = self.options["target"]
        if isinstance(target, Mapping):
            elsewhere = request.entries["network"].keys() - self.samples.keys()
            target = {label: nodes for label, nodes in target.items() if label not in elsewhere}
        self.targets = _targets(target, self.samples, request.folder)

    @cached_property
    def samples(self) -> dict[str, Network]:
        return {label: source.draw(self.seed) for label, source in self.networks.items()}

    def wanted(self, table: Table) -> np.ndarray | bool:
        """The pairs that play."""
        if "opponent" not in table.dims:
            return True
        plays = np.array([self.options["challenger"] in (None, label) for label in self.rankings])
        pairs = (plays[:, np.newaxis] | plays) & ~np.eye(len(plays), dtype=bool)
        return pairs[:, :, np.newaxis, np.newaxis]

    def graph_seed(self, network: str, trial: int) -> int:
        """Which of a network's graphs a repeat or an SIR run is on."""
        redrawn = self.redraw and isinstance(self.networks[network], NetworkModel)
        return self.seed + trial if redrawn else self.seed

    def identity(self, axis: str, label: str) -> dict[str, Any]:
        identity = dict(super().identity(axis, label))
        if axis == "network":
            identity["seed"] = self.seed
            if isinstance(self.networks[label], NetworkModel):
                identity["redraw"] = self.redraw
            if label in self.targets:
                identity["target"] = digest(self.targets[label].tobytes())
        return identity

    def jobs(self, ledger: Ledger, executor: Executor) -> Iterator[Job | None]:
        return jobs(self, ledger, executor)

    def remarks(self, ledger: Ledger) -> Iterator[str]:
        names = {ranking.builtin for ranking in self.rankings.values()}
        twins = [f"{one} and {other}" for one, other in TWINS.items() if {one, other} <= names]
        if twins and any(each.rankings == "textbook" for each in self.protocols.values()):
            yield f"On undirected graphs {', and '.join(twins)}, rank alike: expect them to draw."

    def seconds(self) -> float:
        """Scaled up from a few sweeps and a part of each costly ranking."""
        a_round, repeats = int(np.sum(self.wanted(MATCHES))), self.axes["repeat"]
        sides = [(np.array([0]), np.array([1]))] * min(a_round, LANES)
        costly = [SPLIT[each.builtin] for each in self.rankings.values() if each.builtin in SPLIT]
        seconds = 0.0
        for label, network in self.samples.items():
            for protocol in self.protocols.values():
                short = replace(protocol, sweeps=_SAMPLE_SWEEPS)
                sample = _warm_seconds(play, network, sides, short, np.random.default_rng(0))
                scale = protocol.sweeps / _SAMPLE_SWEEPS * a_round / len(sides)
                seconds += sample * scale * len(repeats)
            graphs = len({self.graph_seed(label, repeat) for repeat in repeats})
            for ranking in costly:
                parts = ranking.parts(network)
                seconds += _warm_seconds(ranking.compute, network, parts[0]) * len(parts) * graphs
        return seconds


def _warm_seconds(function: Callable[..., object], *arguments: object) -> float:
    function(*arguments)
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started


def _targets(target: Any, networks: dict[str, Network], folder: Path) -> dict[str, np.ndarray]:
    """Node numbers, from a list of labels or a file of them, or a dict of those by network."""
    if target is None:
        return {}
    targets = {}
    by_network = target if isinstance(target, Mapping) else dict.fromkeys(networks, target)
    for label, nodes in by_network.items():
        if label not in networks:
            raise unknown_name("network for a target", label, networks)
        if isinstance(nodes, str | os.PathLike):
            numbers = read_nodes(path_in(folder, nodes), networks[label])
        else:
            nodes = list(nodes) if np.iterable(nodes) else [nodes]
            numbers = networks[label].numbers_of(nodes)
            if (numbers < 0).any():
                unknown = [node for node, n in zip(nodes, numbers, strict=True) if n < 0]
                raise InputError(f"target: {listed(unknown)} not in the network {label!r}")
        if not len(numbers):
            raise InputError(f"the target on {label!r} is empty")
        targets[label] = np.unique(numbers).astype("<i8")
    return targets
