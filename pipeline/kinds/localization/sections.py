"""The report's sections on source localization. The results are summarized once for all."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import xarray as xr

from spreadlab.drawing.selection import (
    NothingToDraw,
    axes_but,
    capitalized,
    identities,
    label_text,
    settings,
    symbol,
)
from spreadlab.kinds.localization import figures, tables
from spreadlab.kinds.localization.wording import GLOSSARY, MEASURES, idle, measure, setting_in_words
from spreadlab.reporting.parts import Part, Picture, Remark, ReportTable, Section
from spreadlab.reporting.provenance import networks_table

_section = partial(Section, "Source localization")

_PAPERS_AXES = ("d_J", "beta", "r")
_PAPERS_FIGURES = {
    "precision": "Precision",
    "css": "How many of the top suspects hold the source three times in four",
}
_MOST_SETTINGS = 16
_MOST_ROWS = 48


def sections(ds: xr.Dataset) -> Iterator[Section]:
    tested = [name for name, each in MEASURES.items() if each.better and name in (*ds, "top_k")]
    methods = ds.locator.values.ravel().tolist()
    summary = figures.summary_at(ds, {}, baseline=methods, metric=tested)
    networks = _section("Networks", [networks_table(ds, "localization")])
    if not summary.precision.notnull().any():
        yield networks
        return
    varied = figures.varied(summary)
    lead = figures.arrange(summary, "precision").x
    # These are the panels of the other figures.
    panels = {"network", "modification"} if "d_J" in varied else {"network"}
    along = [lead, *(axis for axis in varied if axis not in (lead, *panels))]
    yield _section(
        "The methods compared",
        [
            Remark(GLOSSARY),
            *(_comparison(summary, "precision", x) for x in along),
            _table(summary, "precision", varied),
            *tables.overall_advice(summary),
            *tables.everything(summary),
        ],
    )
    others = [name for name in MEASURES if name != "precision" and name in summary]
    parts: list[Part] = []
    for name in (name for name in others if summary[name].notnull().any()):
        # Only some methods have sets, and one curve compares nothing.
        is_shared = len(settings(summary[name], ["locator"])) >= min(len(methods), 2)
        parts += [_comparison(summary, name, lead)] * is_shared + [_table(summary, name, varied)]
    yield _section("Other measures", [*parts, *_reach(summary)], folded=True)
    # The paper's figures are for its own axes and modifications.
    modifies = any(each.get("name") != "none" for each in identities(ds, "modification").values())
    if "d_J" in varied or (modifies and set(varied) <= {"network", "modification", *_PAPERS_AXES}):
        yield from _by_setting(summary, next((x for x in _PAPERS_AXES if x in varied), "d_J"))
    yield _section("When the network falls apart", [*_components(summary), *_hiding(summary)], True)
    yield networks


def _comparison(summary: xr.Dataset, y: str, x: str) -> Picture:
    def draw() -> Any:
        return figures.draw_comparison(summary, y, figures.arrange(summary, y, x))

    caption = f"{capitalized(measure(summary, y).title)}, by {symbol(x)}."
    return Picture(f"compare-{y}-{x}", caption, draw)


def _table(summary: xr.Dataset, y: str, varied: list[str]) -> ReportTable:
    """Every setting if they fit on a page, and else the networks at the fullest one."""
    axes = list(dict.fromkeys(["network", *varied]))
    if len(settings(summary[y], axes)) > _MOST_ROWS:
        axes = ["network"]
    held = figures.arrange(summary, y, "network", [], axes[1:]).held
    return tables.comparison(f"compare-{y}", summary, y, axes, held)


def _reach(summary: xr.Dataset) -> Iterator[Remark]:
    if "reached" in summary and summary.reached.min() < 1:
        yield Remark(
            f"By setting, the spreads reached {summary.reached.min():.1%} to "
            f"{summary.reached.max():.1%} of the nodes on average. One that reached too few "
            "observers counts as a miss for every method."
        )


def _by_setting(summary: xr.Dataset, x: str) -> Iterator[Section]:
    held = axes_but(summary.trials, "network", "modification", x, "locator")
    held.sort(key=lambda axis: axis != "d_J")
    # Settings that differ only in what played no part have the same words.
    found: dict[str, dict[str, Any]] = {}
    every = settings(summary.precision, held)
    for setting in every[:_MOST_SETTINGS]:
        found.setdefault(setting_in_words(summary.sel(setting), setting), setting)
    for words, setting in found.items():
        here, at = summary.sel(setting), f" at {words}" * bool(words)
        draw = partial(figures.draw_by_method, summary.sel(_kept(setting)), x=x)
        parts: list[Part] = [
            Picture(_name(y, here, setting), f"{caption}{at}.", partial(draw, y))
            for y, caption in _PAPERS_FIGURES.items()
        ]
        parts += tables.advice_table(_name("methods", here, setting), here, at, x)
        yield _section(f"Each method{at}", parts, folded=True)
    if len(every) > _MOST_SETTINGS:
        left = f"{len(every) - _MOST_SETTINGS:,} more are not drawn; sl.plot draws any of them."
        yield _section("Other settings", [Remark(left)])


def _components(summary: xr.Dataset) -> Iterator[Picture]:
    for modification in summary.modification.values:
        yield Picture(
            f"components-{modification}",
            f"What {modification} cuts off. The mean size is over the trials in "
            "which anything is cut off. Bars are three standard errors.",
            partial(figures.draw_components, summary.sel(modification=[modification])),
        )


def _hiding(summary: xr.Dataset) -> Iterator[Picture]:
    with suppress(NothingToDraw):
        both = figures.both_hiding_schemes(summary)
        held = axes_but(both.trials, "network", "modification", "d_J", "locator")
        for setting in settings(both.precision, held)[:_MOST_SETTINGS]:
            yield Picture(
                _name("hiding", both.sel(setting), setting),
                "Hiding any links, and hiding only those that leave the network whole.",
                partial(figures.draw_by_method, both.sel(_kept(setting)), "precision", "d_J"),
            )


def _kept(setting: Mapping[str, Any]) -> dict[str, list[Any]]:
    return {axis: [label] for axis, label in setting.items()}


def _name(kind: str, here: xr.Dataset, setting: Mapping[str, Any]) -> str:
    unused = {axis for axis, mask in idle(here).items() if mask.all()}
    labels = (f"{axis}{label_text(label)}" for axis, label in setting.items() if axis not in unused)
    return "-".join([kind, *labels])
