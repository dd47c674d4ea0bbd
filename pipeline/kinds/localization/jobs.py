"""A grid's pending cells as a stream of jobs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from dask.delayed import Delayed

from spreadlab.engine.executors import Executor
from spreadlab.engine.job import Job, new_family, step
from spreadlab.engine.ledger import Failure, Ledger
from spreadlab.kinds.localization import stages
from spreadlab.kinds.localization.blocks import Block, Pace
from spreadlab.kinds.localization.grid import Grid
from spreadlab.kinds.localization.trials import Setup
from spreadlab.storage.group import Piece, blank
from spreadlab.storage.schema import CELLS, LOCALIZATION, State


def setup_of(grid: Grid, network: str, *, raises: bool) -> Setup:
    source = grid.networks[network]
    return Setup(source, grid.spread, grid.placement, grid.modifications, grid.methods, raises)


def chain(
    setup: Any, block: Block, family: str, score: Callable[..., Any] = stages.score
) -> Delayed:
    task = step(stages.build, setup, block, family=family)
    for stage in (stages.propagate, stages.perturb, stages.localize, score):
        task = step(stage, task, family=family)
    return task


def ask(grid: Grid, ledger: Ledger) -> None:
    ledger.ask(LOCALIZATION, CELLS, ledger.groups[LOCALIZATION.name].box(CELLS, grid.axes))


def jobs(grid: Grid, ledger: Ledger, executor: Executor, block_size: int | None) -> Iterator[Job]:
    """Reads the state a slab at a time, so a grid of any size takes little memory."""
    group = ledger.groups[LOCALIZATION.name]
    for network, sample in grid.samples.items():
        series = None
        for slab in group.slabs(CELLS, group.box(CELLS, grid.axes | {"network": [network]})):
            pending = Block(group.labels(CELLS, slab), group.get("state", slab) == State.PENDING)
            if not pending.n_cells:
                continue
            if series is None:
                setup = executor.share(setup_of(grid, network, raises=executor.raises))
                pace = Pace(grid.axes, sample, block_size)
                series = _Series(ledger, executor, setup, pace, new_family())
            for block in pending.cut(series.pace):
                yield _BlockJob(series, block)


@dataclass(frozen=True)
class _Series:
    """What the jobs of one network share."""

    ledger: Ledger
    executor: Executor
    setup: Any
    pace: Pace
    family: str


class _BlockJob(Job):
    def __init__(self, series: _Series, block: Block) -> None:
        self._series, self._block = series, block

    def task(self) -> Delayed:
        return chain(self._series.setup, self._block, self._series.family)

    def finish(self, result: stages.Scored) -> None:
        ledger = self._series.ledger
        box = ledger.groups[LOCALIZATION.name].box(CELLS, self._block.axes)
        ledger.record(LOCALIZATION, Piece(CELLS, box, result.variables))
        for failure in result.failures:
            ledger.fail(failure)
        self._series.pace.learn(self._block.n_cells, result.seconds, self._series.executor.threads)

    def give_up(self, cause: str) -> None:
        wanted = self._block.wanted
        variables = blank(CELLS, wanted.shape)
        variables["state"][wanted] = State.FAILED
        failure = Failure(self._block.name_of_first(wanted), cause, int(np.sum(wanted)))
        # Taking no time, it makes the next blocks larger: a grid that always crashes ends soon.
        self.finish(stages.Scored(variables, [failure], seconds=0))

    def halves(self) -> list[Job]:
        return [_BlockJob(self._series, half) for half in self._block.halves()]
