"""The report's sections on the second paper."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import xarray as xr

from spreadlab.drawing.selection import axes_but, is_numeric, setting_text, settings
from spreadlab.kinds.competition import figures, significance
from spreadlab.kinds.competition.featured_match import featured_match
from spreadlab.kinds.competition.performance import competition_results, setting_axes
from spreadlab.kinds.competition.tables import Tables, which_picks
from spreadlab.reporting.parts import Part, Picture, Remark, Section
from spreadlab.reporting.provenance import networks_table

_section = partial(Section, "Competition between rankings")

# The tables hold every setting, but only so many get figures of their own.
_MOST_DRAWN = 4


def sections(ds: xr.Dataset) -> Iterator[Section]:
    ds = competition_results(ds, *ds.coords)
    yield _section("Networks", [networks_table(ds, "competition")])
    for protocol in ds.protocol.values:
        tables = Tables(ds.sel(protocol=protocol))
        yield _section(f"Who wins, under {protocol}", list(_who_wins(tables.ds, tables)))
        yield _section(f"Beside SIR, under {protocol}", list(_beside_sir(tables.ds, tables)))
    yield _section("One match", list(featured_match(ds)))


def _who_wins(ds: xr.Dataset, tables: Tables) -> Iterator[Part]:
    yield from tables.of_winners()
    has_challenger = significance.challengers(ds).any("ranking")
    if has_challenger.any():
        caption = "What the challenger wins against each opponent"
        yield from _along_settings(ds, figures.challenger, caption)
    if not has_challenger.all():
        yield from _along_settings(ds, figures.performance, "Performance")
    yield from tables.of_fingerprints()
    won = (
        f"The percentage of nodes that each ranking wins against each other one {which_picks(ds)}."
    )
    yield from _at_settings(ds, figures.head_to_head, f"{won} Bold marks a clear win.")
    shared = "How many of their top nodes two rankings have in common."
    yield from _at_settings(ds, figures.overlap, shared)
    yield from tables.of_pairs()


def _beside_sir(ds: xr.Dataset, tables: Tables) -> Iterator[Part]:
    saturated = tables.standings.sir_saturated
    if networks := ", ".join(ds.network.values[saturated.any(axes_but(saturated, "network"))]):
        yield Remark(
            f"SIR is saturated on {networks}: seeds drawn at random infect about as many nodes as "
            "the hubs do, or more. There coverage is no measure of a ranking, and even favours "
            "nodes that the outbreak would otherwise miss, so nobody is ranked by it. A smaller "
            "sir_infection or sir_duration avoids this."
        )
    yield from tables.of_sir()
    caption = "Each ranking's place on each network: one more than the number clearly better."
    yield from _at_settings(ds, figures.ranks, caption)


def _along_settings(ds: xr.Dataset, draw: Any, caption: str) -> Iterator[Picture]:
    """Curves along each number that varies, or else each name; bars if nothing does."""
    varying = [axis for axis in setting_axes(ds) if ds.sizes[axis] > 1]
    if not varying:
        caption += ". A bar is the mean of its marks, which have 95% intervals."
        yield from _at_settings(ds, draw, caption, [])
    for x in [axis for axis in varying if is_numeric(ds[axis])] or varying:
        others = [axis for axis in varying if axis != x]
        yield from _at_settings(ds, draw, f"{caption}, by {x}, with 95% intervals.", others, x=x)


def _at_settings(
    ds: xr.Dataset, draw: Any, caption: str, axes: list[str] | None = None, **along: str
) -> Iterator[Picture]:
    """At up to a few combinations of the axes, evenly spread."""
    # The true map is the same whatever the modification.
    distinct = {
        str(each | {"modification": None} if each.get("d_J") == 0 else each): each
        for each in settings(ds.coverage, setting_axes(ds) if axes is None else axes)[::-1]
    }
    found, count = list(distinct.values()), min(len(distinct), _MOST_DRAWN)
    for setting in (found[i * (len(found) - 1) // max(count - 1, 1)] for i in range(count)):
        name = [
            draw.__name__.replace("_", "-"),
            ds.protocol.item(),
            *map("by-{}".format, along.values()),
        ]
        name += [setting_text(setting).replace(" = ", "")] * bool(setting)
        yield Picture("-".join(name), caption, partial(draw, ds, **along, **setting))
