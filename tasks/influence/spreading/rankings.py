"""Each node's influence under each model, as a ranking."""

from collections.abc import Callable
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.spreading import models
from spreadlab.tasks.influence.spreading.influence import influences
from spreadlab.tasks.influence.spreading.models import Duration, Infection

MOST_RUNS = 10_000_000
Runs = Annotated[int, Ge(1), Le(MOST_RUNS)]


def sir(
    network: Network,
    rng: np.random.Generator,
    *,
    infection: Infection | None = None,
    duration: Duration = 1,
    runs: Runs = 1000,
) -> np.ndarray:
    return influences(models.sir(network, infection=infection, duration=duration), runs, rng)


def weighted_cascade(
    network: Network, rng: np.random.Generator, *, runs: Runs = 1000
) -> np.ndarray:
    return influences(models.weighted_cascade(network), runs, rng)


def threshold(network: Network, rng: np.random.Generator, *, runs: Runs = 1000) -> np.ndarray:
    return influences(models.threshold(network), runs, rng)


INFLUENCES: dict[str, Callable[..., np.ndarray]] = {
    "sir": sir,
    "weighted_cascade": weighted_cascade,
    "threshold": threshold,
}
