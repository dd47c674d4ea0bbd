"""`cell`."""

from typing import Any

import xarray as xr
from dask.delayed import Delayed

from spreadlab.engine.blocks import Block
from spreadlab.engine.calls import Watch
from spreadlab.engine.job import literal, new_family
from spreadlab.kinds.localization import stages
from spreadlab.kinds.localization.grid import Grid, chain
from spreadlab.kinds.localization.trials import Setup, Trials
from spreadlab.kinds.table import study_of
from spreadlab.storage.results import labelled
from spreadlab.tasks.errors import InputError


def cell(network: Any, **settings: Any) -> Delayed:
    """One cell as a Dask chain: build → propagate → perturb → localize → score.

    Takes one `beta`, `r`, `modification`, `d_J` and `seed`, and the `methods`, `spread` and
    `placement` of `sweep`. It computes to that cell of a sweep's Dataset, along `locator`.
    """
    setup, block = one_cell(network, **settings)
    return chain(literal(setup), new_family(), block, Watch(), score)


def score(trials: Trials) -> xr.Dataset:
    """The last stage, with its result labelled."""
    table = trials.block.table
    ds = labelled(table, trials.block.axes, stages.score(trials).variables)
    return ds.squeeze(table.dims[:-1])


def one_cell(network: Any, *, seed: int = 0, **settings: Any) -> tuple[Setup, Block]:
    if "seeds" in settings:
        raise InputError("a cell has one seed: pass seed, not seeds")
    grid, *others = study_of(
        {"localization": {**settings, "networks": [network], "seeds": [seed]}}
    ).plans
    assert isinstance(grid, Grid)
    if others or grid.count(grid.cells) > 1:
        raise InputError("a cell has one value of each setting: for several, use sweep")
    return grid.setup(*grid.axes["network"], raises=True), Block.whole(grid.cells, grid.axes)
