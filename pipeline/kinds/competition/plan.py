"""A plain competition: its checks and its cost."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from spreadlab.engine.executors import Executor
from spreadlab.engine.kind import Variant
from spreadlab.engine.ledger import Ledger
from spreadlab.inputs.choices import path_in
from spreadlab.inputs.networks import NetworkModel
from spreadlab.inputs.rankings import Ranking, choose_ranking
from spreadlab.io.files import read_nodes
from spreadlab.kinds.competition.jobs import jobs
from spreadlab.kinds.competition.schema import MATCHES
from spreadlab.kinds.ranking_jobs import Jobs
from spreadlab.kinds.ranking_study import RankingPlan, warm_seconds
from spreadlab.storage.schema import Table
from spreadlab.tasks.errors import InputError, listed, unknown_name
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.omissions import check_weights_can_go
from spreadlab.tasks.influence.competition.as_run import AS_RUN
from spreadlab.tasks.influence.competition.assign import check_size, picks_needed
from spreadlab.tasks.influence.competition.tolerance import LANES, play
from spreadlab.tasks.influence.rankings import TEN, TWINS
from spreadlab.tasks.streams import digest

_SAMPLE_SWEEPS = 100


class CompetitionPlan(RankingPlan):
    """Each pair of rankings plays with either priority. `samples` are the graphs of `seed`.

    Protocols treat the paper's ten specially, however the user has labelled them. So workers know
    each ranking by its entry in `names`.
    """

    def __init__(self, variant: Variant) -> None:
        super().__init__(variant)
        self.protocols = {label: each.protocol for label, each in self.chosen["protocol"].items()}
        self.seed, self.redraw = self.options["seed"], self.options["redraw"]
        self.names = {key: each.textbook or f"own {key}" for key, each in self.rankings.items()}
        for network, protocol in product(self.networks, self.protocols):
            self._check(network, protocol)
        self._note_surprises()
        entries = variant.request.entries["network"]
        other_graphs = {
            "redraw": self.redraw,
            "several sizes": any(each.listed for each in entries.values()),
            "a wrong map": self.at["d_J"] > 0,
        }
        for what in filter(other_graphs.get, other_graphs):
            self.refuse_given(what)
        target = self.options["target"]
        by_network = target if isinstance(target, Mapping) else dict.fromkeys(entries, target)
        for label in by_network.keys() - entries.keys():
            raise unknown_name("network for a target", label, entries)
        self.targets = {
            label: _target(by_network[label], label, network, variant.request.folder)
            for label, network in self.samples.items()
            if by_network.get(label) is not None
        }

    def _check(self, name: str, label: str) -> None:
        network, protocol = self.samples[name], self.protocols[label]
        try:
            check_size(network.n_nodes, protocol)
        except InputError as error:
            raise InputError(f"network {name!r}: {error}") from error
        for ranking in self.rankings.values():
            ranking.check_size(name, picks_needed(network.n_nodes, protocol))
        check_weights_can_go(network)
        if protocol.reading == "full":
            self.note_left_out(network)
        elif not network.is_plain:
            self.notes += [f"The protocol {label!r} ignores the direction and weights of {name!r}."]

    def _note_surprises(self) -> None:
        names, forms = set(self.names.values()), {each.rankings for each in self.protocols.values()}
        twins = [f"{one} and {other}" for one, other in TWINS.items() if {one, other} <= names]
        if twins and "textbook" in forms and any(each.is_plain for each in self.samples.values()):
            alike = ", and ".join(twins)
            self.notes += [f"On undirected graphs {alike}, rank alike: expect them to draw."]
        if "as_run" in forms and (changed := ", ".join(sorted(names & AS_RUN.keys()))):
            self.notes += [f"As the paper ran them, these differ from the textbook's: {changed}."]

    @cached_property
    def by_name(self) -> dict[str, Ranking]:
        """Chained ties need those of the ten that sit out."""
        ten = {name: choose_ranking(name, {}, Path()) for name in TEN}
        ten = {name: replace(each, label=f"{name}, for ties") for name, each in ten.items()}
        return ten | {self.names[label]: each for label, each in self.rankings.items()}

    def names_of(self, labels: Sequence[str]) -> np.ndarray:
        return np.array([self.names[label] for label in labels])

    @cached_property
    def samples(self) -> dict[str, Network]:
        return {label: source.draw(self.seed) for label, source in self.networks.items()}

    def wanted(self, table: Table) -> np.ndarray | bool:
        """The pairs that play. A picked set has no top beyond the nodes that it was asked for."""
        if "opponent" not in table.dims:
            return True
        plays = np.array([self.options["challenger"] in (None, label) for label in self.rankings])
        pairs = (plays[:, np.newaxis] | plays) & ~np.eye(len(plays), dtype=bool)
        if "top" not in table.dims:
            return pairs[:, :, np.newaxis, np.newaxis]
        picks = np.array([each.picks for each in self.rankings.values()])
        within = np.array(self.axes["top"]) <= min(each.p for each in self.protocols.values())
        known = within | ~(picks[:, np.newaxis] | picks)[:, :, np.newaxis]
        return (pairs[:, :, np.newaxis] & known)[..., np.newaxis]

    def graph(self, network: str, seed: int, protocol: str) -> Network:
        """As the protocol reads it."""
        graph = self.samples[network] if seed == self.seed else self.networks[network].draw(seed)
        if graph.is_plain or self.protocols[protocol].reading == "full":
            return graph
        return graph.read_as(directed=False, weights="ignore")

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

    def jobs(self, ledger: Ledger, executor: Executor) -> Jobs:
        return jobs(self, ledger, executor)

    def seconds(self) -> float:
        """Scaled up from a few sweeps, and from each ranking."""
        a_round, repeats = int(np.sum(self.wanted(MATCHES))), self.axes["repeat"]
        sides = [(np.array([0]), np.array([1]))] * min(a_round, LANES)
        seconds = 0.0
        for label, network in self.samples.items():
            for protocol in self.protocols.values():
                short = replace(protocol, sweeps=_SAMPLE_SWEEPS)
                sample = warm_seconds(play, network, sides, short, np.random.default_rng(0))
                scale = protocol.sweeps / _SAMPLE_SWEEPS * a_round / len(sides)
                seconds += sample * scale * len(repeats)
            seeds = {self.graph_seed(label, repeat) for repeat in repeats}
            graphs = len(repeats if self.at["d_J"] else seeds)
            ks = [picks_needed(network.n_nodes, each) for each in self.protocols.values()]
            for ranking in self.rankings.values():
                calls = len(repeats) if ranking.draws else graphs
                seconds += calls * self.ranking_seconds(ranking, label, ks)
        return seconds


def _target(nodes: Any, name: str, network: Network, folder: Path) -> np.ndarray:
    """Node numbers, from a list of labels or a file of them."""
    if isinstance(nodes, str | os.PathLike):
        numbers = read_nodes(path_in(folder, nodes), network)
    else:
        nodes = list(nodes) if np.iterable(nodes) else [nodes]
        numbers = network.numbers_of(nodes)
        if unknown := [nodes[place] for place in np.flatnonzero(numbers < 0)]:
            raise InputError(f"target: {listed(unknown)} not in the network {name!r}")
    if not len(numbers):
        raise InputError(f"the target on {name!r} is empty")
    return np.unique(numbers).astype("<i8")
