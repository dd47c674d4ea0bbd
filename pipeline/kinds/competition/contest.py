"""A plain contest: its checks, its jobs and its cost."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from spreadlab.engine.executors import Executor
from spreadlab.engine.job import Job
from spreadlab.engine.kind import Plan, Variant
from spreadlab.engine.ledger import Ledger
from spreadlab.inputs.choices import path_in
from spreadlab.inputs.networks import NetworkModel
from spreadlab.inputs.rankings import Ranking, choose_ranking
from spreadlab.io.files import read_nodes
from spreadlab.kinds.competition.schedule import jobs
from spreadlab.kinds.competition.tables import MATCHES
from spreadlab.kinds.costs import ranking_seconds, warm_seconds
from spreadlab.storage.schema import Table
from spreadlab.tasks.errors import InputError, listed, unknown_name
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.omissions import check_weights_can_go, forms_lacking
from spreadlab.tasks.influence.competition.assign import check_size, picks_needed
from spreadlab.tasks.influence.competition.tolerance import LANES, play
from spreadlab.tasks.influence.rankings import LEFT_OUT, TEN, TWINS
from spreadlab.tasks.streams import digest

_SAMPLE_SWEEPS = 100


class Contest(Plan):
    """Each pair of rankings plays with either priority. `samples` are the graphs of `seed`.

    Protocols treat the paper's ten specially, however the user has labelled them. So workers know
    each ranking by its entry in `names`.
    """

    def __init__(self, variant: Variant) -> None:
        super().__init__(variant)
        self.networks, self.rankings = self.chosen["network"], self.chosen["ranking"]
        self.protocols = {label: each.protocol for label, each in self.chosen["protocol"].items()}
        self.seed, self.redraw = self.options["seed"], self.options["redraw"]
        self.names = {label: _name(label, each) for label, each in self.rankings.items()}
        request = variant.request
        self._check_sizes()
        self._remarks = list(dict.fromkeys(self._left_out()))
        self._check_given(any(each.listed for each in request.entries["network"].values()))
        target = self.options["target"]
        if isinstance(target, Mapping):
            elsewhere = request.entries["network"].keys() - self.samples.keys()
            target = {label: nodes for label, nodes in target.items() if label not in elsewhere}
        self.targets = _targets(target, self.samples, request.folder)

    def _check_sizes(self) -> None:
        for (label, network), protocol in product(self.samples.items(), self.protocols.values()):
            try:
                check_size(network.n_nodes, protocol)
            except InputError as error:
                raise InputError(f"network {label!r}: {error}") from error
            for ranking in self.rankings.values():
                ranking.check_size(label, picks_needed(network.n_nodes, protocol))

    def _left_out(self) -> Iterator[str]:
        """What goes without direction or weights. Raises if nothing is then left to go by."""
        for (name, network), label in product(self.samples.items(), self.protocols):
            check_weights_can_go(network)
            if self.protocols[label].reading == "full":
                built_in = [each.builtin for each in self.rankings.values() if each.builtin]
                lines = (forms_lacking(each, LEFT_OUT.get(each, ()), network) for each in built_in)
                yield from filter(None, lines)
            elif not network.is_plain:
                yield f"The protocol {label!r} ignores the direction and weights of {name!r}."

    def _check_given(self, has_several_sizes: bool) -> None:
        other_graphs = {
            "redraw": self.redraw,
            "several sizes": has_several_sizes,
            "a wrong map": self.at["d_J"] > 0,
        }
        for (label, ranking), (what, asked) in product(self.rankings.items(), other_graphs.items()):
            if ranking.given and asked:
                raise InputError(
                    f"the ranking {label!r} is given for one graph: with {what}, rank by a function"
                )

    @cached_property
    def entrants(self) -> dict[str, Ranking]:
        """The rankings by name. Chained ties need those of the ten that sit out."""
        ten = {
            name: replace(choose_ranking(name, {}, Path()), label=f"{name}, for ties")
            for name in TEN
        }
        entered = (replace(each, label=label) for label, each in self.rankings.items())
        return ten | {self.names[each.label]: each for each in entered}

    def found_to_draw(self, name: str) -> None:
        ranking = self.entrants[name] = replace(self.entrants[name], draws=True)
        self._remarks.append(
            f"The ranking {ranking.label!r} differs from call to call, so it was made for each "
            "repeat. To get the same results again, name the argument `rng` and draw from that."
        )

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

    def jobs(self, ledger: Ledger, executor: Executor) -> Iterator[Job | None]:
        return jobs(self, ledger, executor)

    def remarks(self, ledger: Ledger) -> Iterator[str]:
        yield from self._remarks
        names = set(self.names.values())
        twins = [f"{one} and {other}" for one, other in TWINS.items() if {one, other} <= names]
        textbook = any(each.rankings == "textbook" for each in self.protocols.values())
        if twins and textbook and any(network.is_plain for network in self.samples.values()):
            yield f"On undirected graphs {', and '.join(twins)}, rank alike: expect them to draw."

    def seconds(self) -> float:
        """Scaled up from a few sweeps and a part of each costly ranking."""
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
            seconds += graphs * ranking_seconds(self.rankings.values(), network)
        return seconds


def _name(label: str, ranking: Ranking) -> str:
    as_in_the_paper = ranking.identity == {"name": ranking.builtin} | ranking.defaults
    return ranking.identity["name"] if as_in_the_paper else f"own {label}"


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
