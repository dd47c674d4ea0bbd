"""A plain grid of cells: its checks, its jobs and its cost."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from statistics import fmean
from typing import Any

import numpy as np
from dask.delayed import Delayed

from spreadlab.engine.audit import CHECKSUM
from spreadlab.engine.block_jobs import Series
from spreadlab.engine.blocks import Block, Pace
from spreadlab.engine.calls import Watch
from spreadlab.engine.executors import Executor
from spreadlab.engine.job import Job, literal, new_family, step
from spreadlab.engine.kind import Plan, Variant
from spreadlab.engine.ledger import Ledger
from spreadlab.kinds.localization import stages
from spreadlab.kinds.localization.axes import INPUTS
from spreadlab.kinds.localization.metrics import Metric
from spreadlab.kinds.localization.trials import Setup
from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.localization.build import connected

# Cells times nodes: about ten seconds of built-in methods.
_WORTH_PROCESSES = 10_000_000


def chain(
    setup: Any, family: str, block: Block, watch: Watch, score: Callable[..., Any] = stages.score
) -> Delayed:
    task = step(stages.build, setup, block, watch, family=family)
    for stage in (stages.propagate, stages.perturb, stages.localize, score):
        task = step(stage, task, family=family)
    return task


class Grid(Plan):
    def __init__(self, variant: Variant, metrics: list[Metric]) -> None:
        super().__init__(variant)
        self.requested = frozenset({"cpu_time"} if self.options["cpu_time"] else ())
        for label, sample in self.samples.items():
            if sample.n_nodes < 2:
                raise InputError(f"network {label!r} has no links, so nothing can spread on it")
        (self._spread,) = self.chosen["spread"].values()
        self._told = {
            label: {beta: self._spread.told(sample, beta) for beta in self.axes["beta"]}
            for label, sample in self.samples.items()
        }
        self._check_delay()
        (self.cells,) = self.tables
        # Only a user's function can change unseen.
        skipped = () if self.own else (CHECKSUM,)
        self._metrics = [
            each
            for each in metrics
            if each.name in self.cells.variables and each.name not in skipped
        ]
        nodes = fmean(sample.n_nodes for sample in self.samples.values())
        self.weight = self.count(self.cells) * nodes / _WORTH_PROCESSES

    @cached_property
    def samples(self) -> dict[str, Network]:
        return {label: connected(each.draw(0)) for label, each in self.chosen["network"].items()}

    def _check_delay(self) -> None:
        needy = [label for label, each in self.chosen["locator"].items() if each.needs.delay]
        if needy and any(
            delay is None for each in self._told.values() for _, delay in each.values()
        ):
            raise InputError(
                f"{' and '.join(needy)} must know how long a link takes, and the spread "
                f"{self.at['spread']!r} does not say. Give its mean and standard deviation, as in "
                '{"function": ..., "delay_mean": 4, "delay_spread": 1}, or use methods that need '
                "none, such as pearson and robust"
            )

    def identity(self, axis: str, label: str) -> dict[str, Any]:
        identity = super().identity(axis, label)
        if axis == "spread" and not any(map(self._spread.uses_beta, self.samples.values())):
            return identity | {"ignores": ["beta"]}
        return identity

    def setup(self, network: str, *, raises: bool) -> Setup:
        chosen = self.chosen | {"network": {network: self.chosen["network"][network]}}
        alone = "cpu_time" in self.requested
        return Setup(
            self.kind.axes, self._metrics, self.at, chosen, self._told[network], alone, raises
        )

    def jobs(self, ledger: Ledger, executor: Executor) -> Iterator[Job]:
        # Cut where the halves share least: a seed's cells share a graph, and a map's its searches.
        order = [
            axis.name
            for stage in INPUTS["localize"]
            for axis in self.kind.axes
            if axis.stage == stage and axis.name in self.axes
        ]
        a_map = math.prod(
            len(self.axes[axis.name])
            for axis in self.kind.axes
            if axis.name in self.axes and axis.stage in ("propagate", "observe")
        )
        for network, sample in self.samples.items():
            if not any(ledger.pending(self, self.cells, network=[network])):
                continue
            setup = executor.share(self.setup(network, raises=executor.raises))
            bytes_a_cell = (
                8 * sample.n_nodes * len(self.axes["locator"]) + 40 * sample.n_edges / a_map
            )
            pace = Pace(a_map, bytes_a_cell, executor.block_size)
            series = Series(
                self, ledger, executor, partial(chain, setup, new_family()), order, pace
            )
            yield from series.jobs(self.cells, network=[network])

    def seconds(self) -> float:
        """Scaled up from one modified graph of each network and modification."""
        seeds, d_J = self.axes["seed"], sorted(self.axes["d_J"])
        sample = self.axes | {"seed": seeds[:1], "d_J": [d_J[len(d_J) // 2]]}
        seconds = 0.0
        for network in self.samples:
            block = Block.whole(self.cells, sample | {"network": [network]})
            task = chain(literal(self.setup(network, raises=False)), new_family(), block, Watch())
            # The first pass compiles.
            seconds += min(task.compute(scheduler="synchronous").seconds for _ in range(2))
        return seconds * len(seeds) * len(d_J)

    def remarks(self, ledger: Ledger) -> Iterator[str]:
        kept: dict[str, list[np.ndarray]] = {label: [] for label in self.samples}
        for labels, values in ledger.values(self, self.cells, "kept"):
            by_seed = np.moveaxis(values, self.cells.dims.index("seed"), 0)
            kept[labels["network"][0]].append(np.fmin.reduce(by_seed.reshape(len(by_seed), -1), 1))
        for label, parts in kept.items():
            shares = np.concatenate(parts)
            if (cropped := shares[shares < 1]).size:
                yield (
                    f"{ledger.title(self, label)} is not connected on {len(cropped):,} of "
                    f"{len(shares):,} seeds: using its largest component, {cropped.min():.1%} to "
                    f"{cropped.max():.1%} of the nodes."
                )
