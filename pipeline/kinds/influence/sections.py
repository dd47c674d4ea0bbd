"""The report's chapter on influence, and the table that ends a run."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import xarray as xr

from spreadlab.kinds.influence import figures
from spreadlab.kinds.influence.figures import NAMES, described, typical
from spreadlab.kinds.influence.summary import loaded, scorecard
from spreadlab.reporting.networks import networks_table
from spreadlab.reporting.parts import Part, Picture, ReportTable, Section, grid, tidy, written

_section = partial(Section, "Influence")
_SIGNIFICANT = 0.05

_MEANINGS = {
    "kendall": "Kendall's τ_b between a ranking's scores and the nodes' influences. The ceiling is "
    "τ_b between two independent estimates of the influences. A picked set has no τ.",
    "imprecision": "Imprecision: the share of the k most influential nodes' influence that a "
    "ranking's top k lack. A picked set gives up influence to avoid overlap, so judge it by its "
    "reach.",
    "gain": "By how many percent a ranking's top k reach more than the baseline's.",
    "kept": "The reach of the top k that a ranking finds on a wrong map, as a percentage of its "
    "reach with the true map.",
}


def sections(ds: xr.Dataset) -> Iterator[Section]:
    yield _section("Networks", [networks_table(ds, "influence")])
    ds = loaded(ds)
    if not ds.reach.notnull().any():
        return
    card = scorecard(ds)
    everything = tidy(card.where(card.repeats > 0), *map(str, card.reach.dims))
    caption = f"Every mean and standard error, with the reach tested against {card.baseline}'s."
    yield _section(
        "What the top nodes reach together",
        [
            *_table(ds, "reach", ".1f"),
            *_curves(ds, "gain", "k", "infection"),
            ReportTable("influence-summary", caption, everything),
        ],
    )
    yield _section(
        "How well scores foretell each node's influence",
        [
            *_table(ds, "kendall", ".3f"),
            *_curves(ds, "kendall", "infection"),
            *_table(ds, "imprecision", ".3f"),
            *_curves(ds, "imprecision", "k"),
            *_table(ds, "monotonicity", ".3f"),
        ],
    )
    if ds.d_J.any():
        curves = [part for y in ("kept", "gain", "kendall") for part in _curves(ds, y, "d_J")]
        yield _section("On a wrong map", [*curves, *_on_worst_maps(ds)])


def printed(ds: xr.Dataset) -> str:
    ds = loaded(ds)
    if not ds.reach.notnull().any():
        return ""
    tables = [*_table(ds, "kendall", ".3f"), *_table(ds, "reach", ".1f")]
    tables += _on_worst_maps(ds)
    return "\n\n".join(
        f"{each.caption}\n{each.shown.to_string()}" for each in tables if each.shown is not None
    )


def _on_worst_maps(ds: xr.Dataset) -> Iterator[ReportTable]:
    """The reach at each modification's largest d_J, unless the first table shows that."""
    for label in ds.modification.values.tolist():
        here = ds.sel(modification=[label])
        found = here.reach.dropna("d_J", how="all").d_J
        if len(found) > 1:
            yield from _table(here.sel(d_J=[found.max()]), "reach", ".1f", f"-{label}")


def _curves(ds: xr.Dataset, y: str, *axes: str) -> Iterator[Part]:
    for x in axes:
        if ds.sizes.get(x, 0) > 1:
            draw = partial(figures.influence, ds, y, x)
            yield Picture(f"influence-{y}-by-{x}", _MEANINGS[y], draw)


def _table(ds: xr.Dataset, measure: str, form: str, suffix: str = "") -> Iterator[ReportTable]:
    """Rankings by networks, at one label of every other axis."""
    if not ds[measure].notnull().any():
        return
    others = [
        str(axis) for axis in ds[measure].dims if axis not in ("network", "ranking", "repeat")
    ]
    at = typical(ds[measure], others)
    card = scorecard(ds.sel(at), measure=measure)
    card = card.squeeze([axis for axis in at if axis in card.dims])
    mean, error, p, difference = (
        grid(card[name], ["ranking"], "network")
        for name in (measure, f"{measure}_se", "p_adjusted", "difference")
    )
    differs = p.reindex_like(mean) < _SIGNIFICANT
    above = difference.reindex_like(mean) > 0
    marks = np.select([differs & above, differs], [" +", " −"], "  ")
    shown = written(mean, form, error) + pd.DataFrame(marks, mean.index, mean.columns)
    bold = mean == (mean.min() if measure == "imprecision" else mean.max())
    if measure == "kendall":
        ceiling = card.ceiling.max("ranking").expand_dims(ranking=["(ceiling)"])
        shown = pd.concat([shown, written(grid(ceiling, ["ranking"], "network"), form)])
    idle = measure == "monotonicity" or "infection" not in card.coords
    setting = described({a: label for a, label in at.items() if a != "infection" or not idle})
    caption = (
        f"{NAMES[measure][0].upper()}{NAMES[measure][1:]}{' at ' * bool(setting)}{setting}, ± "
        f"standard error. + and − are above and below {card.baseline} at an adjusted p < "
        f"{_SIGNIFICANT}."
    )
    data = tidy(card[[measure, f"{measure}_se", "difference", "p_adjusted"]], "ranking", "network")
    name = f"influence-{measure}{suffix}"
    yield ReportTable(name, caption, data, shown, bold.reindex_like(shown).eq(True))
