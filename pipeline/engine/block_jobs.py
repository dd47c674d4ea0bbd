"""A table's pending results as a stream of jobs, a block each."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from dask.delayed import Delayed

from spreadlab.engine.blocks import Block, Pace
from spreadlab.engine.calls import Watch
from spreadlab.engine.executors import Executor
from spreadlab.engine.job import Job
from spreadlab.engine.kind import Plan
from spreadlab.engine.ledger import Failure, Ledger
from spreadlab.storage.schema import State, Table


class Computed(NamedTuple):
    """A block's variables with its state, what failed, and the time that it all took."""

    variables: dict[str, np.ndarray]
    failures: Sequence[Failure] = ()
    seconds: float = 0.0


@dataclass(frozen=True)
class BlockJobs:
    """How to compute blocks of one plan. `task` must give a `Computed`.

    Blocks are cut along the axes of `order` in turn, so put first those that share least work.
    """

    plan: Plan
    ledger: Ledger
    executor: Executor
    task: Callable[[Block, Watch], Delayed]
    order: Sequence[str]
    pace: Pace

    def jobs(self, table: Table, **labels: list[Any]) -> Iterator[Job]:
        """The state is read a slab at a time, so a grid of any size takes little memory."""
        for pending in self.ledger.pending(self.plan, table, **labels):
            yield from self.jobs_for(pending)

    def jobs_for(self, pending: Block) -> Iterator[Job]:
        for block in pending.cut(self.order, lambda: self.pace.size):
            yield _BlockJob(self, block)


class _BlockJob(Job):
    def __init__(self, source: BlockJobs, block: Block) -> None:
        self._source, self._block = source, block

    def task(self) -> Delayed:
        return self._source.task(self._block, self.watch)

    def finish(self, result: Computed) -> None:
        source = self._source
        source.ledger.record(source.plan, self._block, result.variables)
        for failure in result.failures:
            source.ledger.fail(failure)
        source.pace.learn(self._block.size, result.seconds, source.executor.threads)

    def give_up(self, cause: str) -> None:
        block = self._block
        state = np.where(block.wanted, np.int8(State.FAILED), np.int8(State.UNASKED))
        failure = Failure(block.first_of(block.wanted), cause, int(block.wanted.sum()))
        # Taking no time, it makes the next blocks larger: a grid that always crashes ends soon.
        self.finish(Computed({block.table.state: state}, [failure]))

    def halves(self) -> list[Job]:
        return [_BlockJob(self._source, half) for half in self._block.halves(self._source.order)]

    def without(self, labels: Mapping[str, Any], cause: str) -> Job | None:
        block, at = self._block, self._source.plan.at
        here = all(axis in block.axes or at.get(axis) == label for axis, label in labels.items())
        if not here or not (lost := block.at(labels)).any():
            return self
        _BlockJob(self._source, replace(block, wanted=lost)).give_up(cause)
        rest = replace(block, wanted=block.wanted & ~lost)
        return _BlockJob(self._source, rest) if rest.size else None
