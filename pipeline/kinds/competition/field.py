"""What the workers do with one repeat's rankings: matches, overlaps and SIR runs.

All draws are keyed on the graph and the repeat, never on who takes part.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.competition import sir, tolerance
from spreadlab.tasks.influence.competition.as_run import AS_RUN
from spreadlab.tasks.influence.competition.assign import Sides, spreaders
from spreadlab.tasks.influence.competition.overlap import overlaps
from spreadlab.tasks.influence.competition.protocols import Protocol
from spreadlab.tasks.streams import stream

# Two rankings by their names in a `Field`. In a match the first picks first.
Pair = tuple[str, str]


class Conditions(NamedTuple):
    """`key` names the graph and the repeat. `target` holds node numbers."""

    protocol: Protocol
    key: tuple[str, int, int]
    target: np.ndarray | None

    def draws(self, purpose: str) -> np.random.Generator:
        return stream(purpose, *self.key)


@dataclass(frozen=True)
class Field:
    """The true network, with the scores that the rankings gave it in one repeat."""

    network: Network
    scores: Mapping[str, np.ndarray]
    conditions: Conditions

    @property
    def tie_order(self) -> np.ndarray:
        return self.conditions.draws("ties").permutation(self.network.n_nodes)

    def sides(self, pairs: Sequence[Pair]) -> list[Sides]:
        return spreaders(self.scores, pairs, self.conditions.protocol, self.tie_order)


def set_up(
    network: Network, seen: Network, scores: Mapping[str, np.ndarray], conditions: Conditions
) -> Field:
    """`scores` are the textbook's, on the map that the rankings have `seen`."""
    if conditions.protocol.rankings == "as_run":
        as_run = {name: AS_RUN[name](seen, scores[name]) for name in AS_RUN if name in scores}
        scores = {**scores, **as_run}
    return Field(network, scores, conditions)


def compete(pairs: Sequence[Pair], field: Field) -> list[np.ndarray]:
    """One partition of the bag: the first side's (coverage, target coverage) in each match.

    They come as one array, which costs Dask far less than a list of pairs.
    """
    protocol, _, target = field.conditions
    sides, draws = field.sides(pairs), field.conditions.draws("opinions")
    opinions = tolerance.play(field.network, sides, protocol, draws)
    return [np.column_stack([tolerance.coverage(opinions, nodes) for nodes in (None, target)])]


def tally(*partitions: list[np.ndarray]) -> np.ndarray:
    return np.concatenate([covered for (covered,) in partitions])


def overlap(field: Field, pairs: Sequence[Pair], tops: Sequence[float]) -> np.ndarray:
    """Figure 3: a row for each pair and a column for each size of the top."""
    return overlaps(field.scores, pairs, tops, field.conditions.protocol, field.tie_order)


def epidemics(field: Field, names: Sequence[str]) -> np.ndarray:
    """Table 2: each ranking's time and coverage, and the saturation that they share."""
    network, ties = field.network, field.tie_order
    protocol, draws = field.conditions.protocol, field.conditions.draws
    saturation = sir.saturation(network, protocol, draws("sir"))
    runs = (sir.sir(network, field.scores[name], protocol, ties, draws("sir")) for name in names)
    return np.array([[*run, saturation] for run in runs])
