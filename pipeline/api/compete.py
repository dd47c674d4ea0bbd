"""`compete`."""

from collections.abc import Collection
from typing import Any

import xarray as xr

from spreadlab.engine.runs import Run
from spreadlab.kinds.table import study_of
from spreadlab.storage.store import Location


def compete(
    networks: Any,
    rankings: Any = None,
    *,
    store: Location | None = None,
    client: Any = None,
    workers: int | None = None,
    recompute: Collection[str] = (),
    progress: bool = True,
    **contest: Any,
) -> xr.Dataset:
    """Play every pair of rankings with either priority, and run overlap and SIR beside it.

    Args:
        networks: names, paths or graphs; a dict gives them labels, and can hold generators.
        rankings: names, callables, Series or files of scores. Default: the paper's ten.
        protocol: "fair" (the default), "stated" or "published", or several. Any of a protocol's
            options can be a keyword too, as in `p=0.01`.
        repeats, sir_runs: counts, or lists. Default 10 each.
        challenger: play only this ranking's matches. If it is the only one, it meets the ten.
        target: nodes whose coverage is measured too; a dict gives them by network.
        seed: which graph a model draws, and which random numbers the repeats get. Default 0.
        redraw: draw a model's graph anew for each repeat, so that errors include the graph's.
        store, client, workers, recompute, progress: as for `sweep`.

    Returns:
        `coverage` and `target_coverage` along (network, ranking, opponent, priority, repeat),
        `performance`, `overlap`, `sir_time` and `sir_coverage`. Several protocols add an axis.
    """
    study = study_of({"competition": {"networks": networks, "rankings": rankings, **contest}})
    (ds,) = Run(study, store, client, workers, None, recompute, progress).complete().values()
    return ds.squeeze("protocol") if ds.sizes.get("protocol") == 1 else ds
