"""A contest's pending results as a stream of jobs."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from spreadlab.engine.executors import Executor
from spreadlab.engine.job import Job
from spreadlab.engine.ledger import Ledger
from spreadlab.kinds.competition.ranked_graph import Arena
from spreadlab.kinds.competition.rounds import Epidemics, Matches, Overlaps, Round

if TYPE_CHECKING:
    from spreadlab.kinds.competition.contest import Contest


def jobs(contest: "Contest", ledger: Ledger, executor: Executor) -> Iterator[Job | None]:
    """Users' rankings go first, so that a bad one is refused before any match is played."""
    rounds: dict[Arena, list[Round]] = {}
    arena_of = cache(lambda network, seed: Arena(contest, network, seed, executor))
    for each in _pending_rounds(contest, ledger, arena_of):
        pairs = each.labels if isinstance(each, Matches) else ()
        each.arena.need({label for entry in each.labels for label in entry}, each.protocol, pairs)
        rounds.setdefault(each.arena, []).append(each)

    for arena in rounds:
        yield from arena.ranking_jobs(builtin=False)
    while not all(arena.is_ranked(builtin=False) for arena in rounds):
        yield None
    for arena in rounds:
        yield from arena.ranking_jobs(builtin=True)
    for arena, on_arena in rounds.items():
        while not arena.is_ranked(builtin=True):
            yield None
        for each in on_arena:
            yield from each.without_failed_rankings()


def _pending_rounds(
    contest: "Contest", ledger: Ledger, arena_of: Callable[[str, int], Arena]
) -> Iterator[Round]:
    for kind in (Matches, Overlaps, Epidemics):
        for block in ledger.pending(contest, kind.table):
            (network,), axis = block.axes["network"], kind.table.trial
            for position, trial in enumerate(block.axes[axis]):
                entries = np.argwhere(kind.pending_entries(block.wanted[0, 0, ..., position]))
                if len(entries):
                    arena = arena_of(network, contest.graph_seed(network, trial))
                    axes = block.axes | {axis: [trial]}
                    yield kind(arena, ledger, axes, [*map(tuple, entries.tolist())])
