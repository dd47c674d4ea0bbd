"""Getting a network ranked, as it is or on a wrong map of it, before anything is measured."""

from collections import deque
from collections.abc import Callable, Collection, Generator, Hashable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from dask.delayed import Delayed

from spreadlab.engine.blocks import Block
from spreadlab.engine.calls import Watch
from spreadlab.engine.executors import Executor
from spreadlab.engine.job import Job, literal, new_family, step
from spreadlab.engine.kind import Plan
from spreadlab.engine.ledger import Failure, Ledger
from spreadlab.inputs.rankings import Ranking
from spreadlab.inputs.stage_functions import Modification
from spreadlab.storage.schema import State
from spreadlab.tasks.errors import Unreachable
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.ranked import Ranked
from spreadlab.tasks.influence.rankings.split import Split
from spreadlab.tasks.streams import stream

Key = tuple[Any, ...]  # of a random stream
# Jobs, and None while waiting for earlier ones.
Jobs = Iterator[Job | None]

# About 100 MB of rankings are kept for later plans. A job's own size counts as 200 scores.
_MOST_SCORES_KEPT, _SCORES_A_JOB = 12_000_000, 200


class Awaited(Job):
    """A job whose `result` later jobs need. With no `task` that result is there already.

    `at` holds its labels, and `failure` says why it has no result.
    """

    def __init__(
        self,
        task: Callable[[Watch], Delayed] | None,
        what: str = "",
        at: Mapping[str, Any] = {},
        result: Any = None,
    ) -> None:
        self._task, self._what, self.at, self.result = task, what, at, result
        self.sent = self.settled
        self.failure: str | None = None

    @property
    def settled(self) -> bool:
        return self._task is None

    def task(self) -> Delayed:
        assert self._task
        return self._task(self.watch)

    def finish(self, result: Any) -> None:
        self.result, self._task = result, None

    def give_up(self, cause: str) -> None:
        self.failure, self._task = f"{self._what} failed: {cause}", None

    def without(self, labels: Mapping[str, Any], cause: str) -> Job | None:
        if not labels.items() <= self.at.items():
            return self
        self.give_up(cause)
        return None


class RankedMap(Awaited):
    """A network as the rankings see it. Its result is None if the modification cannot get so far.

    `kept` holds rankings from plan to plan, so that a listed setting does not repeat them.
    """

    def __init__(
        self,
        source: Network | Callable[[Watch], Delayed],
        at: Mapping[str, Any],
        executor: Executor,
        kept: dict[Hashable, Awaited],
    ) -> None:
        task, network = (None, source) if isinstance(source, Network) else (source, None)
        super().__init__(task, f"the modification {at.get('modification')!r}", at, network)
        self.executor, self._kept = executor, kept
        self._drawless: dict[Hashable, Awaited] = {}

    @cached_property
    def shared(self) -> Any:
        return self.executor.share(self.result)

    def wrong(self, label: str, modification: Modification, d_J: float, key: Key) -> "RankedMap":
        """`key` names the graph and the repeat."""
        if d_J == 0 and modification.nothing_at_zero:
            return self
        at = {**self.at, "modification": label, "d_J": d_J}
        key = *key, modification.stream_name, d_J

        def task(watch: Watch) -> Delayed:
            return step(perturb, self.shared, literal((modification, d_J, key, watch, at)))

        return RankedMap(task, at, self.executor, self._kept)

    def ranked(self, ranking: Ranking, k: int, key: Key) -> Awaited:
        """Its result is a `Ranked`. A ranking that draws nothing is asked once, whatever `key`."""
        if ranking.given:
            return Awaited(None, result=ranking.given[self.at["network"]])
        graph, draws = (self.at["network"], self.result.fingerprint), ranking.draws and key
        name = graph, ranking.label, repr(ranking.identity), k * ranking.picks, draws
        job = self._drawless.get(name) or self._kept.get(name)
        if not job:
            at = {**self.at, "ranking": ranking.label}
            task = partial(self._ranking, ranking, k, key, at)
            job = Awaited(task, f"the ranking {ranking.label!r}", at)
        if not draws:
            self._drawless[name] = job
        if len(self._kept) * (self.result.n_nodes + _SCORES_A_JOB) < _MOST_SCORES_KEPT:
            self._kept[name] = job
        return job

    def _ranking(self, ranking: Ranking, k: int, key: Key, at: Any, watch: Watch) -> Delayed:
        if not ranking.split or len(parts := ranking.split.parts(self.result)) < 2:
            return step(rank, self.shared, literal((ranking, k, key, watch, at)))
        split, family = literal(ranking.split), new_family()
        results = [step(rank_part, self.shared, split, part, family=family) for part in parts]
        return step(rank_whole, self.shared, split, *results)


def perturb(network: Network, order: tuple[Modification, float, Key, Watch, Any]) -> Network | None:
    modification, d_J, key, watch, at = order
    try:
        with watch.opened() as recorder, recorder.call(["modification"], at):
            return modification.function(network, d_J, stream("wrong map", *key))
    except Unreachable:
        return None


def rank(network: Network, order: tuple[Ranking, int, Key, Watch, Any]) -> Ranked:
    ranking, k, key, watch, at = order
    with watch.opened() as recorder, recorder.call(["ranking"], at):
        return ranking.rank(at["network"], network, k, stream(*key))


def rank_part(network: Network, split: Split, part: range) -> np.ndarray:
    return split.compute(network, part)


def rank_whole(network: Network, split: Split, *parts: np.ndarray) -> Ranked:
    return Ranked(scores=split.combine(network, parts))


def awaiting(needed: Collection[Awaited]) -> Jobs:
    """Those that nobody has sent yet, and then None until all are settled."""
    for each in needed:
        if not each.sent:
            each.sent = True
            yield each
    for each in needed:
        while not each.settled:
            yield None


def once_ready(
    plan: Plan, ledger: Ledger, block: Block, needs: Mapping[Awaited, np.ndarray]
) -> Generator[Job | None, None, Block]:
    """Await what the marked results need. Record those that go without, and return the others."""
    yield from awaiting(needs)
    for job, marked in needs.items():
        if job.result is None and (lost := marked & block.wanted).any():
            state = np.int8(State.FAILED if job.failure else State.UNREACHABLE)
            ledger.record(plan, block, {block.table.state: state * lost})
            if job.failure:
                ledger.fail(Failure(block.first_of(lost), job.failure, block.table.count(lost)))
            block = replace(block, wanted=block.wanted & ~lost)
    return block


def by_trial(block: Block) -> Iterator[tuple[int, Block]]:
    """Each repeat or run that has wanted results, with a block of its own."""
    axis = block.table.trial
    for place, number in enumerate(block.axes[axis]):
        if (wanted := block.wanted.take([place], block.table.dims.index(axis))).any():
            yield number, replace(block, axes=block.axes | {axis: [number]}, wanted=wanted)


def in_turns(sources: Iterator[Jobs], most: Callable[[], int]) -> Jobs:
    """From several sources at once, so that workers have jobs while one of them waits."""
    active: deque[Jobs] = deque()
    waiting = 0
    while True:
        if len(active) < most() and (source := next(sources, None)):
            active.append(source)
            waiting = 0
        elif not active:
            return
        elif waiting >= len(active):
            waiting = 0
            yield None
        elif (job := next(active[0], False)) is False:
            active.popleft()
        elif isinstance(job, Job):
            waiting = 0
            yield job
        else:
            waiting += 1
            active.rotate(-1)
