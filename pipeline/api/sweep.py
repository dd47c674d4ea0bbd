"""`sweep`, `cell` and `simulate`."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from dask.delayed import Delayed

from spreadlab.engine.job import literal, new_family
from spreadlab.engine.runs import Run
from spreadlab.engine.study import Study
from spreadlab.kinds.localization import stages
from spreadlab.kinds.localization.blocks import Block
from spreadlab.kinds.localization.jobs import chain, setup_of
from spreadlab.kinds.localization.trials import Setup, Trials
from spreadlab.storage.group import as_dataset
from spreadlab.storage.schema import CELLS
from spreadlab.storage.store import Location
from spreadlab.tasks.errors import InputError, Unreachable
from spreadlab.tasks.graph.network import Network


def sweep(
    networks: Any,
    *,
    store: Location | None = None,
    client: Any = None,
    workers: int | None = None,
    block_size: int | None = None,
    recompute: Collection[str] = (),
    progress: bool = True,
    **grid: Any,
) -> xr.Dataset:
    """Run every combination of the settings, and return the results in the order asked for.

    Args:
        networks: names, paths or graphs; a dict gives them labels, and can hold generators.
        beta: infection rates in (0, 1]. Default 0.95.
        r: observer densities in (0, 1]. Default 0.3.
        modification: how the map is made wrong. Default "hide".
        d_J: Jaccard distances in [0, 1). Default 0.
        seeds: a count, or a list. Default 100.
        methods: default "lptva", "gmla" and "pearson".
        spread: "si", or a callable.
        placement: how observers are chosen. Default "random".
        store: a zarr store to create, resume or extend. Without one, results stay in memory.
        client: None for the current Client or else a local cluster; a Client, an address,
            SLURM settings, or "serial" to run in this thread.
        workers: the most cores to use, here or on SLURM. Default: all that are allowed.
        block_size: the most cells in one chain of tasks. Default: a few seconds' worth.
        recompute: labels whose stored results are to be replaced.
        progress: whether to show a bar and the dashboard's address.

    Returns:
        `precision`, `rank` and `state` along (network, beta, r, modification, d_J, seed, method),
        and `d_J_actual`, `largest_component` and `other_components` without the method.

    >>> ds = sweep("er", d_J=[0, 0.5], seeds=5, client="serial", progress=False)
    >>> ds.precision.shape
    (1, 1, 1, 1, 2, 5, 3)
    """
    study = Study.of({"localization": {"networks": networks, **grid}})
    run = Run(study, store, client, workers, block_size, recompute, progress)
    return run.complete().localization


def cell(network: Any, **settings: Any) -> Delayed:
    """One cell as a Dask chain: build → propagate → perturb → localize → score.

    Takes one `beta`, `r`, `modification`, `d_J` and `seed`, and the `methods`, `spread` and
    `placement` of `sweep`. It computes to that cell of a sweep's Dataset, along `method`.
    """
    setup, block = _one_cell(network, **settings)
    return chain(literal(setup), block, new_family(), score)


def score(trials: Trials) -> xr.Dataset:
    """The last stage, with its result labelled."""
    labelled = as_dataset(CELLS, trials.block.axes, stages.score(trials).variables)
    return labelled.squeeze(CELLS.dims[:-1])


@dataclass(frozen=True)
class Simulation:
    """One cell, up to the point where a method takes over. Nodes are given by number.

    Attributes:
        network: the graph that the spread ran on.
        modified: the graph that methods see.
        source: where the spread began.
        arrival: when each node was reached, counting from the start.
        observers, times, beta: what methods see; the earliest time is 0.
    """

    network: Network
    modified: Network
    source: int
    arrival: np.ndarray
    observers: np.ndarray
    times: np.ndarray
    beta: float

    @property
    def source_label(self) -> Any:
        return self.network.labels[[self.source]].tolist()[0]

    @property
    def observations(self) -> pd.Series:
        """The observers' times by label, as `locate` takes them."""
        index = pd.Index(self.network.labels[self.observers], name="node", tupleize_cols=False)
        return pd.Series(self.times, index, name="time")


def simulate(network: Any, **settings: Any) -> Simulation:
    """The graphs, source and observations of the cell that `cell` names, to debug a method on.

    >>> trial = simulate("er", beta=0.95, r=0.3, modification="hide", d_J=0.3, seed=7)
    >>> len(trial.observers), trial.modified.n_edges < trial.network.n_edges
    (300, True)
    """
    trials = stages.perturb(stages.propagate(stages.build(*_one_cell(network, **settings))))
    if not trials.maps:
        axes = trials.block.axes
        raise Unreachable(
            f"{axes['modification'][0]} cannot reach d_J = {axes['d_J'][0]} on this seed's graph"
        )
    world, report = trials.worlds[0], trials.reports[0, 0, 0]
    return Simulation(
        world.network,
        trials.maps[0].network,
        world.source,
        trials.times[0, 0],
        report.observers,
        report.times,
        trials.block.axes["beta"][0],
    )


def _one_cell(network: Any, *, seed: int = 0, **settings: Any) -> tuple[Setup, Block]:
    if "seeds" in settings:
        raise InputError("a cell has one seed: pass seed, not seeds")
    study = Study.of({"localization": {**settings, "networks": [network], "seeds": [seed]}})
    (grid,) = study.grids
    if grid.n_cells > 1:
        raise InputError("a cell has one beta, r, modification and d_J: for several, use sweep")
    return setup_of(grid, *grid.networks, raises=True), Block.whole(grid.axes)
