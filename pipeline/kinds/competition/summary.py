"""The second paper's tables, from what `compete` or `open` returns."""

import json
from typing import Any

import numpy as np
import xarray as xr

from spreadlab.kinds.competition.performance import head_to_head_by_repeat, performance_by_repeat
from spreadlab.reporting.averages import mean_and_error
from spreadlab.storage.results import half_of
from spreadlab.tasks.errors import InputError

_MODELS = ("rand", "mesh", "sw", "sf")


def standings(results: Any) -> xr.Dataset:
    """Tables 2 and 3, for each network and ranking, with standard errors as `NAME_se`.

    `performance` and `target_performance` are over `repeats` complete repeats; `sir_time` and
    `sir_coverage` are over the SIR runs.
    """
    ds = half_of(results, "competition")
    performance = performance_by_repeat(ds).rename("performance")
    on_target = performance_by_repeat(ds, "target_coverage").rename("target_performance")
    return xr.Dataset(
        {
            **mean_and_error(performance, "repeat"),
            **mean_and_error(on_target, "repeat"),
            "repeats": performance.count("repeat"),
            **mean_and_error(ds.sir_time, "sir_run"),
            **mean_and_error(ds.sir_coverage, "sir_run"),
        }
    ).drop_attrs()


def head_to_head(results: Any) -> xr.Dataset:
    """Each pair's `coverage` under the protocol's scoring, and `overlap`, with standard errors."""
    ds = half_of(results, "competition")
    coverage = mean_and_error(head_to_head_by_repeat(ds), "repeat")
    return xr.Dataset(coverage | mean_and_error(ds.overlap, "repeat")).drop_attrs()


def separation(results: Any) -> xr.Dataset:
    """Table 4: by how many percent the best ranking leads the worst, and the second best.

    Both are given along `benchmark`: for SIR coverage, and for competition performance.
    """
    table = standings(results)
    scores = table[["sir_coverage", "performance"]].to_dataarray("benchmark")
    scores = scores.assign_coords(benchmark=["sir", "competition"])
    best = scores.max("ranking")
    leaders = scores == best
    second = best.where(leaders.sum("ranking") > 1, scores.where(~leaders).max("ranking"))
    lead = {"best_to_worst": best - scores.min("ranking"), "best_to_second": best - second}
    return (100 * xr.Dataset(lead) / best).where(scores.count("ranking") > 1)


def fingerprints(results: Any) -> xr.Dataset:
    """Each network's `performance` vector, and its `likeness` to those of the four models.

    Likeness is the Pearson correlation over the rankings. The results must hold at least one of
    `rand`, `mesh`, `sw` and `sf`.
    """
    ds = half_of(results, "competition")
    identities = json.loads(ds.attrs["identities"])["network"]
    labels = np.atleast_1d(ds.network).tolist()
    models = [label for label in labels if identities[label].get("name") in _MODELS]
    if not models:
        raise InputError(f"fingerprints need results on a model too: add {', '.join(_MODELS)}")
    performance = standings(ds).performance
    of_models = performance.sel(network=models).rename(network="model")
    shared = performance.notnull() & of_models.notnull()
    ours, theirs = (each.where(shared) for each in (performance, of_models))
    ours, theirs = ours - ours.mean("ranking"), theirs - theirs.mean("ranking")
    spread = ((ours**2).sum("ranking") * (theirs**2).sum("ranking")) ** 0.5
    likeness = (ours * theirs).sum("ranking") / spread.where(spread > 0)
    return xr.Dataset({"performance": performance, "likeness": likeness})
