"""`influence`."""

from collections.abc import Collection
from typing import Any

import xarray as xr

from spreadlab.kinds.registry import run_of
from spreadlab.storage.store import Location


def influence(
    networks: Any,
    rankings: Any = None,
    *,
    spread: Any = None,
    infection: Any = None,
    k: Any = None,
    modification: Any = None,
    d_J: Any = 0,
    runs: Any = None,
    repeats: Any = None,
    directed: bool | None = None,
    weights: str | None = None,
    name: str | None = None,
    store: Location | None = None,
    client: Any = None,
    workers: int | None = None,
    recompute: Collection[str] = (),
    progress: bool = True,
) -> xr.Dataset:
    """Judge rankings by the outbreaks that their nodes start, on right and wrong maps.

    Every setting from `spread` to `runs` can be a list.

    Args:
        networks: names, paths or graphs; a dict gives them labels. A model such as "ba" draws a
            new graph for each repeat.
        rankings: a list, or a dict by label, of built-in rankings and pickers, your own functions,
            scores, or sets given as `{"nodes": [...]}`. By default they are degree, k_shell,
            betweenness, pagerank, eigenvector, gravity and voterank.
        spread: "sir" (the default), `{"name": "sir", "duration": 3}`, "weighted_cascade" or
            "threshold".
        infection: under "sir", the chance of infection in multiples of each network's epidemic
            threshold. By default 0.8, 1, 1.5 and 2. Under another spread the axis has just the
            label 1, which means nothing.
        k: how many of a ranking's top nodes are judged. By default 1, 10 and 50, cut down to
            the size of the smallest network or given set.
        modification: how the map is made wrong: "hide" (the default), "hide_connected", "add",
            "fluctuate" or your own function. Rankings see the map; outbreaks use the true network.
        d_J: the map's Jaccard distance from the true network, in [0, 1).
        runs: the outbreaks behind each influence and each reach, in each repeat. Default 1,000.
        repeats: a count, or a list. Each has its own outbreaks, maps and order of ties. Default 10.
        directed: whether a link leads only from its first end to its second. By default it does
            if the input declares so.
        weights: "strength" or "length" to use the weights, and to say what they mean.
        name: the group of the store that holds the results. Default "influence".
        store: a zarr store to create, resume or extend. Without one, results stay in memory.
        client: None for the current Client or else a local cluster; a Client, an address,
            SLURM settings, or "serial" to run in this thread.
        workers: the most cores to use, here or on SLURM. By default, all that are allowed.
        recompute: labels whose stored results are to be replaced.
        progress: whether to show a bar and the dashboard's address.

    Returns:
        `reach`, `imprecision` and `state` along (network, infection, modification, d_J, repeat,
        ranking, k). Without k: `kendall` (τ_b) and `kendall_a` with `ceiling` and `ceiling_a`,
        `monotonicity`, and the `chance` of infection. A picked set has no τ or monotonicity.
        `scorecard` gives their means and tests them.

    Raises:
        InputError: before anything runs, if k is more than a network's nodes, an infection comes
            to a chance above 1, or a given set has too few, unknown or repeated nodes.

    Example:
        >>> rankings = ["degree", "voterank"]
        >>> ds = influence("ba", rankings, k=[1, 10], runs=64, repeats=2, client="serial")
        >>> ds.reach.shape
        (1, 4, 1, 1, 2, 2, 2)
    """
    (results,) = run_of("influence", locals()).complete().values()
    return results
