"""`compete` and `replay`."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from spreadlab.engine.executors import Serial
from spreadlab.engine.runs import Run
from spreadlab.engine.study import Study
from spreadlab.inputs.values import whole_number
from spreadlab.kinds.competition.matches import Match
from spreadlab.kinds.competition.ranked_graph import Arena
from spreadlab.storage.store import Location
from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.competition import tolerance
from spreadlab.tasks.progress import steps, watched


def compete(
    networks: Any,
    rankings: Any = None,
    *,
    store: Location | None = None,
    client: Any = None,
    workers: int | None = None,
    recompute: Collection[str] = (),
    progress: bool = True,
    **contest: Any,
) -> xr.Dataset:
    """Play every pair of rankings with either priority, and run overlap and SIR beside it.

    Args:
        networks: names, paths or graphs; a dict gives them labels, and can hold generators.
        rankings: names, callables, Series or files of scores. Default: the paper's ten.
        protocol: "fair" (the default), "stated" or "published", or several. Any of a protocol's
            options can be a keyword too, as in `p=0.01`.
        repeats, sir_runs: counts, or lists. Default 10 each.
        challenger: play only this ranking's matches. If it is the only one, it meets the ten.
        target: nodes whose coverage is measured too; a dict gives them by network.
        seed: which graph a model draws, and which random numbers the repeats get. Default 0.
        redraw: draw a model's graph anew for each repeat, so that errors include the graph's.
        store, client, workers, recompute, progress: as for `sweep`.

    Returns:
        `coverage` and `target_coverage` along (network, ranking, opponent, priority, repeat),
        `performance`, `overlap`, `sir_time` and `sir_coverage`. Several protocols add an axis.
    """
    study = Study.of({"competition": {"networks": networks, "rankings": rankings, **contest}})
    ds = Run(study, store, client, workers, None, recompute, progress).complete().competition
    return ds.squeeze("protocol") if ds.sizes["protocol"] == 1 else ds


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
    (resolved,) = Study.of(
        {"competition": {**contest, "networks": [network], "rankings": pair}}
    ).contests
    if len(resolved.protocols) > 1:
        raise InputError("a match is replayed under one protocol")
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
