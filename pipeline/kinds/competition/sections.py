"""The report's sections on the second paper."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd
import xarray as xr

from spreadlab.drawing.selection import is_numeric, setting_text, settings, with_all_axes
from spreadlab.kinds.competition import cells, figures, verdicts
from spreadlab.kinds.competition.cells import basis, by_ranking, trials_text
from spreadlab.kinds.competition.featured_match import featured_match
from spreadlab.kinds.competition.performance import performance_by_repeat, setting_axes
from spreadlab.kinds.competition.summary import (
    competition_results,
    fingerprints,
    head_to_head,
    separation,
    standings,
)
from spreadlab.reporting.networks import networks_table
from spreadlab.reporting.parts import (
    MISSING,
    Part,
    Picture,
    Remark,
    ReportTable,
    Section,
    grid,
    tidy,
    written,
)
from spreadlab.tasks.errors import InputError

_section = partial(Section, "Competition between rankings")

_SEPARATIONS = {"best_to_worst": "the worst", "best_to_second": "the second"}
_BENCHMARKS = {"sir": "SIR", "competition": "competition"}
_BOLD = "Bold marks a ranking that clearly leads all the others, bar its exact equals."
# The tables hold every setting, but only so many get figures of their own.
_MOST_DRAWN = 4


def sections(ds: xr.Dataset) -> Iterator[Section]:
    ds = with_all_axes(competition_results(ds))
    yield _section("Networks", [networks_table(ds, "competition")])
    for protocol in ds.protocol.values:
        under = ds.sel(protocol=protocol)
        winners = [*_winners(under, protocol), *_pairs(under, protocol)]
        yield _section(f"Who wins, under {protocol}", winners)
        yield _section(f"Beside SIR, under {protocol}", list(_beside_sir(under, protocol)))
    yield _section("One match", list(featured_match(ds)))


def _winners(ds: xr.Dataset, protocol: str) -> Iterator[Part]:
    table = standings(ds)
    caption = f"Performance (Table 3): the percentage of nodes that a ranking wins {_picks(ds)}"
    measures = {"performance": ("coverage", f"{caption}, as a mean over its opponents.")}
    if not table.target_performance.equals(table.performance):
        measures["target_performance"] = "target_coverage", "The same, of the target nodes."
    for name, (variable, caption) in measures.items():
        bold = verdicts.leaders(performance_by_repeat(ds, variable), "repeat")
        bold &= table.place.notnull()
        yield _standing(table, name, protocol, caption, "repeat", bold)
    yield _record(table, protocol)
    yield from _challengers(ds, protocol)
    has_challenger = verdicts.challengers(ds).any("ranking")
    if not has_challenger.all():
        caption = "Performance (Figure 4)"
        yield from _along_settings(ds, figures.performance, f"performance-{protocol}", caption)
    yield from _likeness(ds, protocol)


def _record(table: xr.Dataset, protocol: str) -> ReportTable:
    names = ["wins", "draws", "losses"]
    return ReportTable(
        f"wins-{protocol}",
        "Wins / draws / losses: how many opponents a ranking clearly beats head to head, cannot be "
        f"told from in {trials_text(table.repeats, 'repeat')}, and clearly loses to. One that "
        "routs the weak can have the best performance, and still lose to the strong.",
        _rows(table[[*names, "repeats"]].where(table.repeats > 0), "ranking"),
        cells.record(table),
    )


def _challengers(ds: xr.Dataset, protocol: str) -> Iterator[Part]:
    challengers = verdicts.challengers(ds)
    if not challengers.any():
        return
    pairs = head_to_head(ds).drop_vars(["overlap", "overlap_se", "top"]).where(challengers)
    shown = cells.duels(pairs)
    yield ReportTable(
        f"challenger-{protocol}",
        f"The percentage of nodes that the challenger wins against each opponent {_picks(ds)}. "
        f"{basis(pairs.repeats, 'repeat')} Bold marks a clear win.",
        _rows(pairs.where(pairs.repeats > 0), "ranking", "opponent"),
        shown,
        cells.by_pair(pairs.outcome, pairs).reindex_like(shown) == 1,
    )
    caption = "What the challenger wins against each opponent"
    yield from _along_settings(ds, figures.challenger, f"challenger-{protocol}", caption)


def _along_settings(ds: xr.Dataset, draw: Any, name: str, caption: str) -> Iterator[Picture]:
    """Curves along each number that varies, or else each name; bars if nothing does."""
    varying = [axis for axis in setting_axes(ds) if ds.sizes[axis] > 1]
    if not varying:
        caption += ". A bar is the mean of its marks, which have 95% intervals."
        yield Picture(name, caption, partial(draw, ds))
    for x in [axis for axis in varying if is_numeric(ds[axis])] or varying:
        others = [axis for axis in varying if axis != x]
        for suffix, setting in _drawn_settings(ds, others):
            along = f"{caption}, by {x}, with 95% intervals."
            yield Picture(f"{name}-by-{x}{suffix}", along, partial(draw, ds, x=x, **setting))


def _pairs(ds: xr.Dataset, protocol: str) -> Iterator[Part]:
    for suffix, setting in _drawn_settings(ds, setting_axes(ds)):
        yield Picture(
            f"head-to-head-{protocol}{suffix}",
            f"The percentage of nodes that each ranking wins against each other one {_picks(ds)}. "
            "Bold marks a clear win.",
            partial(figures.head_to_head, ds, **setting),
        )
        yield Picture(
            f"overlap-{protocol}{suffix}",
            "How many of their top nodes two rankings have in common (Figure 3).",
            partial(figures.overlap, ds, **setting),
        )
    pairs = head_to_head(ds)
    duels = pairs[["coverage", "coverage_se", "repeats", "outcome", "p_value"]]
    rows = _rows(duels.where(pairs.repeats > 0), "ranking", "opponent")
    yield ReportTable(f"head-to-head-{protocol}", "Every pair's coverage.", rows)
    repeats = ds.overlap.count("repeat")
    overlaps = pairs[["overlap", "overlap_se"]].assign(repeats=repeats.where(repeats > 0))
    rows = _rows(overlaps, "ranking", "opponent", "top")
    yield ReportTable(f"overlap-{protocol}", "Every pair's overlap, at each size of the top.", rows)


def _beside_sir(ds: xr.Dataset, protocol: str) -> Iterator[Part]:
    table = standings(ds)
    if table.sir_saturated.any():
        yield _saturation(table)
    # Only of outbreaks that end alike is the one that ends sooner the better.
    quickest = verdicts.leaders(-ds.sir_time, "sir_run") & table.sir_saturated
    time = "Steps τ until an epidemic from the ranking's top nodes stops (Table 2)."
    yield _standing(table, "sir_time", protocol, time, "sir_run", quickest)
    widest = verdicts.leaders(ds.sir_coverage, "sir_run") & verdicts.sir_places(ds).notnull()
    coverage = "The percentage ρ of nodes recovered by then (Table 2)."
    shown = _standing(table, "sir_coverage", protocol, coverage, "sir_run", widest, ".2f")
    yield _marking_saturated(shown, table)
    yield _separation(ds, protocol)
    for suffix, setting in _drawn_settings(ds, setting_axes(ds)):
        yield Picture(
            f"ranks-{protocol}{suffix}",
            "Each ranking's place on each network (Figure 6): one more than the number of rankings "
            "that are clearly better.",
            partial(figures.ranks, ds, **setting),
        )


def _saturation(table: xr.Dataset) -> Remark:
    saturated = table.sir_saturated.any(set(table.sir_saturated.dims) - {"network"})
    return Remark(
        f"SIR is saturated on {', '.join(table.network.values[saturated])}: seeds drawn at random "
        "infect about as many nodes as the hubs do, or more. There coverage is no measure of a "
        "ranking, and even favours nodes that the outbreak would otherwise miss, so nobody is "
        "ranked by it. A smaller sir_infection or sir_duration avoids this."
    )


def _marking_saturated(part: ReportTable, table: xr.Dataset) -> ReportTable:
    assert part.shown is not None
    saturated = by_ranking(table, table.sir_saturated.broadcast_like(table.sir_coverage))
    marked = saturated.reindex_like(part.shown).astype(bool) & (part.shown != MISSING)
    if not marked.any(axis=None):
        return part
    data = part.data.join(_rows(table[["sir_saturated"]].broadcast_like(table), "ranking"))
    shown = part.shown.mask(marked, part.shown + "*")
    return ReportTable(part.name, f"{part.caption} * Saturated.", data, shown, part.bold)


def _standing(
    table: xr.Dataset,
    variable: str,
    protocol: str,
    caption: str,
    trial: str,
    bold: xr.DataArray,
    form: str = ".1f",
) -> ReportTable:
    names = [variable, f"{variable}_se", f"{trial}s"]
    shown = cells.standing(table, variable, names[-1], form)
    return ReportTable(
        f"{variable.replace('_', '-')}-{protocol}",
        f"{caption} {basis(table[names[-1]], trial.removeprefix('sir_'))} {_BOLD}",
        _rows(table[names].where(table[variable].notnull()), "ranking"),
        shown,
        by_ranking(table, bold).reindex_like(shown).astype(bool),
    )


def _rows(ds: xr.Dataset, *axes: str) -> pd.DataFrame:
    return tidy(ds, "network", *[axis for axis in setting_axes(ds) if axis not in axes], *axes)


def _picks(ds: xr.Dataset) -> str:
    if (ds.scoring == "both").all():
        return "with either priority"
    return "where it picks second" if (ds.scoring == "second").all() else "under each scoring"


def _drawn_settings(ds: xr.Dataset, axes: list[str]) -> list[tuple[str, dict[str, Any]]]:
    """Up to a few combinations, evenly spread, each with an ending for the name of a file."""
    # The true map is the same whatever the modification.
    distinct = {
        str(each | {"modification": None} if each.get("d_J") == 0 else each): each
        for each in settings(ds.coverage, axes)[::-1]
    }
    found = list(distinct.values())
    count = min(len(found), _MOST_DRAWN)
    drawn = [found[i * (len(found) - 1) // max(count - 1, 1)] for i in range(count)]
    return [(f"-{setting_text(each)}".replace(" = ", "") * bool(each), each) for each in drawn]


def _separation(ds: xr.Dataset, protocol: str) -> ReportTable:
    leads = separation(ds)
    values = leads.to_dataarray("lead over").assign_coords(
        {
            "lead over": [_SEPARATIONS[str(name)] for name in leads],
            "benchmark": [_BENCHMARKS[name] for name in leads.benchmark.values],
        }
    )
    table = standings(ds)
    return ReportTable(
        f"separation-{protocol}",
        "How well each benchmark tells rankings apart (Table 4): the lead of the highest mean, as "
        f"a percentage of itself, from {trials_text(table.sir_runs, 'SIR run')} and "
        f"{trials_text(table.repeats, 'repeat')}.",
        _rows(leads, "benchmark"),
        written(grid(values, [*setting_axes(ds), "lead over", "benchmark"], "network"), ".2f"),
    )


def _likeness(ds: xr.Dataset, protocol: str) -> Iterator[ReportTable]:
    try:
        likeness = fingerprints(ds)[["likeness"]]
    except InputError:
        return
    # Any two vectors of two rankings correlate perfectly.
    if ds.sizes["network"] > 1 and ds.sizes["ranking"] > 2:
        shown = grid(likeness.likeness, [*setting_axes(ds), "network"], "model")
        yield ReportTable(
            f"fingerprints-{protocol}",
            "Fingerprints: how the rankings' performance on each network correlates with that on "
            f"each model, from {trials_text(standings(ds).repeats, 'repeat')}.",
            _rows(likeness, "model"),
            written(shown, ".2f"),
        )
