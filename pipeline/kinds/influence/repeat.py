"""The jobs of one repeat on one network: maps, then influences and rankings, then judgements."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from dask.delayed import Delayed

from spreadlab.engine.block_jobs import Series
from spreadlab.engine.blocks import Block, Pace
from spreadlab.engine.calls import Watch
from spreadlab.engine.executors import Executor
from spreadlab.engine.job import Job, literal, new_family, step
from spreadlab.engine.ledger import Failure, Ledger
from spreadlab.kinds.influence.judging import Entered, Outbreaks, find_truth, judge, spread
from spreadlab.kinds.ranked_map import Awaited, RankedMap, awaiting
from spreadlab.storage.schema import State
from spreadlab.tasks.errors import InputError
from spreadlab.tasks.influence.spreading.live_links import WORD

if TYPE_CHECKING:
    from spreadlab.kinds.influence.plan import Examination

# Runs times links: a few seconds of one core.
_WORK_A_PART = 500_000_000
# Blocks that differ in their rate share least.
_CUTS = ("infection", "modification", "d_J", "ranking")


class Repeat:
    """`block` holds its pending results."""

    def __init__(self, plan: "Examination", block: Block, true_map: RankedMap) -> None:
        self._plan, self._block, self._true = plan, block, true_map
        (name,), (number,) = block.axes["network"], block.axes["repeat"]
        self._key = plan.chosen["network"][name].stream_key(true_map.network), number
        self._truths: dict[float, Awaited] = {}
        self._maps: dict[tuple[str, float], Awaited] = {}
        self._rankings: dict[tuple[Any, ...], Awaited] = {}

    def jobs(self, ledger: Ledger, executor: Executor, pace: Pace) -> Iterator[Job | None]:
        results = list(_results(self._block))
        yield from awaiting(self._map(at) for _, at in results)
        yield from awaiting(needed for _, at in results for needed in self._needs(at))
        block = self._without_lost(ledger)
        series = Series(self._plan, ledger, executor, self._judging, _CUTS, pace)
        yield from series.jobs_for(block)

    def _needs(self, at: dict[str, Any]) -> Iterator[Awaited]:
        """Each in turn, as far as those before it can be had."""
        yield (seen := self._map(at))
        if seen.result is not None:
            yield (truth := self._truth(at["infection"]))
            if not truth.settled or truth.result is not None:
                yield self._ranking(at)

    def _map(self, at: dict[str, Any]) -> Awaited:
        label, d_J = at["modification"], at["d_J"]
        if (label, d_J) not in self._maps:
            modification = self._plan.chosen["modification"][label]
            self._maps[label, d_J] = self._true.wrong(label, modification, d_J, self._key)
        return self._maps[label, d_J]

    def _outbreaks(self, infection: float) -> Outbreaks:
        model = self._plan.model(self._true.network, infection)
        return Outbreaks(model, self._plan.at["runs"], self._key)

    def _truth(self, infection: float) -> Awaited:
        if infection not in self._truths:
            try:
                task = partial(self._finding_truth, self._outbreaks(infection))
            except InputError:
                # The model's first graph allowed this rate, but this one has a higher threshold.
                task = None
            self._truths[infection] = Awaited(task, "finding the influences", self._true.at)
        return self._truths[infection]

    def _finding_truth(self, outbreaks: Outbreaks, watch: Watch) -> Delayed:
        network, given, family = self._true.network, literal(outbreaks), new_family()
        size = max(_WORK_A_PART // (WORD * (network.n_nodes + len(network.indices))), 1)
        parts = [
            step(spread, self._true.shared, given, slice(first, first + size), family=family)
            for first in range(0, len(outbreaks.batches(0)), size)
        ]
        return step(find_truth, self._true.shared, given, *parts)

    def _ranking(self, at: dict[str, Any]) -> Awaited:
        label, seen = at["ranking"], self._map(at).result
        entrant = self._plan.chosen["ranking"][label]
        is_told = entrant.follows_the_model
        name = id(seen), label, at["k"] * entrant.picks, at["infection"] * is_told
        if name not in self._rankings:
            outbreaks = self._outbreaks(at["infection"])
            told = entrant.told(**outbreaks.model) if is_told else entrant
            # Scores that were drawn like the tie order would not be independent of it.
            key = outbreaks.ties_key if entrant.picks else ("ranking", *self._key)
            self._rankings[name] = seen.ranked(label, told, at["k"], key)
        return self._rankings[name]

    def _without_lost(self, ledger: Ledger) -> Block:
        """Record the results that lack something, and give the block of the others."""
        block = self._block
        state = np.full(block.wanted.shape, np.int8(State.UNASKED))
        for position, at in _results(block):
            lost = next((each for each in self._needs(at) if each.result is None), None)
            if lost:
                state[position] = State.FAILED if lost.failure else State.UNREACHABLE
            if lost and lost.failure:
                ledger.fail(Failure(at, lost.failure))
        if state.any():
            ledger.record(self._plan, block, {block.table.state: state})
        return replace(block, wanted=block.wanted & (state == State.UNASKED))

    def _judging(self, block: Block, watch: Watch) -> Delayed:
        entries = defaultdict(list)
        for position, at in _results(block):
            entries[at["infection"]].append(Entered(position, self._ranking(at).result, at["k"]))
        cases = [(self._truths[infection].result, each) for infection, each in entries.items()]
        return step(judge, self._true.shared, literal(block), literal(cases))


def _results(block: Block) -> Iterator[tuple[tuple[int, ...], dict[str, Any]]]:
    """The position and the labels of each wanted result."""
    for position in np.argwhere(block.wanted).tolist():
        labels = zip(block.table.dims, position, strict=True)
        yield tuple(position), {axis: block.axes[axis][place] for axis, place in labels}
