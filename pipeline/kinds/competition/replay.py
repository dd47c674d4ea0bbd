"""Matches played here and in full, just as a contest plays them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from spreadlab.engine.executors import Serial
from spreadlab.engine.study import Study
from spreadlab.kinds.competition.contest import Contest
from spreadlab.kinds.competition.field import Pair
from spreadlab.kinds.competition.kind import Competition
from spreadlab.kinds.competition.lineup import Lineup
from spreadlab.kinds.ranked_map import Awaited, RankedMap
from spreadlab.tasks.errors import InputError, Unreachable
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.competition import tolerance
from spreadlab.tasks.progress import steps, watched


@dataclass(frozen=True)
class Replay:
    """One match in full. Nodes go by their labels.

    Attributes:
        network: the graph that it was played on.
        first, second: the two rankings' labels.
        spreaders: the first side's stubborn agents, and the second's, in the order picked.
        opinions: at the end; 1 is the first side's and 0 the second's.
        coverage: the first side's, in percent, after each sweep.
        target_coverage: the same of the target nodes, or of all nodes if there is no target.
    """

    network: Network
    first: str
    second: str
    spreaders: tuple[pd.Index, pd.Index]
    opinions: pd.Series
    coverage: pd.Series
    target_coverage: pd.Series


def one_contest(settings: Mapping[str, Any]) -> Contest:
    """From the keys of a study's section."""
    contest, *others = Study.of({"competition": settings}, {"competition": Competition()}).plans
    assert isinstance(contest, Contest)
    if others or len(contest.protocols) > 1:
        raise InputError("a match is replayed under one protocol, and one value of each setting")
    return contest


def replays(contest: Contest, pairs: Sequence[Pair], repeat: int) -> list[Replay]:
    """The matches of these labels, on the contest's one network."""
    (network,), (protocol,), executor = contest.networks, contest.protocols, Serial()
    graph = contest.graph(network, contest.graph_seed(network, repeat), protocol)
    true_map = RankedMap(graph, {"network": network}, executor)
    lineup = Lineup(contest, true_map, protocol, repeat, executor)
    for pair in pairs:
        lineup.enter(pair, match=True)
    with watched():
        _settle([lineup.map])
        if lineup.map.result is None:
            modification, d_J = contest.at["modification"], contest.at["d_J"]
            raise Unreachable(f"{modification} cannot take {network!r} to d_J = {d_J:g}")
        _settle(steps(lineup.rankings.values(), "rankings"))
        field = lineup.field()
        sides = field.sides([(contest.names[one], contest.names[other]) for one, other in pairs])
        draws, target = field.conditions.draws("opinions"), field.conditions.target
        opinions, courses = tolerance.replay(graph, sides, lineup.protocol, draws, target)
    nodes = pd.Index(graph.labels, name="node", tupleize_cols=False)
    sweeps = pd.RangeIndex(1, lineup.protocol.sweeps + 1, name="sweep")
    return [
        Replay(
            graph,
            *pair,
            (nodes[first], nodes[second]),
            pd.Series(final, nodes, name="opinion"),
            pd.Series(overall, sweeps, name="coverage"),
            pd.Series(on_target, sweeps, name="target_coverage"),
        )
        for pair, (first, second), final, (overall, on_target) in zip(
            pairs, sides, opinions, courses, strict=True
        )
    ]


def _settle(jobs: Iterable[Awaited]) -> None:
    for job in jobs:
        if not job.settled:
            job.finish(job.task().compute(scheduler="synchronous"))
