"""A plain grid of cells: its checks, its jobs and its cost."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from statistics import fmean
from typing import Any

import numpy as np
from dask.delayed import Delayed

from spreadlab.engine.audit import CHECKSUM
from spreadlab.engine.block_jobs import BlockJobs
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
from spreadlab.storage.schema import Table
from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.localization.build import connected
from spreadlab.tasks.localization.localize import NEEDS
from spreadlab.tasks.localization.observations import Delay

# Cells times nodes: about ten seconds of built-in methods.
_WORTH_PROCESSES = 10_000_000


def chain(
    setup: Any, family: str, block: Block, watch: Watch, score: Callable[..., Any] = stages.score
) -> Delayed:
    task = step(stages.build, setup, block, watch, family=family)
    for stage in (stages.propagate, stages.perturb, stages.localize, score):
        task = step(stage, task, family=family)
    return task


class LocalizationPlan(Plan):
    def __init__(self, variant: Variant, metrics: list[Metric]) -> None:
        super().__init__(variant)
        self.requested = frozenset({"cpu_time"} if self.options["cpu_time"] else ())
        for label, sample in self.samples.items():
            if sample.n_nodes < 2:
                raise InputError(f"network {label!r} has no links, so nothing can spread on it")
            if (self.at["observers"] or 0) > sample.n_nodes:
                raise InputError(
                    f"network {label!r} has {sample.n_nodes:,} nodes, too few for "
                    f"{self.at['observers']:,} observers"
                )
        (self._spread,) = self.chosen["spread"].values()
        self._told = {
            label: {beta: self._telling(sample, beta) for beta in self.axes["beta"]}
            for label, sample in self.samples.items()
        }
        (self.cells,) = self.tables
        self._left_out = self._unable()
        self._able = [label for label in self.axes["locator"] if label not in self._left_out]
        if not self._able:
            raise InputError(self._why_left_out())
        self._check_delay()
        self._check_snapshot()
        if not np.any(self.wanted(self.cells)):
            raise InputError("the modification none leaves the map as it is, so d_J must be 0")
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

    def _telling(self, network: Network, beta: float) -> tuple[float | None, Delay | None]:
        """What the methods are told. No truth reaches them beside a falsehood."""
        told_beta, mean, deviation = (
            self.at[f"told_{what}"] for what in ("beta", "delay_mean", "delay_spread")
        )
        rate, delay = self._spread.told(network, told_beta or beta)
        if told_beta and (rate is None or delay is None) and not network.weighting:
            rate, delay = told_beta, Delay.of_si(told_beta)
        if mean is None and deviation is None:
            return rate, delay
        if delay is None and None in (mean, deviation):
            raise InputError(
                f"the spread {self.at['spread']!r} does not say how long a link takes: give both "
                "told_delay_mean and told_delay_spread"
            )
        if rate and mean and not told_beta:
            rate = min(1 / mean, 1.0)
        true = delay or Delay(mean, deviation**2)
        return rate, Delay(mean or true.mean, true.variance if deviation is None else deviation**2)

    def wanted(self, table: Table) -> np.ndarray:
        """Not a method that is unable, nor a d_J above 0 with no modification."""

        def along(axis: str, marks: list[bool]) -> np.ndarray:
            return np.reshape(marks, [-1 if each == axis else 1 for each in table.dims])

        modifications = [self.chosen["modification"][label] for label in self.axes["modification"]]
        modifies = along("modification", [not each.nothing_ever for each in modifications])
        able = along("locator", [label in self._able for label in self.axes["locator"]])
        return able & (modifies | along("d_J", [d_J == 0 for d_J in self.axes["d_J"]]))

    def _unable(self) -> dict[str, str]:
        """The methods that need what this grid does not give, and what to do about each."""
        rates = [rate for each in self._told.values() for rate, _ in each.values()]
        unable = {}
        for label, locator in self.chosen["locator"].items():
            if self.at["snapshot"] and not locator.needs.snapshots:
                others = ", ".join(name for name, needs in NEEDS.items() if needs.snapshots)
                unable[label] = (
                    f"a snapshot has no times. Choose among {others}, or a method of yours that "
                    "names `snapshot`"
                )
            elif locator.needs_beta and None in rates and (why := self._spread.why_no_beta):
                unable[label] = f"{why}. A method can take `delay` in its place"
        return unable

    def _why_left_out(self) -> str:
        reasons = "; ".join(dict.fromkeys(self._left_out.values()))
        return f"{', '.join(self._left_out)} cannot run where {reasons}"

    def _check_snapshot(self) -> None:
        never_stopped = self.at["stop_time"] is None and self.at["stop_share"] == 1
        if self.at["snapshot"] and never_stopped and self._spread.reaches_all:
            raise InputError(
                "a snapshot at the end of this spread shows everyone infected: give a stop_time, "
                "or a stop_share below 1"
            )

    def _check_delay(self) -> None:
        needy = [label for label in self._able if self.chosen["locator"][label].needs.delay]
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
        told, unused = self._told[network], self._spread.ignores
        return Setup(self.kind.axes, self._metrics, self.at, chosen, told, unused, alone, raises)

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
            block_jobs = BlockJobs(
                self, ledger, executor, partial(chain, setup, new_family()), order, pace
            )
            yield from block_jobs.jobs(self.cells, network=[network])

    def seconds(self) -> float:
        """Scaled up from one modified graph of each network and modification."""
        seeds, d_J = self.axes["seed"], sorted(self.axes["d_J"])
        sample = self.axes | {"seed": seeds[:1], "d_J": [d_J[len(d_J) // 2]]}
        seconds = 0.0
        for network in self.samples:
            block = Block.whole(self.cells, sample | {"network": [network], "locator": self._able})
            task = chain(literal(self.setup(network, raises=False)), new_family(), block, Watch())
            # The first pass compiles.
            seconds += min(task.compute(scheduler="synchronous").seconds for _ in range(2))
        return seconds * len(seeds) * len(d_J)

    def remarks(self, ledger: Ledger) -> Iterator[str]:
        if self._left_out:
            yield f"Left out: {self._why_left_out()}."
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
