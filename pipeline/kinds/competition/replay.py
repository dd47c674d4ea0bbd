"""Matches played here and in full, just as a study plays them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from spreadlab.engine.blocks import Block
from spreadlab.engine.executors import Serial
from spreadlab.engine.study_files import read_study
from spreadlab.kinds.competition.jobs import Repeat
from spreadlab.kinds.competition.kind import Competition
from spreadlab.kinds.competition.matches import Pair, set_up
from spreadlab.kinds.competition.plan import CompetitionPlan
from spreadlab.kinds.competition.schema import MATCHES
from spreadlab.kinds.ranking_jobs import Awaited, RankedMap
from spreadlab.tasks.errors import InputError, Unreachable
from spreadlab.tasks.graph.labels import node_index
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


def one_plan(settings: Mapping[str, Any]) -> CompetitionPlan:
    """From the keys of a study's section."""
    plan, *others = read_study({"competition": settings}, {"competition": Competition()}, {}).plans
    assert isinstance(plan, CompetitionPlan)
    if others or len(plan.protocols) > 1:
        raise InputError("a match is replayed under one protocol, and one value of each setting")
    return plan


def replays(plan: CompetitionPlan, pairs: Sequence[Pair], number: int) -> list[Replay]:
    """The matches of these labels in one repeat, on the plan's one network."""
    (network,), (protocol,) = plan.networks, plan.protocols
    graph = plan.graph(network, plan.graph_seed(network, number), protocol)
    block = Block.whole(MATCHES, plan.axes | {"repeat": [number]})
    block.wanted[...] = sum(block.at({"ranking": one, "opponent": other}) for one, other in pairs)
    repeat = Repeat(
        plan, RankedMap(graph, {"network": network}, Serial(), {}), protocol, number, [block]
    )
    with watched():
        _settle([repeat.map])
        if repeat.map.result is None:
            modification, d_J = plan.at["modification"], plan.at["d_J"]
            raise Unreachable(f"{modification} cannot take {network!r} to d_J = {d_J:g}")
        _settle(steps(repeat.rankings.values(), "rankings"))
        setup = set_up(repeat.setup, repeat.map.result)
        sides = setup.sides(graph, [(plan.names[one], plan.names[other]) for one, other in pairs])
        draws = setup.draws("opinions")
        opinions, courses = tolerance.replay(graph, sides, setup.protocol, draws, setup.target)
    nodes = node_index(graph)
    sweeps = pd.RangeIndex(1, setup.protocol.sweeps + 1, name="sweep")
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
