"""The report's sections on the second paper."""

from collections.abc import Iterator
from functools import partial

import xarray as xr

from spreadlab import plot
from spreadlab.kinds.competition.featured_match import sample_match
from spreadlab.kinds.competition.figures import best_first
from spreadlab.kinds.competition.summary import fingerprints, head_to_head, separation, standings
from spreadlab.reporting.networks import networks_table
from spreadlab.reporting.parts import Picture, Section, Table, grid, tidy, written
from spreadlab.tasks.errors import InputError

_section = partial(Section, "Competition between rankings")

_SEPARATIONS = {"best_to_worst": "the worst", "best_to_second": "the second"}
_BENCHMARKS = {"sir": "SIR", "competition": "competition"}


def sections(ds: xr.Dataset) -> Iterator[Section]:
    yield _section("Networks", [networks_table(ds, "competition")])
    for protocol in ds.protocol.values:
        under = ds.sel(protocol=protocol)
        yield _section(f"Who wins, under {protocol}", list(_winners(under, protocol)))
        yield _section(f"Beside SIR, under {protocol}", list(_beside_sir(under, protocol)))
    yield _section("One match", list(sample_match(ds)))


def _winners(ds: xr.Dataset, protocol: str) -> Iterator[Picture | Table]:
    table = standings(ds)
    picks = "where it picks second" if ds.scoring == "second" else "with either priority"
    caption = f"Performance (Table 3): the percentage of nodes that a ranking wins {picks}"
    yield _standing(table, "performance", protocol, f"{caption}, as a mean over its opponents.")
    if not table.target_performance.equals(table.performance):
        yield _standing(table, "target_performance", protocol, "The same, of the target nodes.")
    yield Picture(
        f"performance-{protocol}",
        "Performance over all networks of a kind (Figure 4). A bar is the mean of its marks.",
        partial(plot.performance, ds),
    )
    yield Picture(
        f"head-to-head-{protocol}",
        f"The percentage of nodes that each ranking wins against each other one, {picks}.",
        partial(plot.head_to_head, ds),
    )
    yield Picture(
        f"overlap-{protocol}",
        "How many of their top nodes two rankings have in common (Figure 3).",
        partial(plot.overlap, ds),
    )
    pairs, axes = head_to_head(ds), ("network", "ranking", "opponent")
    coverage = tidy(pairs[["coverage", "coverage_se"]], *axes)
    yield Table(f"head-to-head-{protocol}", "Every pair's coverage.", coverage)
    overlap = tidy(pairs[["overlap", "overlap_se"]], *axes, "top")
    yield Table(f"overlap-{protocol}", "Every pair's overlap, at each size of the top.", overlap)
    yield from _likeness(ds, protocol)


def _beside_sir(ds: xr.Dataset, protocol: str) -> Iterator[Picture | Table]:
    table = standings(ds)
    time = "Steps τ until an epidemic from the ranking's top nodes stops (Table 2)."
    yield _standing(table, "sir_time", protocol, time, best="min")
    coverage = "The percentage ρ of nodes recovered by then (Table 2)."
    yield _standing(table, "sir_coverage", protocol, coverage, form=".2f")
    yield _separation(ds, protocol)
    yield Picture(
        f"ranks-{protocol}",
        "Each ranking's place on each network (Figure 6). An evenly shaded row is a ranking that "
        "does as well on one network as on another.",
        partial(plot.ranks, ds),
    )


def _standing(
    table: xr.Dataset,
    variable: str,
    protocol: str,
    caption: str,
    form: str = ".1f",
    best: str = "max",
) -> Table:
    """Every table has the rankings in one order: that of their performance."""
    table = table.sel(ranking=best_first(table.performance).index.tolist())
    names = [variable, f"{variable}_se"]
    means, errors = (grid(table[name], ["ranking"], "network") for name in names)
    return Table(
        f"{variable.replace('_', '-')}-{protocol}",
        f"{caption} With standard errors; each network's best is in bold.",
        tidy(table[names], "network", "ranking"),
        written(means, form, errors),
        means.round(9) == means.round(9).agg(best) if means.size else None,
    )


def _separation(ds: xr.Dataset, protocol: str) -> Table:
    leads = separation(ds)
    values = leads.to_dataarray("lead over").assign_coords(
        {
            "lead over": [_SEPARATIONS[str(name)] for name in leads],
            "benchmark": [_BENCHMARKS[name] for name in leads.benchmark.values],
        }
    )
    return Table(
        f"separation-{protocol}",
        "How well each benchmark tells rankings apart (Table 4): the best one's lead, as a "
        "percentage of its own score.",
        tidy(leads, "network", "benchmark"),
        written(grid(values, ["lead over", "benchmark"], "network"), ".2f"),
    )


def _likeness(ds: xr.Dataset, protocol: str) -> Iterator[Table]:
    try:
        likeness = fingerprints(ds)[["likeness"]]
    except InputError:
        return
    # Any two vectors of two rankings correlate perfectly.
    if ds.sizes["network"] > 1 and ds.sizes["ranking"] > 2:
        shown = grid(likeness.likeness, ["network"], "model")
        yield Table(
            f"fingerprints-{protocol}",
            "Fingerprints: how the rankings' performance on each network correlates with that on "
            "each model.",
            tidy(likeness, "network", "model"),
            written(shown, ".2f"),
        )
