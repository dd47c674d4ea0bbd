"""What the steps of a trial make."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.search import distances
from spreadlab.tasks.localization.score import score


@dataclass(frozen=True)
class World:
    """What one seed draws.

    Attributes:
        key: starts the key of each of its random streams.
        kept: the share of the drawn graph's nodes that are in `network`, its largest component.
        observers: in the order in which nodes become observers.
    """

    key: tuple[str, int]
    network: Network
    kept: float
    source: int
    observers: np.ndarray

    @cached_property
    def hops(self) -> np.ndarray:
        """From the source to each node, whichever way the links point."""
        return distances(self.network, np.array([self.source]))[0]


class Map(NamedTuple):
    """The graph that methods see. Those with one key are the same."""

    key: tuple[Any, ...]
    network: Network


@dataclass(frozen=True)
class Answer:
    """One locator's scores on one map, a row for each set of observations, and its CPU time."""

    scores: np.ndarray
    source: int
    are_log_probabilities: bool
    seconds: float

    @cached_property
    def precision_and_rank(self) -> tuple[np.ndarray, np.ndarray]:
        return score(self.scores, self.source)
