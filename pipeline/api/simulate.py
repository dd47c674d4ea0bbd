"""`simulate`."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from spreadlab.api.cell import one_cell
from spreadlab.engine.calls import Watch
from spreadlab.kinds.localization import stages
from spreadlab.tasks.errors import InputError, Unreachable, listed
from spreadlab.tasks.graph.labels import node_index
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.localization.observations import Delay
from spreadlab.tasks.localization.quickest_paths import NOBODY, infectors


@dataclass(frozen=True)
class Simulation:
    """One cell, up to the point where a method takes over. Nodes are given by number.

    Attributes:
        network: the graph that the spread ran on.
        modified: the graph that methods see.
        source: where the spread began.
        arrival: when each node was reached, counting from the start.
        observers, times, unreached, as_of, beta, delay, snapshot: what methods see. The earliest
            time is 0.
        infector: who infected each node, or −1. None for a spread of your own.
    """

    network: Network
    modified: Network
    source: int
    arrival: np.ndarray
    observers: np.ndarray
    times: np.ndarray
    unreached: np.ndarray
    as_of: float
    beta: float | None
    delay: Delay | None
    snapshot: bool
    infector: np.ndarray | None

    @property
    def source_label(self) -> Any:
        return self.network.labels[[self.source]].tolist()[0]

    @property
    def observations(self) -> pd.Series:
        """By label, as `locate` takes them: times, with NaN for not reached, or else a snapshot."""
        index = node_index(self.network, np.concatenate([self.observers, self.unreached]))
        times = np.concatenate([self.times, np.full(len(self.unreached), np.nan)])
        if self.snapshot:
            return pd.Series(times == 0, index, name="infected")
        series = pd.Series(times, index, name="time")
        series.attrs["as_of"] = self.as_of
        return series

    @property
    def infections(self) -> pd.DataFrame:
        """By label and in order of `time`, each node that was reached, and its `infector`."""
        if self.infector is None:
            raise InputError("a spread of your own gives times alone, and not who infected whom")
        nodes = np.argsort(self.arrival, kind="stable")[: np.isfinite(self.arrival).sum()]
        index, labels = node_index(self.network, nodes), self.network.labels.tolist()
        by = [None if each == NOBODY else labels[each] for each in self.infector[nodes]]
        return pd.DataFrame({"time": self.arrival[nodes], "infector": pd.Series(by, index, object)})


def simulate(
    network: Any,
    *,
    beta: Any = 0.95,
    r: Any = 0.3,
    modification: Any = "hide",
    d_J: Any = 0,
    seed: int = 0,
    source: Any = None,
    methods: Any = None,
    spread: Any = "si",
    placement: Any = "random",
    observers: Any = None,
    stop_time: Any = None,
    stop_share: Any = 1,
    snapshot: Any = False,
    clock_noise: Any = 0,
    told_beta: Any = None,
    told_delay_mean: Any = None,
    told_delay_spread: Any = None,
    directed: bool | None = None,
    weights: str | None = None,
) -> Simulation:
    """The graphs, spread and observations of one cell of a sweep, to debug a method on.

    The settings are those of `sweep`, with one value each.

    Args:
        network: a name, a path or a graph.
        beta: the infection rate, in (0, 1].
        r: the share of the nodes that observe, in (0, 1].
        modification: how the map is made wrong, such as "hide".
        d_J: how wrong it is made, as a Jaccard distance in [0, 1).
        seed: the trial's number.
        source: the label of the node to start from, in place of the seed's own.
        methods: unused, so that a cell's settings can be passed as they are.
        spread: "si", "sir", "delays" or a function.
        placement: how observers are chosen.
        observers: how many there are, in place of `r`.
        stop_time: how long after its start the spread is looked at.
        stop_share: or the share of the nodes at which it is.
        snapshot: whether methods see who is infected, in place of observers' times.
        clock_noise: the standard deviation of the error in each observer's time.
        told_beta: the β that methods are told, if not the true one.
        told_delay_mean: the mean delay of a link that they are told, likewise.
        told_delay_spread: its standard deviation, likewise.
        directed: whether links have direction. By default, if the network declares it.
        weights: "strength" or "length" to use the links' weights.

    Returns:
        The trial, up to the point where a method takes over.

    Raises:
        InputError: if a setting is wrong or has several values, or the source is no node.
        Unreachable: if the modification cannot reach `d_J` on this seed's graph.

    Example:
        >>> trial = simulate("er", modification="hide", d_J=0.3, seed=7, source=12)
        >>> len(trial.observers), trial.modified.n_edges < trial.network.n_edges
        (300, True)
        >>> trial.infections.infector.iloc[1]
        12
    """
    # No method runs here, and this one can take whatever is observed.
    settings: dict[str, Any] = locals() | {"methods": "robust"}
    del settings["source"]
    setup, block = one_cell(**settings)
    trials, at = stages.build(setup, block, Watch()), {**setup.at, **block.first_of(block.wanted)}
    if source is not None:
        ((key, built),) = trials.made["build"].items()
        chosen = replace(built.product, source=_number(built.product.network, source))
        trials.made["build"][key] = built._replace(product=chosen)
    trials = stages.perturb(stages.propagate(trials))
    if not trials.made["perturb"]:
        raise Unreachable(
            f"{at['modification']} cannot reach d_J = {at['d_J']} on this seed's graph"
        )
    world, times = trials.product("build", at), trials.product("propagate", at)
    infector = None
    if link_delays := trials.chosen("spread", at).link_delays:
        rng = stages.spread_stream(trials, at)
        infector = infectors(world.network, times, link_delays(world.network, at["beta"], rng), rng)
    return Simulation(
        network=world.network,
        modified=trials.product("perturb", at).network,
        source=world.source,
        arrival=times,
        infector=infector,
        **vars(trials.product("observe", at)),
    )


def _number(network: Network, label: Any) -> int:
    labels = network.labels.tolist()
    if label not in labels:
        raise InputError(
            f"the source {label!r} is no node of the network's largest component, which has "
            + listed(labels)
        )
    return labels.index(label)
