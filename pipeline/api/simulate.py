"""`simulate`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from spreadlab.api.cell import one_cell
from spreadlab.engine.calls import Watch
from spreadlab.kinds.localization import stages
from spreadlab.tasks.errors import Unreachable
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.localization.observations import Delay


@dataclass(frozen=True)
class Simulation:
    """One cell, up to the point where a method takes over. Nodes are given by number.

    Attributes:
        network: the graph that the spread ran on.
        modified: the graph that methods see.
        source: where the spread began.
        arrival: when each node was reached, counting from the start.
        observers, times, unreached, as_of, beta, delay: what methods see; the earliest time is 0.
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

    @property
    def source_label(self) -> Any:
        return self.network.labels[[self.source]].tolist()[0]

    @property
    def observations(self) -> pd.Series:
        """The observers' times by label, as `locate` takes them. NaN is not reached."""
        nodes = self.network.labels[np.concatenate([self.observers, self.unreached])]
        times = np.concatenate([self.times, np.full(len(self.unreached), np.nan)])
        series = pd.Series(times, pd.Index(nodes, name="node", tupleize_cols=False), name="time")
        series.attrs["as_of"] = self.as_of
        return series


def simulate(network: Any, **settings: Any) -> Simulation:
    """The graphs, source and observations of the cell that `cell` names, to debug a method on.

    >>> trial = simulate("er", beta=0.95, r=0.3, modification="hide", d_J=0.3, seed=7)
    >>> len(trial.observers), trial.modified.n_edges < trial.network.n_edges
    (300, True)
    """
    # No method runs here, so none may ask for what the spread does not say.
    settings["methods"] = "pearson"
    setup, block = one_cell(network, **settings)
    trials = stages.perturb(stages.propagate(stages.build(setup, block, Watch())))
    at = block.first_of(block.wanted)
    if not trials.made["perturb"]:
        raise Unreachable(
            f"{at['modification']} cannot reach d_J = {at['d_J']} on this seed's graph"
        )
    world, seen = trials.product("build", at), trials.product("observe", at)
    return Simulation(
        world.network,
        trials.product("perturb", at).network,
        world.source,
        trials.product("propagate", at),
        seen.observers,
        seen.times,
        seen.unreached,
        seen.as_of,
        seen.beta,
        seen.delay,
    )
