"""A localization study, checked and resolved."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar, Self

from spreadlab.inputs.choices import Choice, choose, labelled
from spreadlab.inputs.networks import FixedNetwork, NetworkSource, network_source
from spreadlab.inputs.placements import choose_placement
from spreadlab.inputs.values import fractions, trials
from spreadlab.io.notes import note
from spreadlab.storage.schema import LOCALIZATION, Axes, Schema
from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.localization.build import connected
from spreadlab.tasks.localization.localize import LOCATORS
from spreadlab.tasks.localization.perturb import MODIFICATIONS
from spreadlab.tasks.localization.propagate import SPREADS

PAPER_METHODS = ("lptva", "gmla", "pearson")


@dataclass(frozen=True)
class Grid:
    """Every combination of the axes is a cell. `samples` are the networks' first graphs."""

    schema: ClassVar[Schema] = LOCALIZATION

    networks: dict[str, NetworkSource]
    samples: dict[str, Network]
    beta: list[float]
    r: list[float]
    modifications: dict[str, Choice]
    d_J: list[float]
    seeds: list[int]
    methods: dict[str, Choice]
    spread: Choice
    placement: Choice

    @classmethod
    def of(
        cls,
        folder: Path = Path(),
        /,
        *,
        networks: Any,
        beta: Any = 0.95,
        r: Any = 0.3,
        modification: Any = "hide",
        d_J: Any = 0,
        seeds: Any = 100,
        methods: Any = PAPER_METHODS,
        spread: Any = "si",
        placement: Any = "random",
    ) -> Self:
        """From the arguments of `sweep`. Paths are relative to `folder`."""
        a_modification = partial(choose, "modification", table=MODIFICATIONS, folder=folder)
        a_method = partial(choose, "method", table=LOCATORS, folder=folder)
        # Networks come last, so that a slip is reported before anything is read or downloaded.
        settings: dict[str, Any] = {
            "beta": fractions("beta", beta, "(0, 1]"),
            "r": fractions("r", r, "(0, 1]"),
            "d_J": fractions("d_J", d_J, "[0, 1)"),
            "seeds": trials("seeds", seeds),
            "modifications": labelled("modification", modification, a_modification),
            "methods": labelled("methods", methods, a_method),
            "spread": choose("spread", spread, SPREADS, folder),
            "placement": choose_placement(placement, folder),
        }
        sources = labelled("networks", networks, partial(network_source, folder=folder))
        samples = {label: _searched(label, source.draw(0)) for label, source in sources.items()}
        for label, source in sources.items():
            if isinstance(source, FixedNetwork):
                sources[label] = replace(source, network=samples[label])
        return cls(sources, samples, **settings)

    @property
    def axes(self) -> Axes:
        return {
            "network": list(self.networks),
            "beta": self.beta,
            "r": self.r,
            "modification": list(self.modifications),
            "d_J": self.d_J,
            "seed": self.seeds,
            "locator": list(self.methods),
        }

    @property
    def n_cells(self) -> int:
        return math.prod(map(len, self.axes.values())) // len(self.methods)

    @cached_property
    def identities(self) -> dict[str, dict[str, Any]]:
        parts: dict[str, dict[str, Any]] = {
            "network": self.networks,
            "modification": self.modifications,
            "locator": self.methods,
            "setting": {"spread": self.spread, "placement": self.placement},
        }
        return {
            kind: {label: part.identity for label, part in by_label.items()}
            for kind, by_label in parts.items()
        }


def _searched(label: str, network: Network) -> Network:
    """The part of a network that a spread can cover."""
    part = connected(network)
    if part.n_nodes < 2:
        raise InputError(f"network {label!r} has no links, so nothing can spread on it")
    if part.n_nodes < network.n_nodes:
        note(
            f"{label} is not connected: using its largest component, "
            f"{part.n_nodes:,} of {network.n_nodes:,} nodes."
        )
    return part
