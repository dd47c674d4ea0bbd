"""The report's sections on the first paper."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import xarray as xr

from spreadlab import plot
from spreadlab.drawing.selection import NothingToDraw, setting_text, settings
from spreadlab.kinds.localization.advice import advice, contenders
from spreadlab.kinds.localization.figures import SWEPT, both_hiding_schemes
from spreadlab.kinds.localization.summary import summarize
from spreadlab.reporting.networks import networks_table
from spreadlab.reporting.parts import (
    MISSING,
    Part,
    Picture,
    Remark,
    Section,
    Table,
    grid,
    tidy,
    written,
)

_section = partial(Section, "Source localization")

_AXES = ("network", "beta", "r", "modification", "d_J", "locator")
_MOST_SETTINGS = 16
_BARS = "Bars reach three standard errors each way."


def sections(ds: xr.Dataset) -> Iterator[Section]:
    yield _section("Networks", [networks_table(ds, "localization")])
    if not ds.precision.notnull().any():
        return
    ds = ds.sortby(list(SWEPT))
    summary = summarize(ds).assign(contender=contenders(ds))
    # Curves run along d_J, as in the paper, unless only β or r was varied.
    x = next((axis for axis in SWEPT if len(settings(summary.precision, [axis])) > 1), "d_J")
    found = settings(summary.precision, [axis for axis in SWEPT if axis != x])
    overview: list[Part] = [*_overall_advice(summary), _all_results(summary)]
    if len(found) > _MOST_SETTINGS:
        overview.append(
            Remark(f"{_MOST_SETTINGS} of {len(found)} settings are drawn; sl.plot draws any other.")
        )
    yield _section("Overview", overview)
    for number, setting in enumerate(found[:_MOST_SETTINGS]):
        here = summary.sel(setting)
        parts: list[Part] = [*_curves(ds, here, setting, x), _advice_table(here, setting, x)]
        yield _section(setting_text(setting), parts, folded=number > 0)
    yield _section("When the network falls apart", [*_components(ds), *_hiding(ds)])


def _all_results(summary: xr.Dataset) -> Table:
    data = tidy(summary.drop_vars("alpha"), *_AXES)
    asked = data[["trials", "unreachable", "failed"]].any(axis=1)
    caption = "Every mean, standard error and count of trials."
    return Table("localization-summary", caption, data[asked])


def _overall_advice(summary: xr.Dataset) -> Iterator[Table]:
    """Methods are averaged over the same cells, so that none gains from having easier ones."""
    summary = summary[["precision", "contender"]].dropna("locator", how="all")
    wrong_map = (summary.d_J > 0) | (summary.d_J == 0).all()
    compared = summary.where(summary.precision.notnull().all("locator") & wrong_map)
    if summary.sizes["locator"] < 2 or not compared.precision.notnull().any():
        return
    means = compared.mean(["network", *SWEPT]).rename(contender="share_among_best")
    precision = grid(means.precision, ["modification"], "locator")
    share = grid(means.share_among_best, ["modification"], "locator")
    yield Table(
        "methods-overall",
        "Which method to use, by what is wrong with the map: mean precision over all the settings "
        f"{'with d_J above 0 ' if summary.d_J.any() else ''}that every method has results for. In "
        "brackets, the share of them in which no other method is clearly better.",
        tidy(means, "modification", "locator"),
        written(precision, ".2f") + " (" + written(share, ".0%") + ")",
        precision.eq(precision.max(axis=1), axis=0),
    )


def _curves(
    ds: xr.Dataset, summary: xr.Dataset, setting: dict[str, Any], x: str
) -> Iterator[Picture]:
    trials = summary.trials.where(lambda count: count > 0)
    fewest, most = int(trials.min()), int(trials.max())
    basis = f"{fewest:,}" if fewest == most else f"{fewest:,} to {most:,}"
    at = f"at {setting_text(setting)}. Trials behind a point: {basis}."
    yield Picture(
        _name("precision", setting),
        f"Precision (Figure 3) {at} {_BARS}",
        partial(plot.precision, ds, x=x, **setting),
    )
    yield Picture(
        _name("css", setting),
        f"How many of the top suspects hold the source three times in four (Figure 4), {at}",
        partial(plot.css, ds, x=x, **setting),
    )


def _advice_table(summary: xr.Dataset, setting: dict[str, Any], x: str) -> Table:
    if summary.precision.dropna("locator", how="all").sizes["locator"] > 1:
        caption = (
            f"Which method to use at {setting_text(setting)}: those that no other beats by three "
            "standard errors on the same trials, best first, and the best one's precision."
        )
    else:
        caption = f"Precision at {setting_text(setting)}."
    best = grid(advice(summary.precision, summary.contender), ["network", "modification"], x)
    best = best.rename(columns=lambda value: setting_text({x: value}))
    return Table(_name("methods", setting), caption, best, best.fillna(MISSING))


def _components(ds: xr.Dataset) -> Iterator[Picture]:
    for modification in ds.modification.values:
        yield Picture(
            f"components-{modification}",
            f"What {modification} cuts off (Figures 5 and 6). The mean size is over the trials in "
            f"which anything is cut off. {_BARS}",
            partial(plot.components, ds, modification=modification),
        )


def _hiding(ds: xr.Dataset) -> Iterator[Picture]:
    with suppress(NothingToDraw):
        both = both_hiding_schemes(ds)
        for setting in settings(both.precision, ["beta", "r"])[:_MOST_SETTINGS]:
            yield Picture(
                _name("hiding", setting),
                "Hiding any links, and hiding only those that leave the network whole (Figure 7), "
                f"at {setting_text(setting)}. {_BARS}",
                partial(plot.hiding, both, **setting),
            )


def _name(kind: str, setting: dict[str, Any]) -> str:
    return "-".join([kind, *(f"{axis}{value:g}" for axis, value in setting.items())])
