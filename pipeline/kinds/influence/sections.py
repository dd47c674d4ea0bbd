"""The report's chapter on influence."""

from collections.abc import Iterator
from functools import partial

import xarray as xr

from spreadlab.kinds.influence import figures, tables
from spreadlab.kinds.influence.summary import loaded
from spreadlab.reporting.parts import Part, Picture, Section
from spreadlab.reporting.provenance import networks_table

_section = partial(Section, "Influence")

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
    reach = [*tables.by_network(ds, "reach"), *_curves(ds, "gain", "k", "infection")]
    yield _section("What the top nodes reach together", [*reach, tables.everything(ds)])
    yield _section(
        "How well scores foretell each node's influence",
        [
            *tables.by_network(ds, "kendall"),
            *_curves(ds, "kendall", "infection"),
            *tables.by_network(ds, "imprecision"),
            *_curves(ds, "imprecision", "k"),
            *tables.by_network(ds, "monotonicity"),
        ],
    )
    if ds.d_J.any():
        curves = [part for y in ("kept", "gain", "kendall") for part in _curves(ds, y, "d_J")]
        yield _section("On a wrong map", [*curves, *tables.on_worst_maps(ds)])


def _curves(ds: xr.Dataset, y: str, *axes: str) -> Iterator[Part]:
    for x in axes:
        if ds.sizes.get(x, 0) > 1:
            draw = partial(figures.influence, ds, y, x)
            yield Picture(f"influence-{y}-by-{x}", _MEANINGS[y], draw)
