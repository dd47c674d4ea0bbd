"""A competition study, checked and resolved."""

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self, get_type_hints

import numpy as np

from spreadlab.inputs.choices import checked, labelled, path_in
from spreadlab.inputs.networks import NetworkModel, NetworkSource, network_source
from spreadlab.inputs.rankings import Entrant, GivenScores, entrant
from spreadlab.inputs.values import trials, whole_number
from spreadlab.io.files import read_nodes
from spreadlab.storage.schema import COMPETITION, Axes, Schema, Table
from spreadlab.tasks.errors import InputError, listed, unknown_name
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.competition.assign import check_size
from spreadlab.tasks.influence.competition.protocols import PROTOCOLS, Protocol
from spreadlab.tasks.influence.rankings import TEN
from spreadlab.tasks.streams import digest

_OPTION_TYPES = get_type_hints(Protocol, include_extras=True)
PROTOCOL_OPTIONS = list(_OPTION_TYPES)

# The sizes of the top sets in Figure 3.
TOPS = [0.01, 0.05, 0.1]


@dataclass(frozen=True)
class Contest:
    """Each pair of rankings plays with either priority. `samples` are the graphs of `seed`."""

    schema: ClassVar[Schema] = COMPETITION

    networks: dict[str, NetworkSource]
    samples: dict[str, Network]
    rankings: dict[str, Entrant]
    protocols: dict[str, Protocol]
    repeats: list[int]
    sir_runs: list[int]
    seed: int
    redraw: bool
    challenger: str | None
    targets: dict[str, np.ndarray]

    @classmethod
    def of(
        cls,
        folder: Path = Path(),
        /,
        *,
        networks: Any,
        rankings: Any = None,
        protocol: Any = "fair",
        repeats: Any = 10,
        sir_runs: Any = 10,
        seed: int = 0,
        redraw: bool = False,
        challenger: str | None = None,
        target: Any = None,
        **options: Any,
    ) -> Self:
        """From the arguments of `compete`. Paths are relative to `folder`."""
        named = labelled("protocol", protocol, partial(_protocol, options=options))
        protocols = {label: each.protocol for label, each in named.items()}
        counts = trials("repeats", repeats), trials("sir_runs", sir_runs, least=0)
        seed = whole_number("seed", seed)
        redraw = checked("competition", {"redraw": redraw}, {"redraw": bool})["redraw"]

        sources = labelled("networks", networks, partial(network_source, folder=folder))
        samples = {label: source.draw(seed) for label, source in sources.items()}
        for label, network in samples.items():
            for each in protocols.values():
                try:
                    check_size(network.n_nodes, each)
                except InputError as error:
                    raise InputError(f"network {label!r}: {error}") from error
        entrants = _entrants(rankings, challenger, samples, folder)
        if redraw and any(isinstance(each, GivenScores) for each in entrants.values()):
            raise InputError("given scores belong to one graph: with redraw, rank by a function")
        targets = _targets(target, samples, folder)
        return cls(
            sources, samples, entrants, protocols, *counts, seed, redraw, challenger, targets
        )

    @property
    def axes(self) -> Axes:
        return {
            "protocol": list(self.protocols),
            "network": list(self.networks),
            "ranking": list(self.rankings),
            "opponent": list(self.rankings),
            "priority": ["first", "second"],
            "repeat": self.repeats,
            "top": TOPS,
            "sir_run": self.sir_runs,
        }

    def wanted(self, table: Table) -> np.ndarray | bool:
        """The pairs that play, as a mask that broadcasts against the table."""
        if "opponent" not in table.dims:
            return True
        plays = np.array([self.challenger in (None, label) for label in self.rankings])
        pairs = (plays[:, np.newaxis] | plays) & ~np.eye(len(plays), dtype=bool)
        return pairs[:, :, np.newaxis, np.newaxis]

    def graph_seed(self, network: str, trial: int) -> int:
        """Which of a network's graphs a repeat or an SIR run is on."""
        redrawn = self.redraw and isinstance(self.networks[network], NetworkModel)
        return self.seed + trial if redrawn else self.seed

    @cached_property
    def identities(self) -> dict[str, dict[str, Any]]:
        networks = {}
        for label, source in self.networks.items():
            networks[label] = source.identity | {"seed": self.seed}
            if isinstance(source, NetworkModel):
                networks[label]["redraw"] = self.redraw
            if label in self.targets:
                networks[label]["target"] = digest(self.targets[label].tobytes())
        return {
            "protocol": {label: asdict(protocol) for label, protocol in self.protocols.items()},
            "network": networks,
            "ranking": {label: ranking.identity for label, ranking in self.rankings.items()},
        }


class _Named(NamedTuple):
    label: str
    protocol: Protocol


def _protocol(argument: Any, options: Mapping[str, Any]) -> _Named:
    own = dict(argument) if isinstance(argument, Mapping) else {"name": argument}
    name = own.pop("name", "fair")
    if not isinstance(name, str) or name not in PROTOCOLS:
        raise unknown_name("protocol", name, PROTOCOLS)
    changes = checked(f"protocol {name!r}", {**options, **own}, _OPTION_TYPES)
    return _Named(name, replace(PROTOCOLS[name], **changes))


def _entrants(
    rankings: Any, challenger: str | None, networks: dict[str, Network], folder: Path
) -> dict[str, Entrant]:
    resolve = partial(entrant, networks=networks, folder=folder)
    entrants = labelled("rankings", TEN if rankings is None else rankings, resolve)
    if challenger is not None and list(entrants) == [challenger]:
        entrants = labelled("rankings", TEN, resolve) | entrants
    if challenger is not None and challenger not in list(entrants):
        raise unknown_name("challenger", challenger, entrants)
    if len(entrants) < 2:
        raise InputError(
            f"a contest needs two rankings; challenger={next(iter(entrants))!r} pits this one "
            "against the paper's ten"
        )
    return entrants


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
