"""How much work a study is."""

import time
from collections.abc import Callable
from dataclasses import replace
from statistics import fmean

import numpy as np

from spreadlab.engine.job import literal, new_family
from spreadlab.engine.study import Study
from spreadlab.kinds.competition.contest import Contest
from spreadlab.kinds.localization.blocks import Block
from spreadlab.kinds.localization.grid import Grid
from spreadlab.kinds.localization.jobs import chain, setup_of
from spreadlab.storage.schema import MATCHES, Axes
from spreadlab.tasks.influence.competition.tolerance import LANES, play
from spreadlab.tasks.influence.rankings import SPLIT

# Cells times nodes: about ten seconds of built-in methods.
_WORTH_PROCESSES = 10_000_000
_SAMPLE_SWEEPS = 100


def deserves_processes(study: Study) -> bool:
    """Threads start at once, but share the GIL: that suits the kernels, and short sweeps only."""
    work = sum(
        grid.n_cells * fmean(network.n_nodes for network in grid.samples.values())
        for grid in study.grids
    )
    return bool(study.own_choices) or work > _WORTH_PROCESSES


def n_matches(contest: Contest) -> int:
    rounds = len(contest.protocols) * len(contest.networks) * len(contest.repeats)
    return rounds * int(np.sum(contest.wanted(MATCHES)))


def grid_seconds(grid: Grid) -> float:
    """Time on one core, scaled up from one modified graph of each network and modification."""
    sample: Axes = {"seed": grid.seeds[:1], "d_J": [sorted(grid.d_J)[len(grid.d_J) // 2]]}
    seconds = 0.0
    for network in grid.networks:
        block = Block.whole(grid.axes | sample | {"network": [network]})
        task = chain(literal(setup_of(grid, network, raises=False)), block, new_family())
        # The first pass compiles.
        seconds += min(task.compute(scheduler="synchronous").seconds for _ in range(2))
    return seconds * len(grid.seeds) * len(grid.d_J)


def contest_seconds(contest: Contest) -> float:
    """Time on one core, scaled up from a few sweeps and a part of each costly ranking."""
    a_round = int(np.sum(contest.wanted(MATCHES)))
    sides = [(np.array([0]), np.array([1]))] * min(a_round, LANES)
    costly = [SPLIT[each.builtin] for each in contest.rankings.values() if each.builtin in SPLIT]
    seconds = 0.0
    for label, network in contest.samples.items():
        for protocol in contest.protocols.values():
            short = replace(protocol, sweeps=_SAMPLE_SWEEPS)
            sample = _warm_seconds(play, network, sides, short, np.random.default_rng(0))
            scale = protocol.sweeps / _SAMPLE_SWEEPS * a_round / len(sides)
            seconds += sample * scale * len(contest.repeats)
        graphs = len({contest.graph_seed(label, repeat) for repeat in contest.repeats})
        for ranking in costly:
            parts = ranking.parts(network)
            seconds += _warm_seconds(ranking.compute, network, parts[0]) * len(parts) * graphs
    return seconds


def _warm_seconds(function: Callable[..., object], *arguments: object) -> float:
    function(*arguments)
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started
