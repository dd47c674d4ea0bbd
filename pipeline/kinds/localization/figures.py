"""Figures of localization results. Each is drawn from their summary."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from spreadlab.drawing.curves import curve_panels
from spreadlab.drawing.selection import (
    NothingToDraw,
    axes_but,
    count_text,
    held_at,
    identities,
    is_numeric,
    narrowed,
    settings,
    with_all_axes,
    without_gaps,
)
from spreadlab.drawing.style import AxesArgument, panels, styled, text
from spreadlab.io.output import plot_text
from spreadlab.kinds.localization.summary import INNER_AXES, count_of, summarize
from spreadlab.kinds.localization.wording import (
    AXIS_TITLES,
    colour_order,
    idle,
    measure,
    printed_names,
    setting_in_words,
)
from spreadlab.reporting.averages import margin
from spreadlab.storage.results import results_of
from spreadlab.tasks.errors import InputError, unknown_name

# In the paper's figures, an error bar reaches this many standard errors each way.
STANDARD_ERRORS = 3
# These keep their colours from figure to figure.
_USUAL_MODIFICATIONS = ("add", "hide", "fluctuate", "hide_connected")
# An axis with more labels gets panels only when asked.
_MOST_PANELS_ALONG = 8
_NAMES = ("network", "locator", "modification")

Names = str | Sequence[str] | None


def compare(
    results: Any,
    *,
    x: str | None = None,
    y: str = "precision",
    rows: Names = None,
    columns: Names = None,
    alpha: float = 0.75,
    top: int = 5,
    ax: AxesArgument = None,
    **where: Any,
) -> Figure:
    """The methods as curves in one panel, with 95% intervals.

    Args:
        results: what `sweep` or `open` returns, a selection from it, or a store's path.
        x: any axis. By default, the numeric one with the most values.
        y: "precision", "top_k", "distance", "css", "in_set", "set_size", "cpu_time", or any other
            mean that `summarize` gives.
        rows: the axes whose labels get a row of panels each; `[]` for none.
        columns: likewise. By default the networks are the columns, and another axis that varies is
            the rows. Any that is left is held at the value with the most results, or the highest,
            and the title says which.
        alpha: the confidence of "css".
        top: how many suspects "top_k" allows.
        ax: an axes to draw in, or one for each panel.
        **where: labels to select along any axis, as in `locator=["gmla", "pearson"]`.

    Returns:
        The figure, which says how many trials stand behind a point.

    Raises:
        InputError: if an axis, label or measure is unknown, or the selection has no results.

    Example:
        >>> import spreadlab as sl
        >>> ds = sl.sweep(["er", "ba"], r=[0.05, 0.1], seeds=5, client="serial", progress=False)
        >>> [panel.get_title() for panel in sl.plot.compare(ds, x="r", y="top_k").axes]
        ['er', 'ba']
    """
    summary = summary_at(results, where, [y], alpha=alpha, top=top)
    return draw_comparison(summary, y, arrange(summary, y, x, rows, columns), ax)


def precision(results: Any, *, x: str = "d_J", ax: AxesArgument = None, **where: Any) -> Figure:
    """Figure 3: precision, with a row for each method and a column for each network.

    Args:
        results: what `sweep` or `open` returns, a selection from it, or a store's path.
        x: any axis of settings. The others are at their highest values unless selected.
        ax: an axes to draw in, or one for each panel.
        **where: labels to select along any axis. The title names the settings that are shown.

    Returns:
        The figure, with a curve for each modification. Bars are three standard errors.

    Raises:
        InputError: if there is no such axis or label, or no result to draw.

    Example:
        >>> import spreadlab as sl
        >>> ds = sl.sweep("er", d_J=[0, 0.5], seeds=3, client="serial")
        >>> figure = sl.plot.precision(ds, locator="gmla")
    """
    return draw_by_method(summary_at(results, where, ["precision"]), "precision", x, ax)


def css(
    results: Any, *, alpha: float = 0.75, x: str = "d_J", ax: AxesArgument = None, **where: Any
) -> Figure:
    """Figure 4: the credible set size, which is how many top suspects hold the source.

    Args:
        results: what `sweep` or `open` returns, a selection from it, or a store's path.
        alpha: the share of the trials in which they must hold it.
        x: any axis of settings. The others are at their highest values unless selected.
        ax: an axes to draw in, or one for each panel.
        **where: labels to select along any axis. The title names the settings that are shown.

    Returns:
        The figure, laid out as that of `precision`.

    Raises:
        InputError: if there is no such axis or label, or no result to draw.

    Example:
        >>> import spreadlab as sl
        >>> ds = sl.sweep("er", d_J=[0, 0.5], seeds=3, client="serial")
        >>> figure = sl.plot.css(ds, alpha=0.9, locator="gmla")
    """
    return draw_by_method(summary_at(results, where, [], alpha=alpha), "css", x, ax)


def components(results: Any, *, ax: AxesArgument = None, **where: Any) -> Figure:
    """Figures 5 and 6: the mean size of the lesser components, and the largest one's share.

    Args:
        results: what `sweep` or `open` returns, a selection from it, or a store's path.
        ax: an axes to draw in, or one for each panel.
        **where: labels to select along any axis. The title names the settings that are shown.

    Returns:
        The figure, for the first modification that splits a network, unless one is selected.

    Raises:
        InputError: if there is no such axis or label, or no network was split.

    Example:
        >>> import spreadlab as sl
        >>> ds = sl.sweep("er", modification="hide", d_J=[0, 0.8], seeds=3, client="serial")
        >>> figure = sl.plot.components(ds)
    """
    needed = ["other_components", "largest_component"]
    return draw_components(summary_at(results, where, needed), ax)


def hiding(results: Any, *, ax: AxesArgument = None, **where: Any) -> Figure:
    """Figure 7: precision when any link may be hidden, and when the network must stay whole.

    Args:
        results: what `sweep` or `open` returns, a selection from it, or a store's path.
        ax: an axes to draw in, or one for each panel.
        **where: labels to select along any axis. The title names the settings that are shown.

    Returns:
        The figure, laid out as that of `precision`.

    Raises:
        InputError: unless there are results of both `hide` and `hide_connected`.

    Example:
        >>> import spreadlab as sl
        >>> both = ["hide", "hide_connected"]
        >>> ds = sl.sweep("er", modification=both, d_J=[0, 0.5], seeds=3, client="serial")
        >>> figure = sl.plot.hiding(ds, locator="gmla")
    """
    both = both_hiding_schemes(summary_at(results, where, ["precision"]))
    return draw_by_method(both, "precision", "d_J", ax)


def summary_at(
    results: Any,
    where: Mapping[str, Any],
    needed: Sequence[str] | None = None,
    alpha: float = 0.75,
    top: int = 5,
    **options: Any,
) -> xr.Dataset:
    """The summary of a selection, with every axis of the study as a dimension."""
    if any(isinstance(each, Sequence) for each in (alpha, top)):
        raise InputError("a figure shows one alpha and one top")
    ds = narrowed(results_of(results, "localization"), where)
    if needed is not None:
        known = ["top_k", "css", *(str(name) for name in ds if name not in ("state", "rank"))]
        if "cpu_time" in needed and "cpu_time" not in known:
            raise NothingToDraw("these results have no CPU times: run the study with cpu_time=True")
        for name in set(needed) - set(known):
            raise unknown_name("y", name, known)
        ds = ds[[name for name in ds if name in ("state", "rank", "precision", *needed)]]
    summary = summarize(ds, alpha=alpha, top=top, **options)
    summary = summary.drop_vars({"alpha", "top"} - set(ds.coords))
    summary = with_all_axes(summary).assign_attrs(alpha=alpha, top=top)
    return summary.transpose("network", ..., *INNER_AXES, missing_dims="ignore")


def varied(summary: xr.Dataset, y: str = "precision") -> list[str]:
    """The axes of settings that have results, in which they play a part, at several labels."""
    axes = axes_but(summary[y], "locator")
    return [axis for axis in axes if len(settings(_playing(summary, y, axis), [axis])) > 1]


def _playing(summary: xr.Dataset, y: str, axis: str) -> xr.DataArray:
    """The values on which the axis has a bearing."""
    return summary[y].where(~idle(summary).get(axis, xr.DataArray(False)))


class Layout(NamedTuple):
    """Where a comparison puts each axis."""

    x: str
    rows: list[str]
    columns: list[str]
    held: dict[str, Any]


def arrange(
    summary: xr.Dataset, y: str, x: str | None = None, rows: Names = None, columns: Names = None
) -> Layout:
    """Fill in what was left open, as `compare` describes."""
    down, across = _listed(rows), _listed(columns)
    named = [*_listed(x), *down, *across]
    for axis in named:
        _check_axis(summary, y, axis, "x" if axis == x else "axis", ["locator"])
        if named.count(axis) > 1:
            raise InputError(f"{axis} can be only one of x, rows and columns")
    rest = axes_but(summary[y], *named, "locator")
    free = [axis for axis in varied(summary, y) if axis in rest]
    if x is None:
        numeric = [axis for axis in free if is_numeric(summary[axis])]
        longest = sorted(numeric, key=lambda axis: -summary.sizes[axis])
        x = next(iter([*longest, *free[::-1], *rest]), None)
        if x is None:
            raise InputError("rows and columns leave no axis for x")
    values = without_gaps(_playing(summary, y, x), *free)
    spare = [
        axis
        for axis in sorted(free, key=lambda axis: is_numeric(summary[axis]))
        if axis != x and values.sizes[axis] <= _MOST_PANELS_ALONG
        # A heading must not claim a β for the spreads that have none.
        if axis == "modification" or _playing(summary, y, axis).count() == summary[y].count()
    ]
    if columns is None and spare:
        across = [spare.pop(0)]
    if rows is None and spare:
        down = [spare.pop(0)]
    held = [axis for axis in rest if axis not in (x, *down, *across)]
    points = values.count(set(values.dims) - set(held))
    return Layout(x, down, across, settings(points.where(points == points.max()), held)[0])


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def _check_axis(summary: xr.Dataset, y: str, axis: str, role: str, taken: Sequence[str]) -> None:
    if axis not in (axes := axes_but(summary[y], *taken)):
        raise unknown_name(role, axis, axes)
    if without_gaps(summary[y]).count() and not _playing(summary, y, axis).count():
        raise NothingToDraw(f"{axis} played no part in these results")


@styled()
def draw_comparison(summary: xr.Dataset, y: str, layout: Layout, ax: AxesArgument = None) -> Figure:
    if "locator" not in summary[y].dims:
        raise InputError(f"{y} is the same for every method; `summarize` gives its means")
    here = summary.sel(layout.held)
    here, title = here.assign({y: _playing(here, y, layout.x)}), _title(here, layout.held)
    return _curves(here, y, layout, "locator", title, ax)


@styled()
def draw_by_method(summary: xr.Dataset, y: str, x: str, ax: AxesArgument = None) -> Figure:
    """A panel for each method and network, with a curve for each modification."""
    _check_axis(summary, y, x, "x", _NAMES)
    summary = summary.assign({y: _playing(summary, y, x)})
    held = held_at(summary[y], axes_but(summary[y], *_NAMES, x))
    here = summary.sel(held)
    title = _title(here, held)
    if _playing(here, y, "modification").isnull().all():
        fullest = here.trials.sum(axes_but(here.trials, "modification")).argmax(...)
        here = here.isel(fullest, drop=True).expand_dims(modification=["unmodified"])
    # One network's methods lie side by side.
    several = without_gaps(here[y], "network").sizes["network"] > 1
    rows, columns = (["locator"], ["network"]) if several else ([], ["network", "locator"])
    return _curves(here, y, Layout(x, rows, columns, held), "modification", title, ax)


def _curves(
    here: xr.Dataset, y: str, layout: Layout, curves: str, title: str, ax: AxesArgument
) -> Figure:
    """Those of the modifications are the paper's, and have its error bars."""
    shown, counts, reach = measure(here, y), count_of(here, y), here.get(f"{y}_se")
    note = _basis(counts, here[y])
    if reach is not None and curves == "locator":
        reach, note = margin(reach, counts), f"{note} Bars are 95% intervals."
    elif reach is not None:
        reach, note = STANDARD_ERRORS * reach, f"{note} Bars are three standard errors."
    figure, axes = curve_panels(
        here[y],
        reach,
        x=layout.x,
        curves=curves,
        rows=layout.rows,
        columns=layout.columns,
        xlabel=AXIS_TITLES.get(layout.x),
        ylabel=plot_text(shown.title),
        title=title,
        note=note,
        names=printed_names(here),
        styles=colour_order(here) if curves == "locator" else _USUAL_MODIFICATIONS,
        span=shown.span,
        ax=ax,
    )
    if shown.is_logarithmic:
        _make_logarithmic(axes, from_one=y != "cpu_time")
    return figure


@styled()
def draw_components(summary: xr.Dataset, ax: AxesArgument = None) -> Figure:
    # A seed's modified graph is the same at every β and r, so the one with the most trials will do.
    summary = summary.isel(summary.largest_component_trials.argmax(["beta", "r"]))
    split = summary.largest_component.where(summary.largest_component < 1).rename("split network")
    held = held_at(split, axes_but(split, "network", "d_J"))
    here = summary.sel(held).drop_vars(["beta", "r"])
    title = f"Components after {text(held.pop('modification'))}"
    title = ", ".join(filter(None, [title, _title(here, held)]))
    figure, axes = panels(ax, 2, 2, (2.9, 2.0), title, sharex=True)
    meanings = {
        "other_components": "mean size of the other components",
        "largest_component": "share of nodes in the largest",
    }
    for panel, (name, meaning) in zip(axes, meanings.items(), strict=True):
        curve_panels(
            here[name],
            STANDARD_ERRORS * here[f"{name}_se"],
            x="d_J",
            curves="network",
            ylabel=meaning,
            note=_basis(count_of(here, name), here[name]),
            styles=here.network.values.tolist(),
            ax=panel,
        )
    return figure


def both_hiding_schemes(summary: xr.Dataset) -> xr.Dataset:
    """The summary of `hide` and `hide_connected`, wherever both have results."""
    known = identities(summary, "modification")
    labels = {about.get("name"): label for label, about in known.items()}
    schemes = [labels.get("hide"), labels.get("hide_connected")]
    if not all(label in summary.indexes["modification"] for label in schemes):
        raise NothingToDraw("this figure needs the modifications hide and hide_connected")
    summary = summary.sel(modification=schemes)
    both = summary.precision.notnull().any("d_J").all("modification")
    return summary.assign(precision=summary.precision.where(both))


def _title(summary: xr.Dataset, setting: Mapping[str, Any]) -> str:
    return plot_text(setting_in_words(summary, setting))


def _basis(counts: xr.DataArray, values: xr.DataArray) -> str:
    return f"Trials a point: {count_text(counts.where(values.notnull()))}."


def _make_logarithmic(axes: list[Axes], from_one: bool) -> None:
    for panel in axes:
        panel.set_yscale("log")
        panel.yaxis.set_major_locator(LogLocator(numticks=8))
        panel.yaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        panel.yaxis.set_minor_formatter(NullFormatter())
    for panel in axes:
        # At least a factor of ten, so that there are ticks to read by.
        low, high = panel.get_ylim()
        low = min(low, 0.8) if from_one else low
        panel.set_ylim(low, max(high, 15 * low))
