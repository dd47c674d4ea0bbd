"""Curves with error bars, in a grid of panels."""

import textwrap
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from spreadlab.drawing.selection import is_numeric, label_text, settings, symbol, without_gaps
from spreadlab.drawing.style import (
    AxesArgument,
    legend,
    panels,
    series_style,
    slanted,
    text,
    typeset,
)

_MOST_IN_A_ROW = 4
_MOST_TICKS = 7
_AXIS_TITLES = {"d_J": "Jaccard distance $d_J$", "infection": "infection, in thresholds"}


def curve_panels(
    values: xr.DataArray,
    reach: xr.DataArray | None = None,
    *,
    x: str,
    curves: str,
    rows: Sequence[str] = (),
    columns: Sequence[str] = (),
    xlabel: str | None = None,
    ylabel: str = "",
    title: str = "",
    note: str = "",
    names: Mapping[str, str] | None = None,
    styles: Sequence[Any] = (),
    span: tuple[float, float] | None = None,
    ax: AxesArgument = None,
) -> tuple[Figure, list[Axes]]:
    """A curve along `x` for each label of `curves`. Call it within `styled()`.

    Args:
        values: with no axes but those named, or others of one label. NaN is no point.
        reach: how far each point's bar goes either way.
        x: an axis of numbers, or of names, whose points then stand side by side.
        rows, columns: axes whose labels get a panel each. With no rows, the columns wrap.
        title, note: above the panels, and with the legend. Both are taken as they are.
        names: what to print in place of a label.
        styles: labels in the order that gives them their colours, from figure to figure.
        span: what the y axis covers at least. It grows to hold every bar.
    """
    values = without_gaps(values, x, curves)
    if is_numeric(values[x]):
        values = values.sortby(x)
    points = xr.Dataset({"y": values})
    points["reach"] = np.nan * values if reach is None else reach.broadcast_like(values)
    down, across = _panel_labels(values, rows), _panel_labels(values, columns)
    count = len(down) * len(across)
    width = len(across) if len(down) > 1 else _in_a_row(len(across))
    size = (1.7, 1.45) if width > 3 else (2.2, 1.75) if count > 2 else (2.8, 2.4)
    if not is_numeric(values[x]):
        size = max(size[0], 0.085 * values.sizes[x] * (values.sizes[curves] + 1)), size[1] + 0.2
    figure, axes = panels(ax, count, width, size, sharex=True, sharey=True)
    printed = dict(names or {})
    order = list(dict.fromkeys([*styles, *values[curves].values.tolist()]))
    for place, (panel, (row, column)) in enumerate(zip(axes, product(down, across), strict=True)):
        here = points.sel(row | column)
        here = here.squeeze([axis for axis in here.dims if axis not in (x, curves)])
        lines = _draw(panel, here, x, curves, order)
        _mark(panel, values[x], printed)
        if len(down) == 1 or place < width:
            panel.set_title(_heading(column, printed))
        if place % width == 0:
            panel.set_ylabel("\n".join(filter(None, [_heading(row, printed), ylabel])))
        if place >= count - width:
            panel.set_xlabel(xlabel or _AXIS_TITLES.get(x, text(symbol(x))))
            panel.tick_params(labelbottom=True)
    if span:
        low = np.fmin(points.y, points.y - points.reach).min().item()
        high = np.fmax(points.y, points.y + points.reach).max().item()
        low, high = min(span[0], low), max(span[1], high)
        for panel in axes:
            panel.set_ylim(low - 0.03 * (high - low), high + 0.03 * (high - low))
    letters = int(figure.get_figwidth() * 15)
    if ax is None and title:
        figure.suptitle(_wrap(typeset(title), letters))
    entries = {_name(curves, label, printed): line for label, line in lines.items()}
    legend(axes, entries, 6, _wrap(note, letters if ax is None else 30), inside=ax is not None)
    return figure, axes


def _wrap(words: str, letters: int) -> str:
    """A setting stays on one line."""
    return textwrap.fill(words.replace(" = ", "\0"), letters).replace("\0", " = ")


def _in_a_row(count: int) -> int:
    """How many panels stand in a row, so that the rows are about equally full."""
    return -(-count // -(-count // _MOST_IN_A_ROW))


def _panel_labels(values: xr.DataArray, axes: Sequence[str]) -> list[dict[str, Any]]:
    """The combinations that have values, with numbers ascending."""
    numeric = [axis for axis in axes if is_numeric(values[axis])]
    return sorted(settings(values, axes), key=lambda setting: [setting[axis] for axis in numeric])


def _name(axis: str, label: Any, printed: Mapping[str, str]) -> str:
    """A name speaks for itself, and a number needs its axis."""
    if isinstance(label, str):
        return printed.get(label, label)
    return f"{symbol(axis)} = {label_text(label)}"


def _heading(setting: Mapping[str, Any], printed: Mapping[str, str]) -> str:
    return ", ".join(text(_name(axis, label, printed)) for axis, label in setting.items())


def _stands_apart(along: xr.DataArray) -> bool:
    return not is_numeric(along) or len(along) == 1


def _draw(panel: Axes, points: xr.Dataset, x: str, curves: str, order: list[Any]) -> dict[Any, Any]:
    lines: dict[Any, Line2D] = {}
    labels, apart = points[curves].values.tolist(), _stands_apart(points[x])
    shifts = np.linspace(-0.4, 0.4, len(labels) + 2)[1:-1]
    for label, shift in zip(labels, shifts, strict=True):
        curve, style = points.sel({curves: label}), series_style(order.index(label))
        xs = np.arange(points.sizes[x]) + shift if apart else points[x].values
        there = np.isfinite(curve.y.values)
        xs, ys, reach = xs[there], curve.y.values[there], curve.reach.values[there]
        style["linestyle"] = "none" if apart else style["linestyle"]
        (lines[label],) = panel.plot(xs, ys, **style)
        if np.isfinite(reach).any():
            panel.vlines(xs, ys - reach, ys + reach, style["color"], linewidth=0.7, zorder=1.5)
    panel.grid(True, axis="y" if apart else "both")
    return lines


def _mark(panel: Axes, along: xr.DataArray, printed: Mapping[str, str]) -> None:
    """Tick the x axis. Numbers that grow by factors get a logarithmic one."""
    labels = along.values.tolist()
    words = [text(printed.get(label, label_text(label))) for label in labels]
    if _stands_apart(along):
        crowded = len(labels) * max(map(len, words)) > 16 * panel.bbox.width / panel.figure.dpi
        panel.set_xticks(range(len(labels)), words, **slanted(30) if crowded else {})
        panel.set_xlim(-0.5, len(labels) - 0.5)
    elif len(labels) > 2 and labels[0] > 0 and np.all(np.divide(labels[1:], labels[:-1]) >= 1.9):
        panel.set_xscale("log")
        if len(labels) <= _MOST_TICKS:
            panel.set_xticks(labels, words)
            panel.xaxis.set_minor_locator(NullLocator())
    elif along.dtype.kind == "i":
        panel.locator_params("x", integer=True)
