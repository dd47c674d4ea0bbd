"""`sweep`."""

from collections.abc import Collection
from typing import Any

import xarray as xr

from spreadlab.engine.runs import Run
from spreadlab.kinds.table import study_of
from spreadlab.storage.store import Location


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
        `precision`, `rank` and `state` along (network, beta, r, modification, d_J, seed, locator),
        and `d_J_actual`, `largest_component` and `other_components` without the method.

    >>> ds = sweep("er", d_J=[0, 0.5], seeds=5, client="serial", progress=False)
    >>> ds.precision.shape
    (1, 1, 1, 1, 2, 5, 3)
    """
    study = study_of({"localization": {"networks": networks, **grid}})
    run = Run(study, store, client, workers, block_size, recompute, progress)
    (results,) = run.complete().values()
    return results
