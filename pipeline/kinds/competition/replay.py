"""One match, played here in full."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from spreadlab.engine.executors import Serial
from spreadlab.engine.study import Study
from spreadlab.inputs.values import whole_number
from spreadlab.kinds.competition.contest import Contest
from spreadlab.kinds.competition.kind import Competition
from spreadlab.kinds.competition.matches import Match
from spreadlab.kinds.competition.ranked_graph import Arena
from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.competition import tolerance
from spreadlab.tasks.progress import steps, watched


@dataclass(frozen=True)
class Replay:
    """One match in full.

    Attributes:
        network: the graph that it was played on.
        first, second: the two rankings' labels.
        spreaders: the node numbers of the first side's stubborn agents, and of the second's.
        opinions: by node label, at the end; 1 is the first side's and 0 the second's.
        coverage: the first side's, in percent, after each sweep.
    """

    network: Network
    first: str
    second: str
    spreaders: tuple[np.ndarray, np.ndarray]
    opinions: pd.Series
    coverage: pd.Series


def replay(network: Any, first: Any, second: Any, *, repeat: int = 0, **contest: Any) -> Replay:
    """Play one of `compete`'s matches here, to see its final opinions and its course.

    `first` has priority. Takes `compete`'s `protocol` and its options, `seed` and `redraw`.
    """
    repeat = whole_number("repeat", repeat)
    pair = {"first": first, "second": second}
    section = {"competition": {**contest, "networks": [network], "rankings": pair}}
    resolved, *others = Study.of(section, {"competition": Competition()}).plans
    assert isinstance(resolved, Contest)
    if others or len(resolved.protocols) > 1:
        raise InputError("a match is replayed under one protocol, and one value of each setting")
    (label,), (protocol,) = resolved.networks, resolved.protocols.values()
    labels = tuple(pair)
    arena = Arena(resolved, label, resolved.graph_seed(label, repeat), Serial())
    arena.need(labels, protocol, [labels])
    with watched():
        rankings = [*arena.ranking_jobs(builtin=False), *arena.ranking_jobs(builtin=True)]
        for job in steps(rankings, "rankings"):
            job.finish(job.task().compute(scheduler="synchronous"))
        field = arena.field
        (sides,) = field.sides([Match(*map(arena.name_of, labels))], protocol, repeat)
        opinions, course = tolerance.replay(
            field.network, sides, protocol, field.opinion_draws(repeat)
        )
    nodes = pd.Index(field.network.labels, name="node", tupleize_cols=False)
    sweeps = pd.RangeIndex(1, len(course) + 1, name="sweep")
    one, other = (ranking.label for ranking in resolved.rankings.values())
    return Replay(
        field.network,
        one,
        other,
        sides,
        pd.Series(opinions, nodes, name="opinion"),
        pd.Series(course, sweeps, name="coverage"),
    )
