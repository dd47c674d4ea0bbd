"""What a block carries from one stage to the next. Everything is found by its labels."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from spreadlab.engine.blocks import Block
from spreadlab.engine.calls import Recorder, Watch
from spreadlab.engine.job import cause_of
from spreadlab.engine.kind import Axis
from spreadlab.engine.ledger import Failure
from spreadlab.kinds.localization.axes import INPUTS
from spreadlab.kinds.localization.metrics import Metric
from spreadlab.storage.schema import State
from spreadlab.tasks.errors import Unreachable
from spreadlab.tasks.localization.observations import Delay
from spreadlab.tasks.streams import stream

# A label for each of some axes.
Labels = Mapping[str, Any]


@dataclass(frozen=True)
class Setup:
    """What all the blocks of one network have in common.

    Attributes:
        at: the label of each optional axis.
        chosen: axis → label → the network, spread, locator and so on.
        told: for each β, what the methods learn of the spread: a β and a link's delay.
        unused: the axes that must not change the draws, since they play no part.
        alone: each call of a locator shares nothing with the others, so that it can be timed.
        raises: no exception is caught.
    """

    axes: Sequence[Axis]
    metrics: Sequence[Metric]
    at: Labels
    chosen: dict[str, dict[str, Any]]
    told: dict[float, tuple[float | None, Delay | None]]
    unused: tuple[str, ...]
    alone: bool
    raises: bool

    @cached_property
    def entering(self) -> dict[str, list[Axis]]:
        return {step: [axis for axis in self.axes if axis.stage == step] for step in INPUTS}

    def worth_naming(self, at: Labels) -> Labels:
        return {axis: label for axis, label in at.items() if axis not in self._at_default}

    @cached_property
    def _at_default(self) -> set[str]:
        return {axis.name for axis in self.axes if self.at.get(axis.name, ...) == axis.default}

    @cached_property
    def varying(self) -> dict[str, list[str]]:
        """The axes along which each step's products differ within a block."""
        return {
            step: [
                axis.name for axis in self.axes if axis.stage in inputs and axis.name not in self.at
            ]
            for step, inputs in INPUTS.items()
        }


class Made(NamedTuple):
    """A step's product, and the flat positions of the results that need it."""

    product: Any
    at: Labels
    results: list[Any]


@dataclass
class Trials:
    setup: Setup
    block: Block
    watch: Watch
    state: np.ndarray
    seconds: float = 0.0
    failures: list[Failure] = field(default_factory=list)
    made: dict[str, dict[Any, Made]] = field(default_factory=dict)
    recorder: Recorder = field(default_factory=Recorder)

    def chosen(self, axis: str, at: Labels) -> Any:
        return self.setup.chosen[axis][at[axis]]

    def product(self, step: str, at: Labels) -> Any:
        """What an earlier step made for the cell with these labels."""
        return self.made[step][itemgetter(*self.setup.varying[step])(at)].product

    def by_result(self, step: str) -> dict[int, Made]:
        return {result: made for made in self.made[step].values() for result in made.results}

    def pending(self, step: str) -> list[tuple[Labels, list[int]]]:
        """The labels of each product that is needed, and the results that need it."""
        axes, left = self.setup.varying[step], np.flatnonzero(self.state == State.PENDING)
        results = defaultdict(list)
        columns = (self.block.labels(axis, left) for axis in axes)
        for result, labels in zip(left.tolist(), zip(*columns, strict=True), strict=True):
            results[labels].append(result)
        fixed = self.setup.at
        return [({**dict(zip(axes, key, strict=True)), **fixed}, results[key]) for key in results]

    def make(self, step: str, function: Callable[["Trials", Labels], Any]) -> None:
        """Make each of the step's products once, for all the cells that use it."""
        made = self.made[step] = {}
        for at, results in self.pending(step):
            with self.attempt(step, at, results):
                product = self.changed(step, at, function(self, at))
                made[itemgetter(*self.setup.varying[step])(at)] = Made(product, at, results)

    def changed(self, step: str, at: Labels, product: Any) -> Any:
        """By the axes that bring their own code. Their labels share draws, so curves are paired."""
        for axis in self.setup.entering[step]:
            if axis.apply and at[axis.name] != axis.default:
                world = product if step == "build" else self.product("build", at)
                draws = stream(axis.name, *world.key, *self.numbers(step, at))
                product = axis.apply(product, at[axis.name], draws)
        return product

    def numbers(self, step: str, at: Labels) -> list[Any]:
        """The numbers that key a step's draws, after its world's key. Optional axes stay out."""
        varying, of_world = self.setup.varying[step], self.setup.varying["build"]
        left_out = (*of_world, *self.setup.chosen, *self.setup.unused)
        return [at[axis] for axis in varying if axis not in left_out]

    @contextmanager
    def attempt(self, step: str, at: Labels, results: list[int]) -> Iterator[None]:
        """If the work fails, settle the results that depend on it, and let the rest go on."""
        called = [axis.name for axis in self.setup.entering[step] if axis.choose]
        try:
            with self.recorder.call(called, self.setup.worth_naming(at)):
                yield
        except Unreachable:
            self.state.flat[results] = State.UNREACHABLE
        except Exception as error:
            if self.setup.raises:
                raise
            self.state.flat[results] = State.FAILED
            first = {
                axis: self.block.labels(axis, np.array(results))[0]
                for axis in self.block.table.dims
            }
            self.failures.append(Failure(first, cause_of(error), len(results)))
