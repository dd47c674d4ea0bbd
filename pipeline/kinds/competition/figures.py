"""The figures of Topîrceanu that sum up many matches."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from spreadlab.drawing.curves import curve_panels
from spreadlab.drawing.heat_maps import heat_maps
from spreadlab.drawing.selection import (
    NothingToDraw,
    first_setting,
    is_model,
    selected,
    setting_text,
    without_gaps,
)
from spreadlab.drawing.style import (
    TWO_SIDES,
    AxesArgument,
    legend,
    panels,
    series_style,
    styled,
    text,
)
from spreadlab.io.output import plot_text
from spreadlab.kinds.competition import summary, verdicts
from spreadlab.kinds.competition.cells import trials_text
from spreadlab.kinds.competition.performance import setting_axes
from spreadlab.reporting.averages import margin
from spreadlab.tasks.errors import unknown_name

_WON = "nodes won (%)"
_INTERVALS = "lines span 95% intervals"
_EVEN: dict[str, Any] = {"color": "0.5", "linewidth": 0.6, "linestyle": ":"}


@styled()
def overlap(results: Any, *, ax: AxesArgument = None, **where: Any) -> Figure:
    """Figure 3: how much of their top nodes two rankings share.

    By default `top` is the largest that all have: 0.1, or less beside a picked set.
    """
    ds, setting = _at_one_setting(results, where, "overlap")
    finished = ds.overlap.count(set(ds.overlap.dims) - {"top"})
    ds = ds.sel(top=ds.top[finished == finished.max()].max())
    return heat_maps(
        _by_network(100 * summary.head_to_head(ds).overlap),
        title=_title(
            f"Overlap of the top {ds.top.item():.0%}", setting, ds.overlap.count("repeat")
        ),
        meaning="nodes in common (%)",
        colors="Blues",
        limits=(0, 100),
        ax=ax,
    )


@styled()
def head_to_head(results: Any, *, ax: AxesArgument = None, **where: Any) -> Figure:
    """The coverage that each row's ranking wins against each column's. Clear wins are in bold."""
    ds, setting = _at_one_setting(results, where)
    pairs = summary.head_to_head(ds)
    # Rankings that have met only a challenger stand in the order of how they fared against it.
    order = _best_first(pairs.coverage.mean("opponent")).index
    opponents = order.union(pairs.indexes["opponent"], sort=False)
    pairs = pairs.reindex(ranking=order, opponent=opponents)
    return heat_maps(
        _by_network(pairs.coverage),
        bold={name: frame == 1 for name, frame in _by_network(pairs.outcome).items()},
        title=_title("Row against column", setting, pairs.repeats),
        meaning="nodes won by the row (%)",
        colors=TWO_SIDES,
        limits=(0, 100),
        ax=ax,
    )


@styled()
def performance(
    results: Any, *, x: str | None = None, ax: AxesArgument = None, **where: Any
) -> Figure:
    """Figure 4: performance over the models, and over the other networks. Marks are networks.

    A ranking has a bar only if it has a performance on every network of the panel. A challenger has
    nobody to stand beside, so it is drawn against each of its opponents.

    Args:
        results: what `compete` or `open` returns, or a store's path.
        x: a setting that was given as a list, such as "d_J" or "p", to draw curves along.
        ax: an axes to draw in, or one for each panel.
        where: labels to select along any axis. The title names the settings that are shown.

    Raises:
        InputError: if there is no such axis or label, or no result to draw.

    >>> import spreadlab as sl
    >>> cs = sl.compete("er", ["degree", "random"], d_J=[0, 0.5], client="serial")
    >>> figure = sl.plot.performance(cs, x="d_J")
    """
    ds, setting = _at_one_setting(results, where, free=x)
    if (challengers := verdicts.challengers(ds)).any("ranking").all():
        return _challengers(ds, challengers, setting, x, ax)
    table = summary.standings(ds).where(~challengers.any("ranking"))
    title, reach = (
        _title("Performance", setting, table.repeats),
        margin(table.performance_se, table.repeats),
    )
    if x:
        return _curves(table.performance, reach, x, "ranking", title, ax)
    return _bars({"": (table.performance, reach)}, ds, title, ax)


@styled()
def ranks(results: Any, *, ax: AxesArgument = None, **where: Any) -> Figure:
    """Figure 6: each ranking's place on each network, by SIR coverage and in competition.

    A place is one more than the number of rankings that are clearly better, so several can share
    it. A saturated SIR benchmark gives no places, and nor do a challenger's matches.
    """
    ds, setting = _at_one_setting(results, where)
    table = summary.standings(ds)
    won = _best_first(without_gaps(table.performance.where(table.place.notnull()), "network"))
    benchmarks = {
        f"Alone (SIR)\n{trials_text(table.sir_runs, 'run')}": verdicts.sir_places(ds),
        f"In competition\n{trials_text(table.repeats, 'repeat')}": table.place,
    }
    frames = {name: _frame(each).reindex_like(won) for name, each in benchmarks.items()}
    alone = next(iter(frames))
    unranked = {
        network: "saturated" if table.sir_saturated.sel(network=network) else "not ranked"
        for network in won
        if frames[alone][network].isna().all()
    }
    if not table.sir_runs.any():
        del frames[alone]
    return heat_maps(
        frames,
        across_columns={alone: unranked},
        title=f"Place on each network\n{setting}".strip(),
        meaning="place",
        colors="Blues_r",
        limits=(1, max(len(won), 2)),
        ax=ax,
    )


@styled()
def challenger(
    results: Any, *, x: str | None = None, ax: AxesArgument = None, **where: Any
) -> Figure:
    """What a challenger wins against each of its opponents, with 95% intervals.

    Where everyone has met everyone, name the one to draw, as in `ranking="degree"`.

    Args:
        results: what `compete` or `open` returns, or a store's path.
        x: a setting that was given as a list, such as "d_J" or "p", to draw curves along.
        ax: an axes to draw in, or one for each panel.
        where: labels to select along any axis. The title names the settings that are shown.

    Raises:
        InputError: if there is no such axis or label, or no result to draw.

    >>> import spreadlab as sl
    >>> cs = sl.compete("er", ["degree", "k_shell", "random"], client="serial")
    >>> figure = sl.plot.challenger(cs, ranking="k_shell")
    """
    ds, setting = _at_one_setting(results, where, free=x)
    return _challengers(ds, verdicts.challengers(ds) | (ds.sizes["ranking"] == 1), setting, x, ax)


def _best_first(values: xr.DataArray) -> pd.DataFrame:
    """Rankings by networks, in order of the rankings' means."""
    table = _frame(values)
    return table.loc[table.mean(axis=1).sort_values(ascending=False, kind="stable").index]


def _challengers(
    ds: xr.Dataset, challengers: xr.DataArray, setting: str, x: str | None, ax: AxesArgument
) -> Figure:
    if not challengers.any():
        raise NothingToDraw("there is no challenger here: name one, as in ranking='degree'")
    pairs = summary.head_to_head(ds).where(challengers)
    won, reach = without_gaps(pairs.coverage, "ranking"), margin(pairs.coverage_se, pairs.repeats)
    names = won.ranking.values.tolist()
    title = f"What {', '.join(map(text, names))} wins against each opponent"
    title = _title(title, setting, pairs.repeats)
    if x:
        return _curves(won, reach.sel(ranking=names), x, "opponent", title, ax)
    groups = {
        f"{text(name)}: " * (len(names) > 1): [
            each.sel(ranking=name, drop=True).rename(opponent="ranking") for each in (won, reach)
        ]
        for name in names
    }
    return _bars(groups, ds, title, ax)


def _curves(
    won: xr.DataArray, reach: xr.DataArray, x: str, curves: str, title: str, ax: AxesArgument
) -> Figure:
    challengers = ["ranking"] if curves == "opponent" and won.sizes["ranking"] > 1 else []
    figure, axes = curve_panels(
        won,
        reach,
        x=x,
        curves=curves,
        rows=challengers,
        columns=["network"],
        ylabel=_WON,
        title=title.replace("\n", ": "),
        note=_INTERVALS,
        span=(0, 100),
        ax=ax,
    )
    for panel in axes:
        panel.axhline(50, **_EVEN)
    return figure


def _bars(groups: Mapping[str, Any], ds: xr.Dataset, title: str, ax: AxesArgument) -> Figure:
    """A panel for each kind of network, for each group's means and their intervals' reach."""
    parts = {}
    for prefix, (means, reach) in groups.items():
        means = without_gaps(means, "network", "ranking")
        order = _best_first(means).index.tolist()
        for kind, networks in _by_kind(ds, means.network.values.tolist()).items():
            parts[prefix + kind] = [
                each.sel(ranking=order, network=networks) for each in (means, reach)
            ]
    rows, most = (
        max(means.sizes[axis] for means, _ in parts.values()) for axis in ("ranking", "network")
    )
    size = 3.0, max(0.24, 0.06 * most) * rows + 0.7
    figure, axes = panels(ax, len(parts), 2, size, title, sharey=len(groups) == 1)
    marks: dict[str, Any] = {}
    for panel, (name, (means, reach)) in zip(axes, parts.items(), strict=True):
        panel.set_title(name)
        _draw_bars(panel, means, reach, marks)
    legend(axes, marks, columns=4, note=_INTERVALS)
    return figure


def _draw_bars(
    panel: Axes, means: xr.DataArray, reach: xr.DataArray, marks: dict[str, Any]
) -> None:
    rows, overall = np.arange(means.sizes["ranking"]), means.mean("network", skipna=False).values
    panel.barh(rows, overall, 0.85, color="#D5DEE8")
    panel.axvline(50, **_EVEN)
    for row, words in zip([-0.9, *rows], ["mean", *map("{:.1f}".format, overall)], strict=True):
        panel.text(116, row, words.replace("nan", "–"), size=7, ha="right", va="center_baseline")
    networks = means.network.values.tolist()
    offsets = np.linspace(-0.45, 0.45, len(networks) + 2)[1:-1]
    for network, offset in zip(networks, offsets, strict=True):
        style = series_style([*marks, network].index(network))
        style["linestyle"] = "none"
        mean, half = (each.sel(network=network).values for each in (means, reach))
        ends = np.clip([mean - half, mean + half], 0, 100)
        panel.hlines(rows + offset, *ends, color=style["color"], linewidth=0.7)
        (marks[network],) = panel.plot(mean, rows + offset, clip_on=False, **style)
    panel.set_yticks(rows, list(map(text, means.ranking.values)))
    panel.set(xlabel=_WON, xticks=range(0, 101, 25), xlim=(0, 120), ylim=(len(rows) - 0.4, -1.2))
    panel.spines.bottom.set_bounds(0, 100)


def _at_one_setting(
    results: Any,
    where: dict[str, Any],
    variable: str = "coverage",
    *,
    free: str | None = None,
) -> tuple[xr.Dataset, str]:
    """Fix every setting but `free`, and name them. Selecting rankings selects their opponents."""
    opponents = {"opponent": where["ranking"]} if np.size(where.get("ranking", [])) > 1 else {}
    ds = selected(summary.competition_results(results), "competition", opponents | where)
    axes = setting_axes(ds)
    if free is not None and free not in axes:
        raise unknown_name("x", free, axes)
    fixed = [axis for axis in axes if axis != free]
    ds = first_setting(ds, variable, fixed)
    return ds, plot_text(setting_text({axis: ds[axis].item() for axis in fixed}))


def _title(what: str, setting: str, repeats: xr.DataArray) -> str:
    return f"{what} ({trials_text(repeats, 'repeat')})\n{setting}".strip()


def _by_kind(ds: xr.Dataset, networks: list[str]) -> dict[str, list[str]]:
    others = [network for network in networks if not is_model(ds, network)]
    described = json.loads(ds.attrs["networks"]).values()
    known_to_be_real = all(
        about.get("catalogue") for about in described if about["network"] in others
    )
    kinds = {
        "Synthetic networks": [network for network in networks if network not in others],
        "Real networks" if known_to_be_real else "Given networks": others,
    }
    return {kind: members for kind, members in kinds.items() if members}


def _frame(values: xr.DataArray, columns: str = "network") -> pd.DataFrame:
    matrix = values.transpose("ranking", columns).values
    return pd.DataFrame(matrix, values.ranking.values, values[columns].values)


def _by_network(pairs: xr.DataArray) -> dict[str, pd.DataFrame]:
    pairs = without_gaps(pairs, "network", "ranking", "opponent")
    return {each: _frame(pairs.sel(network=each), "opponent") for each in pairs.network.values}
