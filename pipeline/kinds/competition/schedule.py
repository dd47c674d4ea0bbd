"""A contest's pending results as a stream of jobs."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from spreadlab.engine.executors import Executor
from spreadlab.engine.job import Job
from spreadlab.engine.ledger import Ledger
from spreadlab.kinds.competition.lineup import Lineup
from spreadlab.kinds.competition.rounds import Epidemics, Matches, Overlaps, Round
from spreadlab.kinds.ranked_map import RankedMap, awaiting
from spreadlab.kinds.turns import in_turns

if TYPE_CHECKING:
    from spreadlab.kinds.competition.contest import Contest

Repeat = tuple[Lineup, list[Round]]


def jobs(contest: "Contest", ledger: Ledger, executor: Executor) -> Iterator[Job | None]:
    """Users' rankings go first, so that a bad one is refused before any match is played."""
    by_network = [_repeats(contest, network, ledger, executor) for network in contest.networks]
    firsts = [first for repeats in by_network if (first := next(repeats, None))]
    yield from awaiting(lineup.map for lineup, _ in firsts)
    yield from awaiting(
        ranking for lineup, _ in firsts for ranking in lineup.own_rankings().values()
    )
    if firsts and not contest.at["d_J"]:
        smallest = min((lineup for lineup, _ in firsts), key=lambda lineup: lineup.n_nodes)
        yield from _finding_hidden_draws(smallest)
    # Later repeats are opened a few at a time, since each may hold a map and scores of its own.
    sources = (_jobs_of(*repeat) for repeat in chain(firsts, *by_network))
    yield from in_turns(sources, lambda: len(firsts) + executor.threads)


def _finding_hidden_draws(lineup: Lineup) -> Iterator[Job | None]:
    """A user's ranking may draw without naming `rng`, which only a second call can show."""
    contest, once = lineup.contest, lineup.own_rankings()
    again = {
        name: lineup.ranking(replace(contest.entrants[name], draws=True))
        for name, first in once.items()
        if first.result and not contest.entrants[name].draws
    }
    yield from awaiting(again.values())
    for name, second in again.items():
        if second.result and not lineup.have_one_top(once[name].result, second.result):
            contest.found_to_draw(name)


def _jobs_of(lineup: Lineup, rounds: list[Round]) -> Iterator[Job | None]:
    yield from awaiting([lineup.map])
    yield from awaiting(lineup.rankings.values())
    for each in rounds:
        yield from each.playable()


def _repeats(
    contest: "Contest", network: str, ledger: Ledger, executor: Executor
) -> Iterator[Repeat]:
    """SIR run number i goes with repeat i."""
    pending = defaultdict(list)
    for kind in (Matches, Overlaps, Epidemics):
        for block in ledger.pending(contest, kind.table, network=[network]):
            (protocol,), axis = block.axes["protocol"], kind.table.trial
            for position, trial in enumerate(block.axes[axis]):
                wanted = block.wanted[0, 0, ..., position]
                if block.axes["network"] == [network] and wanted.any():
                    pending[trial, protocol].append((kind, block.axes | {axis: [trial]}, wanted))
    maps: dict[tuple[int, bool], RankedMap] = {}
    for (trial, protocol), asked in sorted(pending.items()):
        seed = contest.graph_seed(network, trial)
        maps = {key: each for key, each in maps.items() if key[0] == seed}
        graph = contest.graph(network, seed, protocol)
        true_map = maps.setdefault(
            (seed, graph.is_plain), RankedMap(graph, {"network": network}, executor)
        )
        lineup = Lineup(contest, true_map, protocol, trial, executor)
        yield (
            lineup,
            [
                kind(lineup, ledger, axes, np.argwhere(kind.pending_entries(wanted)).tolist())
                for kind, axes, wanted in asked
            ],
        )
