"""`cell`."""

from typing import Any

import xarray as xr
from dask.delayed import Delayed

from spreadlab.engine.blocks import Block
from spreadlab.engine.calls import Watch
from spreadlab.engine.job import literal, new_family
from spreadlab.kinds.localization import stages
from spreadlab.kinds.localization.axes import PAPER_METHODS
from spreadlab.kinds.localization.grid import Grid, chain
from spreadlab.kinds.localization.trials import Setup, Trials
from spreadlab.kinds.registry import study_of
from spreadlab.storage.results import labelled
from spreadlab.tasks.errors import InputError


def cell(
    network: Any,
    *,
    beta: Any = 0.95,
    r: Any = 0.3,
    modification: Any = "hide",
    d_J: Any = 0,
    seed: int = 0,
    methods: Any = PAPER_METHODS,
    spread: Any = "si",
    placement: Any = "random",
    observers: Any = None,
    stop_time: Any = None,
    stop_share: Any = 1,
    snapshot: Any = False,
    clock_noise: Any = 0,
    told_beta: Any = None,
    told_delay_mean: Any = None,
    told_delay_spread: Any = None,
    directed: bool | None = None,
    weights: str | None = None,
    cpu_time: bool = False,
) -> Delayed:
    """One cell as a Dask chain: build → propagate → perturb → localize → score.

    It takes one `network`, one `seed`, any `methods`, and one value of each other setting of
    `sweep`, which explains them.

    Returns:
        What computes to that cell of a sweep's Dataset, along `locator`.

    Raises:
        InputError: if a setting is wrong, or has several values.

    Example:
        >>> cell("er", d_J=0.3, seed=7).compute().precision.dims
        ('locator',)
    """
    setup, block = one_cell(**locals())
    return chain(literal(setup), new_family(), block, Watch(), score)


def score(trials: Trials) -> xr.Dataset:
    """The last stage, with its result labelled."""
    table = trials.block.table
    ds = labelled(table, trials.block.axes, stages.score(trials).variables)
    return ds.squeeze(table.dims[:-1])


def one_cell(network: Any, *, seed: int = 0, **settings: Any) -> tuple[Setup, Block]:
    grid, *others = study_of(
        {"localization": {**settings, "networks": [network], "seeds": [seed]}}
    ).plans
    assert isinstance(grid, Grid)
    if others or any(len(grid.axes[axis]) > 1 for axis in grid.cells.dims[:-1]):
        raise InputError("a cell has one value of each setting: for several, use sweep")
    block = Block.whole(grid.cells, grid.axes)
    block.wanted[:] = grid.wanted(grid.cells)
    return grid.setup(*grid.axes["network"], raises=True), block
