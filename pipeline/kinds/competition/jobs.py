"""A competition's pending results as jobs: for each repeat its map, its rankings, then the rest."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

import dask.bag
import numpy as np
from dask.delayed import Delayed

from spreadlab.engine.audit import CHECKSUM, checksum
from spreadlab.engine.blocks import Block
from spreadlab.engine.executors import Executor
from spreadlab.engine.job import Job, SameVersion, step
from spreadlab.engine.ledger import Failure, Ledger
from spreadlab.inputs.rankings import Ranking
from spreadlab.kinds.competition import matches
from spreadlab.kinds.competition.schema import EPIDEMICS, MATCHES, OVERLAPS
from spreadlab.kinds.ranking_jobs import (
    Awaited,
    Jobs,
    RankedMap,
    awaiting,
    by_trial,
    in_turns,
    once_ready,
)
from spreadlab.storage.schema import State
from spreadlab.tasks.influence.competition.assign import best_first, check_size, picks_needed
from spreadlab.tasks.influence.competition.tolerance import LANES
from spreadlab.tasks.influence.rankings import TEN

if TYPE_CHECKING:
    from spreadlab.kinds.competition.plan import CompetitionPlan

# A report plays no match again on a larger network, which could take longer than all the rest.
MOST_NODES_REPLAYED = 20_000
# Among a store's notes on a network: the top nodes of a user's challenger, by setting and repeat.
CHALLENGERS = "challengers"


class Repeat:
    """One repeat on one network under one protocol, with the `blocks` of its wanted results.

    `map` must be settled before the `rankings` are asked for, and they before the `setup`.
    """

    def __init__(
        self,
        plan: "CompetitionPlan",
        true_map: RankedMap,
        protocol: str,
        number: int,
        blocks: Sequence[Block],
    ) -> None:
        self.plan, self.true, self.protocol = plan, true_map, plan.protocols[protocol]
        self.network, name = true_map.result, true_map.at["network"]
        check_size(self.network.n_nodes, self.protocol)
        self.k = picks_needed(self.network.n_nodes, self.protocol)
        graph, seed = plan.networks[name].stream_key(self.network), plan.graph_seed(name, number)
        self.key, self.target = (graph, seed, number), plan.targets.get(name)
        ((label, modification),) = plan.chosen["modification"].items()
        self.map = true_map.wrong(label, modification, plan.at["d_J"], self.key)
        self._needs = {block: self._needing(block) for block in map(_from_both_sides, blocks)}

    def _needing(self, block: Block) -> dict[str, np.ndarray]:
        """By name, the results that need a ranking. With chained ties a match may need all ten."""
        names = self.plan.names_of(block.axes["ranking"])
        chained = block.table.state == MATCHES.state and self.protocol.ties == "chained"
        among_ten, needing = np.outer(*[np.isin(names, TEN)] * 2), {}
        for name in self.plan.by_name:
            marked = names == name
            if block.table.mirrored:
                marked = marked | marked[:, np.newaxis] | among_ten & (chained and name in TEN)
                marked = marked[..., np.newaxis]
            if (marked := block.wanted & marked[..., np.newaxis]).any():
                needing[name] = marked
        return needing

    @cached_property
    def rankings(self) -> dict[str, Awaited]:
        """Empty if there is no map."""
        names = chain(*self._needs.values()) if self.map.result else ()
        return {name: self.ranked(self.plan.by_name[name]) for name in dict.fromkeys(names)}

    def ranked(self, ranking: Ranking) -> Awaited:
        # A picker's first draw is its order of ties, which is then everyone's.
        purpose = ["ties"] if ranking.picks else ["ranking", ranking.stream_name]
        return self.map.ranked(ranking, self.k, (*purpose, *self.key))

    @cached_property
    def own_rankings(self) -> dict[str, Awaited]:
        own = {self.plan.names[label] for axis, label in self.plan.own if axis == "ranking"}
        return {name: ranking for name, ranking in self.rankings.items() if name in own}

    @cached_property
    def setup(self) -> matches.Setup:
        """With the textbook's scores, which `set_up` turns into the protocol's."""
        made = {name: each.result for name, each in self.rankings.items() if each.result}
        scores = {name: each.as_scores(self.network.n_nodes) for name, each in made.items()}
        return matches.Setup(scores, self.protocol, self.key, self.target)

    @cached_property
    def shared_setup(self) -> Any:
        return self.true.executor.share(self.setup)

    def jobs(self, ledger: Ledger) -> Jobs:
        yield from awaiting([self.map])
        yield from awaiting(self.rankings.values())
        for block, needing in self._needs.items():
            needs = {job: needing[name] for name, job in self.rankings.items() if name in needing}
            needs[self.map] = block.wanted
            block = yield from once_ready(self.plan, ledger, block, needs)
            if block.size:
                yield _RepeatJob(self, ledger, block)


def _from_both_sides(block: Block) -> Block:
    """A pair's result is entered for both. The other side has the other priority."""
    if not block.table.mirrored:
        return block
    mirror = block.wanted.swapaxes(2, 3)
    mirror = np.flip(mirror, 4) if "priority" in block.table.dims else mirror
    return replace(block, wanted=block.wanted | mirror)


@dataclass(eq=False)
class _RepeatJob(Job):
    """One repeat's matches, overlaps or SIR runs."""

    repeat: Repeat
    ledger: Ledger
    block: Block

    def task(self) -> Delayed:
        repeat, table, wanted = self.repeat, self.block.table, self.block.wanted[0, 0, ..., 0]
        network, names = repeat.true.shared, repeat.plan.names_of(self.block.axes["ranking"])
        setup = step(matches.set_up, repeat.shared_setup, repeat.map.shared)
        if table.state == EPIDEMICS.state:
            return step(matches.epidemics, network, setup, names, wanted)
        if table.state == OVERLAPS.state:
            meets, tops = np.triu(wanted.any(axis=2)), self.block.axes["top"]
            return step(matches.overlap, network, setup, names, meets, tops)
        # A partition is as many matches as the kernel plays at once.
        plays = wanted[:, :, 0]
        pairs = list(map(tuple, names[np.argwhere(plays)].tolist()))
        bag = dask.bag.from_sequence(pairs, partition_size=LANES)
        played = bag.map_partitions(SameVersion(matches.compete), network, setup)
        return step(matches.tally, plays, *played.to_delayed(optimize_graph=False))

    def finish(self, result: np.ndarray) -> None:
        plan, block, scores = self.repeat.plan, self.block, self.repeat.setup.scores
        variables = block.table.blank(block.wanted.shape)
        variables[block.table.state][block.wanted] = State.DONE
        for name, values in zip(block.table.variables, np.moveaxis(result, -1, 0), strict=False):
            variables[name][0, 0, ..., 0] = values
        if CHECKSUM in variables:
            for place, label in enumerate(block.axes["ranking"]):
                if ("ranking", label) in plan.own and plan.names[label] in scores:
                    variables[CHECKSUM][0, 0, place] = checksum(scores[plan.names[label]])
            self._keep_challengers_picks()
        self.ledger.record(plan, block, variables)

    def give_up(self, cause: str) -> None:
        block = self.block
        state = np.int8(State.FAILED) * block.wanted
        self.ledger.record(self.repeat.plan, block, {block.table.state: state})
        self.ledger.fail(Failure(block.first_of(block.wanted), cause, block.size))

    def _keep_challengers_picks(self) -> None:
        """So that a report can play its first repeat on the true map again, without its code."""
        repeat, plan, at = self.repeat, self.repeat.plan, self.block.first_of(self.block.wanted)
        label, name, network = plan.options["challenger"], at["network"], repeat.network
        can_be_had = plan.networks[name].catalogue_name and network.n_nodes <= MOST_NODES_REPLAYED
        is_first = at["repeat"] == min(plan.axes["repeat"]) and not plan.at["d_J"]
        is_made = plan.names.get(label) in repeat.setup.scores
        if not (can_be_had and is_first and is_made) or plan.rankings[label].textbook:
            return
        scores, tie_order = repeat.setup.scores[plan.names[label]], repeat.setup.tie_order(network)
        nodes = network.labels[best_first(scores, repeat.protocol, tie_order)[: repeat.k]].tolist()
        setting = {**plan.at, "protocol": at["protocol"], "ranking": label, "repeat": at["repeat"]}
        kept = self.ledger.about(plan, name).get(CHALLENGERS, {})
        kept = kept | {json.dumps(setting, sort_keys=True): nodes}
        self.ledger.describe(plan, name, **{CHALLENGERS: kept})


def jobs(plan: "CompetitionPlan", ledger: Ledger, executor: Executor) -> Jobs:
    """Users' rankings go first, so that a bad one is refused before any match is played."""
    by_network = [_repeats(plan, network, ledger, executor) for network in plan.networks]
    firsts = [first for repeats in by_network if (first := next(repeats, None))]
    yield from awaiting([first.map for first in firsts])
    yield from awaiting([each for first in firsts for each in first.own_rankings.values()])
    if firsts and not plan.at["d_J"]:
        yield from _finding_hidden_draws(min(firsts, key=lambda first: first.network.n_nodes))
    # Later repeats are opened a few at a time, since each may hold a map and scores of its own.
    sources = (repeat.jobs(ledger) for repeat in chain(firsts, *by_network))
    yield from in_turns(sources, lambda: len(firsts) + executor.threads)


def _finding_hidden_draws(repeat: Repeat) -> Jobs:
    """A user's ranking may draw without naming `rng`, which only a second call can show."""
    plan, once, tie_order = repeat.plan, repeat.own_rankings, np.arange(repeat.network.n_nodes)
    doubted = [name for name in once if once[name].result and not plan.by_name[name].draws]
    drawing = {name: replace(plan.by_name[name], draws=True) for name in doubted}
    again = {name: repeat.ranked(ranking) for name, ranking in drawing.items()}
    yield from awaiting(again.values())
    for name, second in again.items():
        tops = (each.result.top(repeat.k, tie_order) for each in (once[name], second))
        if second.result and not np.array_equal(*tops):
            plan.by_name[name] = drawing[name]
            plan.notes.append(
                f"The ranking {drawing[name].label!r} differs from call to call, so it was made "
                "for each repeat. To get the same results again, name the argument `rng` and draw "
                "from that."
            )


def _repeats(
    plan: "CompetitionPlan", network: str, ledger: Ledger, executor: Executor
) -> Iterator[Repeat]:
    """SIR run number i goes with repeat i."""
    blocks = defaultdict(list)
    for table in plan.tables:
        for pending in ledger.pending(plan, table, network=[network]):
            for number, block in by_trial(pending) if pending.axes["network"] == [network] else ():
                blocks[number, block.axes["protocol"][0]].append(block)
    maps: dict[tuple[int, bool], RankedMap] = {}
    for number, protocol in sorted(blocks):
        seed = plan.graph_seed(network, number)
        maps = {key: each for key, each in maps.items() if key[0] == seed}
        graph = plan.graph(network, seed, protocol)
        maps.setdefault((seed, graph.is_plain), plan.true_map(network, graph, ledger, executor))
        yield Repeat(plan, maps[seed, graph.is_plain], protocol, number, blocks[number, protocol])
