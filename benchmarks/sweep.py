"""Whole sweeps, with the cluster and the store, and what one driver can keep up with."""

import itertools
from functools import partial
from pathlib import Path

import spreadlab as sl
from benchmarks.cases import Case, Race, command

GRID = {
    "networks": ["er", "ba"],
    "beta": [0.5, 0.75, 0.95],
    "r": [0.1, 0.2, 0.3],
    "modification": ["add", "hide", "fluctuate"],
    "d_J": [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7],
}
CELLS_A_SEED = 2 * 3 * 3 * 3 * 8
_stores = itertools.count()


def sweep_of(scratch: Path, seeds: int, **how: object) -> None:
    store = scratch / f"{next(_stores)}.zarr"
    sl.sweep(**GRID, seeds=seeds, store=store, progress=False, **how)


def grid_on_one_worker(scratch: Path, seeds: int = 100) -> Race:
    """The rival is the same work with no cluster and no store, which shows their share."""
    bare = partial(sl.sweep, **GRID, seeds=seeds // 2, client="serial", progress=False)
    return Race(
        partial(sweep_of, scratch, seeds, workers=1),
        {"itself, serial and in memory": (bare, seeds // 2 * CELLS_A_SEED)},
        units=seeds * CELLS_A_SEED,
        warm_up=partial(sweep_of, scratch, 1, client="serial"),
    )


def grid_on_two_workers(scratch: Path, seeds: int = 150) -> Race:
    return Race(
        partial(sweep_of, scratch, seeds, workers=2),
        {"itself, on 1 worker": partial(sweep_of, scratch, seeds, workers=1)},
        units=seeds * CELLS_A_SEED,
        warm_up=partial(sweep_of, scratch, 1, client="serial"),
    )


def one_cell(scratch: Path) -> Race:
    return Race(lambda: sl.cell("er", d_J=0.3, seed=7).compute())


def small_sweep(scratch: Path) -> Race:
    return Race(lambda: sl.sweep("er", d_J=[0, 0.3], seeds=10, progress=False))


def large_sweep(scratch: Path) -> Race:
    run = partial(sl.sweep, d_J=0.3, r=0.1, methods=["gmla", "pearson"], progress=False)
    large = [{"name": "ba", "N": 100_000}]
    return Race(
        partial(run, large, r=0.01, seeds=10), units=10, warm_up=partial(run, "ba", seeds=1)
    )


def quickstart(scratch: Path) -> Race:
    return Race(lambda: command("run", "quickstart", "--out", scratch / f"{next(_stores)}.zarr")())


CASES = [
    Case("a cell of the paper's grid (er, ba), 1 worker, all in", "paper", grid_on_one_worker),
    Case("the same on 2 workers, wall time", "paper", grid_on_two_workers),
    Case("`sl.cell(...).compute()`", "paper", one_cell),
    Case("`sl.sweep` of 20 cells, cluster start included", "small", small_sweep),
    Case("a cell at N = 100,000, GMLA and Pearson, 2 workers", "large", large_sweep),
    Case("`spreadlab run quickstart`, kernels cached", "small", quickstart),
    Case("`spreadlab --help`", "small", lambda scratch: Race(command("--help"))),
]
