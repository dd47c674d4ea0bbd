"""The settings of a localization study, each with its default and the step that it enters."""

from dataclasses import replace
from functools import partial
from typing import Any

from spreadlab.engine.kind import Axis, Request
from spreadlab.engine.requests import requested_network
from spreadlab.inputs.networks import FixedNetwork, NetworkSource
from spreadlab.inputs.placements import choose_placement
from spreadlab.inputs.stage_functions import choose_locator, choose_modification, choose_spread
from spreadlab.inputs.values import amounts, counts, flags, fractions, trials
from spreadlab.io.notes import note
from spreadlab.tasks.errors import InputError
from spreadlab.tasks.localization.build import connected
from spreadlab.tasks.localization.observe import with_clock_noise

PAPER_METHODS = ("lptva", "gmla", "pearson")
DENSITY = 0.3

# What each step's product is made from. The stage `propagate` spreads, and then observes.
INPUTS = {
    "build": ("build",),
    "propagate": ("build", "propagate"),
    "observe": ("build", "propagate", "observe"),
    "perturb": ("build", "perturb"),
    "localize": ("build", "perturb", "propagate", "observe", "localize"),
}


def _network(argument: Any, request: Request) -> NetworkSource:
    """A spread can cover one component only, so a fixed network is cropped once and for all."""
    source = requested_network(argument, request)
    if not isinstance(source, FixedNetwork):
        return source
    whole, part = source.network, connected(source.network)
    if part.n_nodes < 2:
        raise InputError(f"network {source.label!r} has no links, so nothing can spread on it")
    if part.n_nodes < whole.n_nodes:
        note(
            f"{source.label} is not connected: using its largest component, "
            f"{part.n_nodes:,} of {whole.n_nodes:,} nodes."
        )
    return replace(source, network=part)


def _from_folder(choose: Any) -> Any:
    return lambda argument, request: choose(argument, request.folder)


_RATE, _DISTANCE = partial(fractions, interval="(0, 1]"), partial(fractions, interval="[0, 1)")
_DEVIATION = partial(amounts, may_be_zero=True)

AXES = (
    Axis("seed", 100, "seeds", read=trials, stage="build"),
    Axis("placement", "random", choose=_from_folder(choose_placement), stage="build"),
    Axis("spread", "si", choose=_from_folder(choose_spread), stage="propagate"),
    Axis("beta", 0.95, read=_RATE, stage="propagate"),
    Axis("stop_time", read=amounts, stage="propagate"),
    Axis("stop_share", 1, read=_RATE, stage="propagate"),
    Axis("r", DENSITY, read=_RATE, stage="observe"),
    Axis("observers", read=counts, stage="observe"),
    Axis("snapshot", False, read=flags, stage="observe"),
    Axis("clock_noise", 0, read=_DEVIATION, stage="observe", apply=with_clock_noise),
    Axis("told_beta", read=_RATE, stage="observe"),
    Axis("told_delay_mean", read=amounts, stage="observe"),
    Axis("told_delay_spread", read=_DEVIATION, stage="observe"),
    Axis("modification", "hide", choose=_from_folder(choose_modification), stage="perturb"),
    Axis("d_J", 0, read=_DISTANCE, stage="perturb"),
    Axis(
        "locator", PAPER_METHODS, "methods", choose=_from_folder(choose_locator), stage="localize"
    ),
    # Last, so that a slip is reported before anything is read or downloaded.
    Axis("network", keyword="networks", choose=_network, stage="build"),
)
