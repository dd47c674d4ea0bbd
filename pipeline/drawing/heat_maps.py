"""Panels of shaded cells, each with its number written in it."""

import matplotlib
import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.colorizer import Colorizer
from matplotlib.colors import Colormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from spreadlab.drawing.style import AxesArgument, panels, slanted, text

_INCHES_A_LETTER = 0.055
_LUMA = 0.299, 0.587, 0.114


def heat_maps(
    values: xr.DataArray,
    *,
    title: str,
    meaning: str,
    colors: str | Colormap,
    limits: tuple[float, float],
    ax: AxesArgument,
    bold: xr.DataArray | None = None,
) -> tuple[Figure, list[Axes]]:
    """`values` lie along (panels, rows, columns), on one scale. A NaN leaves its cell blank."""
    names, rows, columns = (values[axis].values.tolist() for axis in values.dims)
    rows, columns = list(map(text, rows)), list(map(text, columns))
    row_room, column_room = (_INCHES_A_LETTER * max(map(len, each)) for each in (rows, columns))
    width = max(0.22 * len(columns), 1.2) + row_room + 0.2
    size = width, 0.2 * len(rows) + 0.7 * column_room + 0.3
    figure, axes = panels(ax, len(names), 2 if len(names) == 4 else 3, size, title)
    scale = Colorizer(matplotlib.colormaps.get_cmap(colors))
    scale.set_clim(*limits)
    bold = values.isnull() if bold is None else bold.sel(values.indexes).transpose(*values.dims)
    for panel, name, numbers, marks in zip(axes, names, values.values, bold.values, strict=True):
        cells = panel.pcolormesh(numbers, colorizer=scale, edgecolors="white", lw=0.5)
        _write_numbers(panel, numbers, marks, scale)
        panel.set_xticks(np.arange(len(columns)) + 0.5, columns, **slanted(45))
        panel.set_yticks(np.arange(len(rows)) + 0.5, rows)
        panel.set(title="\n".join(map(text, name.split("\n"))), ylim=(len(rows), 0))
        panel.tick_params(length=0)
        panel.spines[:].set_visible(False)
    length = min(2.5 / figure.get_figheight(), 1)
    ticks = MaxNLocator(5, integer=True)
    bar = figure.colorbar(cells, ax=axes, label=meaning, ticks=ticks, shrink=length, pad=0.02)
    bar.outline.set_linewidth(0)
    return figure, axes


def _write_numbers(panel: Axes, values: np.ndarray, bold: np.ndarray, scale: Colorizer) -> None:
    dark = scale.to_rgba(values)[..., :3] @ _LUMA < 0.5
    for row, column in np.argwhere(np.isfinite(values)):
        panel.text(
            column + 0.5,
            row + 0.5,
            f"{values[row, column]:.0f}",
            color="white" if dark[row, column] else "black",
            fontsize=6.5,
            fontweight="bold" if bold[row, column] else "normal",
            ha="center",
            va="center_baseline",
            in_layout=False,
        )
