"""A contest's pending results as a stream of jobs."""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from spreadlab.engine.executors import Executor
from spreadlab.engine.job import Job
from spreadlab.engine.ledger import Ledger
from spreadlab.io.notes import note
from spreadlab.kinds.competition.contest import Contest
from spreadlab.kinds.competition.ranked_graph import Arena
from spreadlab.kinds.competition.rounds import Epidemics, Matches, Overlaps, Round
from spreadlab.storage.schema import COMPETITION, State
from spreadlab.tasks.influence.rankings import TWINS


def ask(contest: Contest, ledger: Ledger) -> None:
    group = ledger.groups[COMPETITION.name]
    for table in COMPETITION.tables:
        ledger.ask(COMPETITION, table, group.box(table, contest.axes), contest.wanted(table))


def jobs(contest: Contest, ledger: Ledger, executor: Executor) -> Iterator[Job | None]:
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
    contest: Contest, ledger: Ledger, arena_of: Callable[[str, int], Arena]
) -> Iterator[Round]:
    group = ledger.groups[COMPETITION.name]
    for kind in (Matches, Overlaps, Epidemics):
        table, trial_axis = kind.table, kind.table.dims[-1]
        for slab in group.slabs(table, group.box(table, contest.axes)):
            axes = group.labels(table, slab)
            pending = (group.get(table.state, slab) == State.PENDING) & contest.wanted(table)
            for position, trial in enumerate(axes[trial_axis]):
                entries = np.argwhere(kind.pending_entries(pending[0, 0, ..., position])).tolist()
                if entries:
                    (network,) = axes["network"]
                    arena = arena_of(network, contest.graph_seed(network, trial))
                    yield kind(arena, ledger, axes | {trial_axis: [trial]}, [*map(tuple, entries)])


def note_twins(contest: Contest) -> None:
    names = {ranking.builtin for ranking in contest.rankings.values()}
    twins = [f"{one} and {other}" for one, other in TWINS.items() if {one, other} <= names]
    if twins and any(protocol.rankings == "textbook" for protocol in contest.protocols.values()):
        note(f"On undirected graphs {', and '.join(twins)}, rank alike: expect them to draw.")
