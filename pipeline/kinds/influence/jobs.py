"""The jobs of one repeat on one network: maps, then influences and rankings, then judgements."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from dask.delayed import Delayed

from spreadlab.engine.block_jobs import BlockJobs
from spreadlab.engine.blocks import Block, Pace
from spreadlab.engine.calls import Watch
from spreadlab.engine.job import literal, new_family, step
from spreadlab.engine.ledger import Ledger
from spreadlab.kinds.influence.judging import Entered, Outbreaks, find_truth, judge, spread
from spreadlab.kinds.ranking_jobs import Awaited, Jobs, RankedMap, awaiting, once_ready
from spreadlab.tasks.errors import InputError
from spreadlab.tasks.influence.spreading.live_links import WORD

if TYPE_CHECKING:
    from spreadlab.kinds.influence.plan import InfluencePlan

# Runs times links: a few seconds of one core.
_WORK_A_PART = 500_000_000
# Blocks that differ in their rate share least.
_CUTS = ("infection", "modification", "d_J", "ranking")


class Repeat:
    """`block` holds its pending results."""

    def __init__(self, plan: "InfluencePlan", block: Block, true_map: RankedMap) -> None:
        self._plan, self._block, self._true = plan, block, true_map
        (name,), (number,) = block.axes["network"], block.axes["repeat"]
        self._key = plan.networks[name].stream_key(true_map.result), number
        self._truths = {rate: self._truth(rate) for rate in block.axes["infection"]}
        self._maps = {
            (label, d_J): true_map.wrong(label, modification, d_J, self._key)
            for label, modification in plan.chosen["modification"].items()
            for d_J in block.axes["d_J"]
        }
        self._rankings: dict[tuple[Any, ...], Awaited] = {}

    def jobs(self, ledger: Ledger, pace: Pace) -> Jobs:
        results = list(_results(self._block))
        yield from awaiting([self._maps[at["modification"], at["d_J"]] for _, at in results])
        needs: dict[Awaited, np.ndarray] = defaultdict(partial(np.zeros_like, self._block.wanted))
        for position, at in results:
            for needed in self._needs(at):
                needs[needed][position] = True
        block = yield from once_ready(self._plan, ledger, self._block, needs)
        block_jobs = BlockJobs(self._plan, ledger, self._true.executor, self._judging, _CUTS, pace)
        yield from block_jobs.jobs_for(block)

    def _needs(self, at: dict[str, Any]) -> Iterator[Awaited]:
        """Each in turn, as far as those before it can be had."""
        yield (seen := self._maps[at["modification"], at["d_J"]])
        if seen.result is not None:
            yield (truth := self._truths[at["infection"]])
            if not truth.settled:
                yield self._ranked(at)

    def _outbreaks(self, infection: float) -> Outbreaks:
        model = self._plan.model(self._true.result, infection)
        return Outbreaks(model, self._plan.at["runs"], self._key)

    def _truth(self, infection: float) -> Awaited:
        try:
            task = partial(self._finding_truth, self._outbreaks(infection))
        except InputError:
            # The model's first graph allowed this rate, but this one has a higher threshold.
            task = None
        return Awaited(task, "finding the influences", self._true.at)

    def _finding_truth(self, outbreaks: Outbreaks, watch: Watch) -> Delayed:
        network, given, family = self._true.result, literal(outbreaks), new_family()
        size = max(_WORK_A_PART // (WORD * (network.n_nodes + len(network.indices))), 1)
        parts = [
            step(spread, self._true.shared, given, slice(first, first + size), family=family)
            for first in range(0, len(outbreaks.batches(0)), size)
        ]
        return step(find_truth, self._true.shared, given, *parts)

    def _ranked(self, at: dict[str, Any]) -> Awaited:
        ranking = self._plan.rankings[at["ranking"]]
        seen, is_told = self._maps[at["modification"], at["d_J"]], ranking.follows_the_model
        name = seen, ranking.label, at["k"] * ranking.picks, at["infection"] * is_told
        if name not in self._rankings:
            told = ranking.told(**self._outbreaks(at["infection"]).model) if is_told else ranking
            # A picker's first draw is its order of ties, which is then everyone's.
            purpose = "ties" if ranking.picks else "ranking"
            self._rankings[name] = seen.ranked(told, at["k"], (purpose, *self._key))
        return self._rankings[name]

    def _judging(self, block: Block, watch: Watch) -> Delayed:
        entries = defaultdict(list)
        for position, at in _results(block):
            entries[at["infection"]].append(Entered(position, self._ranked(at).result, at["k"]))
        cases = [(self._truths[infection].result, each) for infection, each in entries.items()]
        return step(judge, self._true.shared, literal(block), literal(cases))


def _results(block: Block) -> Iterator[tuple[tuple[int, ...], dict[str, Any]]]:
    """The position and the labels of each wanted result."""
    for position in np.argwhere(block.wanted).tolist():
        labels = zip(block.table.dims, position, strict=True)
        yield tuple(position), {axis: block.axes[axis][place] for axis, place in labels}
