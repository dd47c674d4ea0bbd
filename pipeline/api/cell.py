"""`cell`."""

from typing import Any

import xarray as xr
from dask.delayed import Delayed

from spreadlab.engine.blocks import Block
from spreadlab.engine.calls import Watch
from spreadlab.engine.job import literal, new_family
from spreadlab.kinds.localization import stages
from spreadlab.kinds.localization.axes import PAPER_METHODS
from spreadlab.kinds.localization.plan import LocalizationPlan, chain
from spreadlab.kinds.localization.trials import Setup, Trials
from spreadlab.kinds.registry import study_of
from spreadlab.storage.results import as_dataset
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

    The settings are those of `sweep`, with one value each.

    Args:
        network: a name, a path or a graph.
        beta: the infection rate, in (0, 1].
        r: the share of the nodes that observe, in (0, 1].
        modification: how the map is made wrong, such as "hide".
        d_J: how wrong it is made, as a Jaccard distance in [0, 1).
        seed: the trial's number.
        methods: built-in locators and functions; by default "lptva", "gmla" and "pearson".
        spread: "si", "sir", "delays" or a function.
        placement: how observers are chosen.
        observers: how many there are, in place of `r`.
        stop_time: how long after its start the spread is looked at.
        stop_share: or the share of the nodes at which it is.
        snapshot: whether methods see who is infected, in place of observers' times.
        clock_noise: the standard deviation of the error in each observer's time.
        told_beta: the β that methods are told, if not the true one.
        told_delay_mean: the mean delay of a link that they are told, likewise.
        told_delay_spread: its standard deviation, likewise.
        directed: whether links have direction. By default, if the network declares it.
        weights: "strength" or "length" to use the links' weights.
        cpu_time: whether to time each method.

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
    ds = as_dataset(table, trials.block.axes, stages.score(trials).variables)
    return ds.squeeze(table.dims[:-1])


def one_cell(network: Any, *, seed: int = 0, **settings: Any) -> tuple[Setup, Block]:
    plan, *others = study_of(
        {"localization": {**settings, "networks": [network], "seeds": [seed]}}
    ).plans
    assert isinstance(plan, LocalizationPlan)
    if others or any(len(plan.axes[axis]) > 1 for axis in plan.cells.dims[:-1]):
        raise InputError("a cell has one value of each setting: for several, use sweep")
    block = Block.whole(plan.cells, plan.axes)
    block.wanted[:] = plan.wanted(plan.cells)
    return plan.setup(*plan.axes["network"], raises=True), block
