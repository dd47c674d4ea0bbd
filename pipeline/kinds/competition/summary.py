"""The second paper's tables, from what `compete` or `open` returns."""

import warnings
from typing import Any

import xarray as xr

from spreadlab.drawing.selection import identities
from spreadlab.kinds.competition import significance
from spreadlab.kinds.competition.performance import (
    competition_results,
    head_to_head_by_repeat,
    mean_over,
    performance_by_repeat,
)
from spreadlab.reporting.averages import against, mean_and_error
from spreadlab.tasks.errors import InputError

_MODELS = ("rand", "mesh", "sw", "sf")


def standings(results: Any, baseline: str | None = None) -> xr.Dataset:
    """Tables 2 and 3, for each network and ranking, with standard errors as `NAME_se`.

    Args:
        results: what `compete` or `open` returns, or a store's path.
        baseline: a ranking with which every other one's performance is compared, repeat by repeat.

    Returns:
        `performance` and `target_performance`, over `repeats` complete repeats. `place` is one more
        than the number of rankings whose performance is clearly higher. `wins`, `draws` and
        `losses` count the opponents that it clearly beats, cannot be told from, and clearly loses
        to. `sir_time` and `sir_coverage` are over `sir_runs` runs; `sir_saturated` says that random
        seeds reach as far as the hubs, so that coverage is no measure of a ranking. A baseline adds
        `difference` over `pairs` repeats, `difference_se`, a 95% interval from `difference_low` to
        `difference_high`, `p_value`, and `p_adjusted` for the number of comparisons.

    Raises:
        InputError: if these are no competition results, or the baseline is not among them.

    Example:
        >>> import spreadlab as sl
        >>> network = {"name": "sf", "N": 200}
        >>> cs = sl.compete(network, ["degree", "random"], client="serial", progress=False)
        >>> table = sl.standings(cs, baseline="random").sel(network="sf", ranking="degree")
        >>> int(table.wins), bool(table.p_value < 0.001)
        (1, True)
    """
    ds = competition_results(results)
    performance = performance_by_repeat(ds).rename("performance")
    on_target = performance_by_repeat(ds, "target_coverage").rename("target_performance")
    repeats = performance.count("repeat")
    table = {
        **mean_and_error(performance, "repeat"),
        "repeats": repeats,
        "place": significance.performance_places(ds),
        **{name: count.where(repeats > 0) for name, count in significance.record(ds).items()},
        **mean_and_error(on_target, "repeat"),
        **mean_and_error(ds.sir_time, "sir_run"),
        **mean_and_error(ds.sir_coverage, "sir_run"),
        "sir_runs": ds.sir_coverage.count("sir_run"),
        "sir_saturated": significance.saturation(ds) >= significance.SATURATED,
    }
    tested = {} if baseline is None else against(performance, baseline)
    return xr.Dataset(table).assign(tested).drop_attrs()


def head_to_head(results: Any) -> xr.Dataset:
    """Each pair's matches and overlap, with standard errors as `NAME_se`.

    Args:
        results: what `compete` or `open` returns, or a store's path.

    Returns:
        `coverage` under the protocol's scoring, over `repeats` repeats. `outcome` is 1 if the
        ranking clearly beats the opponent, −1 if it clearly loses, and else 0; `p_value` is that of
        their being equals. `overlap` is the share of their top nodes that they have in common.

    Raises:
        InputError: if these are no competition results.

    Example:
        >>> import spreadlab as sl
        >>> network = {"name": "sf", "N": 200}
        >>> cs = sl.compete(network, ["degree", "random"], client="serial", progress=False)
        >>> sl.head_to_head(cs).outcome.sel(ranking="degree", opponent="random").item()
        1.0
    """
    ds = competition_results(results)
    coverage = head_to_head_by_repeat(ds)
    return xr.Dataset(
        {
            **mean_and_error(coverage, "repeat"),
            "repeats": coverage.count("repeat"),
            **significance.duels(ds),
            **mean_and_error(ds.overlap, "repeat"),
        }
    ).drop_attrs()


def separation(results: Any) -> xr.Dataset:
    """Table 4: by how many percent the best ranking leads the worst, and the second best.

    Args:
        results: what `compete` or `open` returns, or a store's path.

    Returns:
        `best_to_worst` and `best_to_second`, along `benchmark`: for SIR coverage, and for
        performance in the competition. They compare means, whatever their errors.

    Raises:
        InputError: if these are no competition results.

    Example:
        >>> import spreadlab as sl
        >>> cs = sl.compete({"name": "sf", "N": 200}, ["degree", "random"], client="serial")
        >>> sl.separation(cs).best_to_worst.idxmax("benchmark").item()
        'competition'
    """
    table = standings(competition_results(results, "ranking"))
    scores = table[["sir_coverage", "performance"]].to_dataarray("benchmark")
    scores = scores.assign_coords(benchmark=["sir", "competition"])
    best = scores.max("ranking")
    leaders = scores == best
    second = best.where(leaders.sum("ranking") > 1, scores.where(~leaders).max("ranking"))
    lead = {"best_to_worst": best - scores.min("ranking"), "best_to_second": best - second}
    return (100 * xr.Dataset(lead) / best).where(scores.count("ranking") > 1)


def fingerprints(results: Any) -> xr.Dataset:
    """Each network's `performance` vector, and its `likeness` to those of the four models.

    Args:
        results: what `compete` or `open` returns, or a store's path.

    Returns:
        `performance`, and `likeness` along `model`: the Pearson correlation over the rankings.

    Raises:
        InputError: unless the results hold at least one of `rand`, `mesh`, `sw` and `sf`.

    Example:
        >>> import spreadlab as sl
        >>> networks = [{"name": "sf", "N": 200}, {"name": "ba", "N": 200}]
        >>> cs = sl.compete(networks, ["degree", "closeness", "random"], client="serial")
        >>> sl.fingerprints(cs).likeness.dims
        ('network', 'model')
    """
    ds = competition_results(results, "network", "ranking")
    known, labels = identities(ds, "network"), ds.network.values.tolist()
    models = [label for label in labels if known[label].get("name") in _MODELS]
    if not models:
        raise InputError(f"fingerprints need results on a model too: add {', '.join(_MODELS)}")
    performance = mean_over(performance_by_repeat(ds), "repeat").drop_attrs()
    of_models = performance.sel(network=models).rename(network="model")
    # Older NumPy warns of a network that has no results yet.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        likeness = xr.corr(performance, of_models, "ranking")
    return xr.Dataset({"performance": performance, "likeness": likeness})
