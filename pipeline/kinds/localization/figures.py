"""The figures of Machura and Paluch."""

from itertools import product
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from spreadlab.drawing.selection import (
    NothingToDraw,
    first_setting,
    identities,
    selected,
    setting_text,
    without_gaps,
)
from spreadlab.drawing.style import AxesArgument, legend, panels, series_style, styled, text
from spreadlab.kinds.localization.summary import summarize
from spreadlab.tasks.errors import unknown_name

# An error bar reaches this many standard errors each way, as in the paper.
STANDARD_ERRORS = 3

SWEPT = {"d_J": "Jaccard distance $d_J$", "beta": "infection rate β", "r": "observer density $r$"}

# These keep their colours from figure to figure.
_USUAL_MODIFICATIONS = ("add", "hide", "fluctuate", "hide_connected")


@styled()
def precision(results: Any, *, x: str = "d_J", ax: AxesArgument = None, **where: Any) -> Figure:
    """Figure 3: precision, with a row for each method and a column for each network.

    `x` is "d_J", "beta" or "r". The other two are at their highest values unless selected.
    """
    summary = summarize(_along(selected(results, "localization", where), x))
    figure, axes = _method_by_network(summary, "precision", "precision", x, ax)
    for panel in axes:
        panel.set_ylim(-0.03, 1.03)
    return figure


@styled()
def css(
    results: Any, *, alpha: float = 0.75, x: str = "d_J", ax: AxesArgument = None, **where: Any
) -> Figure:
    """Figure 4: the credible set size at confidence `alpha`, laid out as `precision` is."""
    summary = summarize(_along(selected(results, "localization", where), x), alpha=alpha)
    figure, axes = _method_by_network(summary, "css", f"CSS$_{{{alpha:g}}}$", x, ax)
    for panel in axes:
        panel.set(yscale="log", ylim=(0.75, max(1.4 * float(summary.css.max()), 12)))
        panel.yaxis.set_major_locator(LogLocator(numticks=8))
        panel.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        panel.yaxis.set_minor_formatter(NullFormatter())
    return figure


@styled()
def components(results: Any, *, ax: AxesArgument = None, **where: Any) -> Figure:
    """Figures 5 and 6: the mean size of the lesser components, and the largest one's share.

    Shows the first modification that splits a network, unless one is selected.
    """
    ds = selected(results, "localization", where)
    # A seed's modified graph is the same at every β and r, so any that has finished will do.
    ds = ds.max(["beta", "r", "locator"], keep_attrs=True)
    ds["split network"] = ds.largest_component.where(ds.largest_component < 1)
    ds = first_setting(ds, "split network", ["modification"])
    summary = summarize(ds)
    title = f"Components after {text(ds.modification.item())}"
    figure, axes = panels(ax, 2, 2, (2.9, 2.0), title, sharex=True)
    networks = without_gaps(summary.largest_component, "network").network.values
    meanings = {
        "other_components": "mean size of the other components",
        "largest_component": "share of nodes in the largest",
    }
    for panel, (variable, meaning) in zip(axes, meanings.items(), strict=True):
        series = {network: summary.sel(network=network) for network in networks}
        curves = _curves(panel, series, variable, "d_J", list(networks))
        panel.set(xlabel=SWEPT["d_J"], ylabel=meaning)
    legend(axes, curves)
    return figure


def hiding(results: Any, *, ax: AxesArgument = None, **where: Any) -> Figure:
    """Figure 7: precision when any link may be hidden, and when the network must stay whole."""
    return precision(both_hiding_schemes(selected(results, "localization", where)), ax=ax)


def both_hiding_schemes(ds: xr.Dataset) -> xr.Dataset:
    """The results of `hide` and `hide_connected`, wherever both have some."""
    labels = {about.get("name"): label for label, about in identities(ds, "modification").items()}
    schemes = [labels.get("hide"), labels.get("hide_connected")]
    if not all(label in ds.indexes["modification"] for label in schemes):
        raise NothingToDraw("this figure needs the modifications hide and hide_connected")
    ds = ds.sel(modification=schemes)
    both = ds.precision.notnull().any(["d_J", "seed"]).all("modification")
    return ds.assign(precision=ds.precision.where(both))


def _along(ds: xr.Dataset, x: str) -> xr.Dataset:
    if x not in SWEPT:
        raise unknown_name("x", x, SWEPT)
    return first_setting(ds, "precision", [axis for axis in SWEPT if axis != x])


def _method_by_network(
    summary: xr.Dataset, variable: str, meaning: str, x: str, ax: AxesArgument
) -> tuple[Figure, list[Axes]]:
    """A panel for each method and network, with a curve for each modification."""
    present = without_gaps(summary[variable], "locator", "network", "modification")
    methods, networks = present.locator.values, present.network.values
    # One network's methods lie side by side.
    columns = len(networks) if len(networks) > 1 else len(methods)
    count = len(methods) * len(networks)
    size = (1.6, 1.35) if columns > 3 else (2.0, 1.6) if count > 1 else (2.8, 2.0)
    title = setting_text({axis: summary[axis].item() for axis in SWEPT if axis != x})
    figure, axes = panels(ax, count, columns, size, title, sharex=True, sharey=True)
    styles = list(dict.fromkeys([*_USUAL_MODIFICATIONS, *summary.modification.values]))
    for place, (method, network) in enumerate(product(methods, networks)):
        panel, (row, column) = axes[place], divmod(place, columns)
        here = summary.sel({"locator": method, "network": network})
        series = {label: here.sel(modification=label) for label in present.modification.values}
        curves = _curves(panel, series, variable, x, styles)
        in_one_row = len(networks) == 1
        if row == 0:
            panel.set_title(text(network) + f", {text(method)}" * in_one_row)
        if column == 0:
            panel.set_ylabel(meaning if in_one_row else f"{text(method)}\n{meaning}")
        if place >= count - columns:
            panel.set_xlabel(SWEPT[x])
    legend(axes, curves)
    return figure, axes


def _curves(
    panel: Axes, series: dict[str, xr.Dataset], variable: str, x: str, styles: list[str]
) -> dict[str, Line2D]:
    """Draw the points that there are, with error bars where the variable has errors.

    A label's place in `styles` decides how its curve looks.
    """
    lines = {}
    shifts = np.linspace(-1, 1, len(series) + 2)[1:-1]
    for (label, summary), shift in zip(series.items(), shifts, strict=True):
        xs, ys = summary[x].values, summary[variable].values
        if len(xs) == 1:
            # Lone points stand side by side, so that none hides another.
            panel.set(xticks=xs, xlim=(xs[0] - 1.5, xs[0] + 1.5))
            xs = xs + shift
        points = [point for point in np.argsort(xs) if np.isfinite(ys[point])]
        xs, ys, style = xs[points], ys[points], series_style(styles.index(label))
        (lines[label],) = panel.plot(xs, ys, **style)
        if f"{variable}_se" in summary:
            reach = STANDARD_ERRORS * summary[f"{variable}_se"].values[points]
            panel.vlines(xs, ys - reach, ys + reach, style["color"], linewidth=0.7, zorder=1.5)
    panel.grid(True)
    return lines
