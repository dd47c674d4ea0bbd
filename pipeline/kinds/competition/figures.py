"""The figures of Topîrceanu that sum up many matches."""

import json
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from spreadlab.drawing import style
from spreadlab.drawing.curves import curve_panels
from spreadlab.drawing.heat_maps import heat_maps
from spreadlab.drawing.selection import (
    NothingToDraw,
    axes_but,
    count_text,
    held_at,
    identities,
    narrowed,
    setting_text,
    without_gaps,
)
from spreadlab.drawing.style import AxesArgument, styled, text
from spreadlab.io.output import plot_text
from spreadlab.kinds.competition import significance, summary
from spreadlab.kinds.competition.performance import competition_results, setting_axes, with_axes
from spreadlab.reporting.averages import DIGITS, margin
from spreadlab.tasks.errors import unknown_name

_WON = "nodes won (%)"
_INTERVALS = "lines span 95% intervals"
_PAIRS = ("network", "ranking", "opponent")


@styled()
def overlap(results: Any, *, ax: AxesArgument = None, **where: Any) -> Figure:
    """Figure 3: how much of their top nodes two rankings share.

    By default `top` is the largest that all have: 0.1, or less beside a picked set.

    Args:
        results: what `compete` or `open` returns, a selection from it, or a store's path.
        ax: an axes to draw in, or one for each panel.
        **where: labels to select along any axis. The title names the settings that are shown.

    Returns:
        The figure, with a heat map for each network.

    Raises:
        InputError: if there is no such axis or label, or no result to draw.

    Example:
        >>> import spreadlab as sl
        >>> cs = sl.compete({"name": "sf", "N": 200}, ["degree", "random"], client="serial")
        >>> figure = sl.plot.overlap(cs, top=0.05)
    """
    ds, setting = _at_one_setting(results, where, "overlap")
    finished = ds.overlap.count(axes_but(ds.overlap, "top"))
    shared = ds.overlap.sel(top=ds.top[finished == finished.max()].max())
    return heat_maps(
        without_gaps(100 * shared.mean("repeat"), *_PAIRS).transpose(*_PAIRS),
        title=_title(
            f"Overlap of the top {shared.top.item():.0%}", setting, shared.count("repeat")
        ),
        meaning="nodes in common (%)",
        colors="Blues",
        limits=(0, 100),
        ax=ax,
    )[0]


@styled()
def head_to_head(results: Any, *, ax: AxesArgument = None, **where: Any) -> Figure:
    """The coverage that each row's ranking wins against each column's.

    Args:
        results: what `compete` or `open` returns, a selection from it, or a store's path.
        ax: an axes to draw in, or one for each panel.
        **where: labels to select along any axis. The title names the settings that are shown.

    Returns:
        The figure, with a heat map for each network. Clear wins are in bold.

    Raises:
        InputError: if there is no such axis or label, or no result to draw.

    Example:
        >>> import spreadlab as sl
        >>> cs = sl.compete({"name": "sf", "N": 200}, ["degree", "random"], client="serial")
        >>> figure = sl.plot.head_to_head(cs)
    """
    ds, setting = _at_one_setting(results, where)
    pairs = summary.head_to_head(ds)
    # Rankings that have met only a challenger stand in the order of how they fared against it.
    order = _best_first(pairs.coverage.mean("opponent")).indexes["ranking"]
    pairs = pairs.reindex(
        ranking=order, opponent=order.union(pairs.indexes["opponent"], sort=False)
    )
    return heat_maps(
        without_gaps(pairs.coverage, *_PAIRS).transpose(*_PAIRS),
        bold=pairs.outcome == 1,
        title=_title("Row against column", setting, pairs.repeats),
        meaning="nodes won by the row (%)",
        colors=style.TWO_SIDES,
        limits=(0, 100),
        ax=ax,
    )[0]


@styled()
def performance(
    results: Any, *, x: str | None = None, ax: AxesArgument = None, **where: Any
) -> Figure:
    """Figure 4: performance over the models, and over the other networks. Marks are networks.

    A ranking has a bar only if it has a performance on every network of the panel. A challenger has
    nobody to stand beside, so it is drawn against each of its opponents.

    Args:
        results: what `compete` or `open` returns, a selection from it, or a store's path.
        x: a setting that was given as a list, such as "d_J" or "p", to draw curves along.
        ax: an axes to draw in, or one for each panel.
        **where: labels to select along any axis. The title names the settings that are shown.

    Returns:
        The figure, with 95% intervals.

    Raises:
        InputError: if there is no such axis or label, or no result to draw.

    Example:
        >>> import spreadlab as sl
        >>> cs = sl.compete("er", ["degree", "random"], d_J=[0, 0.5], repeats=3, client="serial")
        >>> figure = sl.plot.performance(cs, x="d_J")
    """
    ds, setting = _at_one_setting(results, where, free=x)
    if (challengers := significance.challengers(ds)).any("ranking").all():
        return _challengers(ds, challengers, setting, x, ax)
    table = summary.standings(ds).where(~challengers.any("ranking"))
    reach = margin(table.performance_se, table.repeats)
    points = xr.Dataset({"won": table.performance, "reach": reach}).expand_dims(challenger=[""])
    return _bars_or_curves(points, ds, _title("Performance", setting, table.repeats), x, ax)


@styled()
def ranks(results: Any, *, ax: AxesArgument = None, **where: Any) -> Figure:
    """Figure 6: each ranking's place on each network, by SIR coverage and in competition.

    A place is one more than the number of rankings that are clearly better, so several can share
    it. A saturated SIR benchmark gives no places, and nor do a challenger's matches.

    Args:
        results: what `compete` or `open` returns, a selection from it, or a store's path.
        ax: an axes to draw in, or one for each panel.
        **where: labels to select along any axis. The title names the settings that are shown.

    Returns:
        The figure, with a heat map for each benchmark.

    Raises:
        InputError: if there is no such axis or label, or no result to draw.

    Example:
        >>> import spreadlab as sl
        >>> cs = sl.compete({"name": "sf", "N": 200}, ["degree", "random"], client="serial")
        >>> figure = sl.plot.ranks(cs)
    """
    ds, setting = _at_one_setting(results, where)
    table, alone = summary.standings(ds), significance.sir_places(ds)
    won = _best_first(without_gaps(table.performance.where(table.place.notnull()), "network"))
    places = (
        {f"Alone (SIR)\n{count_text(table.sir_runs, 'run')}": alone} if table.sir_runs.any() else {}
    )
    places[f"In competition\n{count_text(table.repeats, 'repeat')}"] = table.place
    figure, axes = heat_maps(
        xr.Dataset(places).sel(won.indexes).to_dataarray().transpose(..., "ranking", "network"),
        title=f"Place on each network\n{setting}".strip(),
        meaning="place",
        colors="Blues_r",
        limits=(1, max(won.sizes["ranking"], 2)),
        ax=ax,
    )
    for column, network in enumerate(won.network.values):
        if len(places) > 1 and alone.sel(network=network).isnull().all():
            word = "saturated" if table.sir_saturated.sel(network=network) else "not ranked"
            middle = column + 0.5, won.sizes["ranking"] / 2
            axes[0].axvspan(column, column + 1, facecolor="0.92", edgecolor="white", linewidth=0.5)
            axes[0].text(*middle, word, rotation=90, size=7, ha="center", va="center")
    return figure


@styled()
def challenger(
    results: Any, *, x: str | None = None, ax: AxesArgument = None, **where: Any
) -> Figure:
    """What a challenger wins against each of its opponents.

    Where everyone has met everyone, name the one to draw, as in `ranking="degree"`.

    Args:
        results: what `compete` or `open` returns, a selection from it, or a store's path.
        x: a setting that was given as a list, such as "d_J" or "p", to draw curves along.
        ax: an axes to draw in, or one for each panel.
        **where: labels to select along any axis. The title names the settings that are shown.

    Returns:
        The figure, with 95% intervals.

    Raises:
        InputError: if there is no such axis or label, or no result to draw.

    Example:
        >>> import spreadlab as sl
        >>> cs = sl.compete({"name": "sf", "N": 200}, ["degree", "random"], client="serial")
        >>> figure = sl.plot.challenger(cs, ranking="degree")
    """
    ds, setting = _at_one_setting(results, where, free=x)
    return _challengers(
        ds, significance.challengers(ds) | (ds.sizes["ranking"] == 1), setting, x, ax
    )


def _best_first(values: xr.DataArray) -> xr.DataArray:
    """In order of the rankings' means over the networks."""
    return values.sortby(-values.mean("network").round(DIGITS))


def _challengers(
    ds: xr.Dataset, challengers: xr.DataArray, setting: str, x: str | None, ax: AxesArgument
) -> Figure:
    if not challengers.any():
        raise NothingToDraw("there is no challenger here: name one, as in ranking='degree'")
    pairs = summary.head_to_head(ds).where(challengers)
    points = xr.Dataset({"won": pairs.coverage, "reach": margin(pairs.coverage_se, pairs.repeats)})
    points = points.dropna("ranking", how="all").rename(ranking="challenger", opponent="ranking")
    title = f"What {', '.join(map(text, points.challenger.values))} wins against each opponent"
    return _bars_or_curves(points, ds, _title(title, setting, pairs.repeats), x, ax)


def _bars_or_curves(
    points: xr.Dataset, ds: xr.Dataset, title: str, x: str | None, ax: AxesArgument
) -> Figure:
    """What each ranking has `won`, or each challenger against it, and its interval's `reach`."""
    if not x:
        return _bars(points, ds, title, ax)
    figure, axes = curve_panels(
        points.won,
        points.reach,
        x=x,
        curves="ranking",
        rows=["challenger"] if points.sizes["challenger"] > 1 else [],
        columns=["network"],
        ylabel=_WON,
        title=title.replace("\n", ": "),
        note=_INTERVALS,
        span=(0, 100),
        ax=ax,
    )
    for panel in axes:
        panel.axhline(50, **style.EVEN)
    return figure


def _bars(points: xr.Dataset, ds: xr.Dataset, title: str, ax: AxesArgument) -> Figure:
    """A panel for each challenger and kind of network."""
    parts, challengers = {}, without_gaps(points.won).challenger.values
    for label in challengers:
        means = _best_first(without_gaps(points.won.sel(challenger=label), "network", "ranking"))
        for kind, networks in _by_kind(ds, means.network.values.tolist()).items():
            parts[f"{text(label)}: " * (len(challengers) > 1) + kind] = means.sel(network=networks)
    rows, most = (max(each.sizes[a] for each in parts.values()) for a in ("ranking", "network"))
    size = 3.0, max(0.24, 0.06 * most) * rows + 0.7
    figure, axes = style.panels(ax, len(parts), 2, size, title, sharey=len(challengers) == 1)
    marks: dict[str, Any] = {}
    for panel, (name, means) in zip(axes, parts.items(), strict=True):
        panel.set_title(name)
        reach = points.reach.sel(challenger=means.challenger, ranking=means.ranking)
        _draw_bars(panel, means, reach, marks)
    style.legend(axes, marks, columns=4, note=_INTERVALS)
    return figure


def _draw_bars(
    panel: Axes, means: xr.DataArray, reach: xr.DataArray, marks: dict[str, Any]
) -> None:
    rows, overall = np.arange(means.sizes["ranking"]), means.mean("network", skipna=False).values
    panel.barh(rows, overall, 0.85, color="#D5DEE8")
    panel.axvline(50, **style.EVEN)
    for row, words in zip([-0.9, *rows], ["mean", *map("{:.1f}".format, overall)], strict=True):
        panel.text(116, row, words.replace("nan", "–"), size=7, ha="right", va="center_baseline")
    networks = means.network.values.tolist()
    offsets = np.linspace(-0.45, 0.45, len(networks) + 2)[1:-1]
    for network, offset in zip(networks, offsets, strict=True):
        look = style.series_style([*marks, network].index(network))
        look["linestyle"] = "none"
        mean, half = (each.sel(network=network).values for each in (means, reach))
        ends = np.clip([mean - half, mean + half], 0, 100)
        panel.hlines(rows + offset, *ends, color=look["color"], linewidth=0.7)
        (marks[network],) = panel.plot(mean, rows + offset, clip_on=False, **look)
    panel.set_yticks(rows, list(map(text, means.ranking.values)))
    panel.set(xlabel=_WON, xticks=range(0, 101, 25), xlim=(0, 120), ylim=(len(rows) - 0.4, -1.2))
    panel.spines.bottom.set_bounds(0, 100)


def _at_one_setting(
    results: Any, where: dict[str, Any], variable: str = "coverage", free: str | None = None
) -> tuple[xr.Dataset, str]:
    """Fix every setting but `free`, and name them. Selecting rankings selects their opponents."""
    opponents = {"opponent": where["ranking"]} if np.size(where.get("ranking", [])) > 1 else {}
    ds = narrowed(competition_results(results), opponents | where)
    ds = with_axes(ds, ds.coords)
    axes = setting_axes(ds)
    if free is not None and free not in axes:
        raise unknown_name("x", free, axes)
    held = held_at(ds[variable], [axis for axis in axes if axis != free])
    return ds.sel(held), plot_text(setting_text(held))


def _title(what: str, setting: str, repeats: xr.DataArray) -> str:
    return f"{what} ({count_text(repeats, 'repeat')})\n{setting}".strip()


def _by_kind(ds: xr.Dataset, networks: list[str]) -> dict[str, list[str]]:
    known, described = identities(ds, "network"), json.loads(ds.attrs["networks"]).values()
    others = [label for label in networks if not known[label].keys() & {"name", "source", "code"}]
    are_real = all(about.get("catalogue") for about in described if about["network"] in others)
    kinds = {
        "Synthetic networks": [network for network in networks if network not in others],
        "Real networks" if are_real else "Given networks": others,
    }
    return {kind: members for kind, members in kinds.items() if members}
