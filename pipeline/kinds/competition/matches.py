"""What the workers do: rank a graph, play matches on it, and run the other experiments.

All draws are keyed on the graph and the repeat, never on who takes part.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spreadlab.engine.calls import Watch
from spreadlab.inputs.choices import Choice
from spreadlab.inputs.rankings import scores_by
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.competition import tolerance
from spreadlab.tasks.influence.competition.as_run import AS_RUN
from spreadlab.tasks.influence.competition.assign import spreaders
from spreadlab.tasks.influence.competition.overlap import overlaps
from spreadlab.tasks.influence.competition.protocols import Protocol
from spreadlab.tasks.influence.competition.sir import sir as epidemic
from spreadlab.tasks.influence.rankings import SPLIT
from spreadlab.tasks.streams import stream


class Match(NamedTuple):
    """Two rankings by their names in a `Field`. The first picks first."""

    first: str
    second: str


@dataclass(frozen=True)
class Field:
    """A graph and its rankings' textbook scores. Built-ins go by their own names."""

    network: Network
    key: tuple[str, int]
    scores: dict[str, np.ndarray]
    target: np.ndarray | None

    def scores_under(self, protocol: Protocol) -> dict[str, np.ndarray]:
        if protocol.rankings == "textbook":
            return self.scores
        return {
            name: AS_RUN[name](self.network, scores) if name in AS_RUN else scores
            for name, scores in self.scores.items()
        }

    def tie_order(self, repeat: int) -> np.ndarray:
        return stream("ties", *self.key, repeat).permutation(self.network.n_nodes)

    def sides(
        self, matches: Sequence[Match], protocol: Protocol, repeat: int
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        return spreaders(self.scores_under(protocol), matches, protocol, self.tie_order(repeat))

    def opinion_draws(self, repeat: int) -> np.random.Generator:
        return stream("opinions", *self.key, repeat)


def rank(
    network: Network,
    ranking: Choice,
    key: Sequence[str | int],
    watched: tuple[Watch, dict[str, str]],
) -> np.ndarray:
    watch, at = watched
    with watch.opened() as recorder, recorder.call(["ranking"], at):
        return scores_by(ranking, network, stream("ranking", *key, ranking.builtin or "own"))


def rank_part(network: Network, name: str, part: range) -> np.ndarray:
    return SPLIT[name].compute(network, part)


def rank_whole(network: Network, name: str, *parts: np.ndarray) -> np.ndarray:
    return SPLIT[name].combine(network, parts)


def compete(
    matches: Sequence[Match], field: Field, protocol: Protocol, repeat: int
) -> list[np.ndarray]:
    """One partition of the bag: the first side's (coverage, target coverage) in each match.

    They come as one array, which costs Dask far less than a list of pairs.
    """
    sides = field.sides([Match(*match) for match in matches], protocol, repeat)
    opinions = tolerance.play(field.network, sides, protocol, field.opinion_draws(repeat))
    covered = [tolerance.coverage(opinions), tolerance.coverage(opinions, field.target)]
    return [np.column_stack(covered)]


def tally(*partitions: list[np.ndarray]) -> np.ndarray:
    return np.concatenate([covered for (covered,) in partitions])


def overlap(
    field: Field, protocol: Protocol, repeat: int, pairs: Sequence[Match], tops: Sequence[float]
) -> np.ndarray:
    """Figure 3: a row for each pair and a column for each size of the top."""
    return overlaps(field.scores_under(protocol), pairs, tops, protocol, field.tie_order(repeat))


def sir(field: Field, protocol: Protocol, run: int, names: Sequence[str]) -> np.ndarray:
    """Table 2: each ranking's (time, coverage)."""
    scores, ties = field.scores_under(protocol), field.tie_order(run)
    return np.array(
        [
            epidemic(field.network, scores[name], protocol, ties, stream("sir", *field.key, run))
            for name in names
        ],
        float,
    )
