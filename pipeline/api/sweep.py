"""`sweep`."""

from collections.abc import Collection
from typing import Any

import xarray as xr

from spreadlab.kinds.localization.axes import PAPER_METHODS
from spreadlab.kinds.registry import run_of
from spreadlab.storage.store import Location


def sweep(
    networks: Any,
    *,
    beta: Any = 0.95,
    r: Any = 0.3,
    modification: Any = "hide",
    d_J: Any = 0,
    seeds: Any = 100,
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
    name: str = "localization",
    store: Location | None = None,
    client: Any = None,
    workers: int | None = None,
    block_size: int | None = None,
    recompute: Collection[str] = (),
    progress: bool = True,
) -> xr.Dataset:
    """Run every combination of the settings, and return the results in the order asked for.

    Each setting from `networks` to `told_delay_spread` takes one value or a list. So do the
    settings of a network, spread or method, as in `{"name": "er", "N": [500, 1000]}`.

    Args:
        networks: names, paths or graphs; a dict gives them labels, and can hold generators.
        beta: infection rates in (0, 1].
        r: observer densities in (0, 1].
        modification: how the map is made wrong: "add", "hide", "hide_connected", "fluctuate",
            "none" or a function.
        d_J: how wrong it is made, as Jaccard distances in [0, 1).
        seeds: a count of trials, or a list of their numbers.
        methods: built-in locators and functions; by default "lptva", "gmla" and "pearson". The
            results' axis for them is `locator`.
        spread: "si", "sir" (with a `recovery`), "delays" (with a `distribution`, `mean` and `sd`)
            or a function.
        placement: how observers are chosen: "random", "coverage", "k_median" or any ranking.
        observers: how many there are, in place of `r`.
        stop_time: how long after its start the spread is looked at. By default, at its end.
        stop_share: or as soon as this share of the nodes has been infected, if that is sooner.
        snapshot: whether methods see which of all the nodes have been infected, in place of
            observers' times. Methods that need times are then left out.
        clock_noise: the standard deviation of a normal error in each observer's time.
        told_beta: the β that methods are told. By default, the true one.
        told_delay_mean: the mean delay of a link that they are told, likewise.
        told_delay_spread: the standard deviation of that delay that they are told, likewise.
        directed: whether links have direction. By default, where a network declares it.
        weights: "strength" or "length" to use the links' weights.
        cpu_time: whether to time each method on each trial, with no work shared between calls.
        name: the results' group in the store, and their chapter in the report.
        store: a zarr store to create, resume or extend. Without one, results stay in memory.
        client: None for the current Client or else a local cluster; a Client, an address,
            SLURM settings, or "serial" to run in this thread.
        workers: the most cores to use, here or on SLURM. By default, all that are allowed.
        block_size: the most cells in one chain of tasks. By default, a few seconds' worth.
        recompute: labels whose stored results are to be replaced.
        progress: whether to show a bar and the dashboard's address.

    Returns:
        `precision`, `rank`, `distance`, `in_set`, `set_size` and `state`, along (network, beta, r,
        modification, d_J, seed, locator). Any other setting that was given as a list is an axis of
        its own name, after `network`. `reached`, `kept`, `d_J_actual`, `largest_component` and
        `other_components` are the same for every method, and have no `locator`.

    Raises:
        InputError: if a setting is wrong, or the store holds results that were made differently.
        ClusterError: if the cluster cannot do the work. What was finished is kept.

    Example:
        >>> ds = sweep("er", d_J=[0, 0.5], seeds=5, client="serial", progress=False)
        >>> ds.precision.shape
        (1, 1, 1, 1, 2, 5, 3)
    """
    (results,) = run_of("localization", locals()).complete().values()
    return results
