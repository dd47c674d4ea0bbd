"""Panels of shaded cells, each with its number written in it."""

from collections.abc import Mapping
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colorizer import Colorizer
from matplotlib.colors import Colormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from spreadlab.drawing.style import AxesArgument, panels, text

_INCHES_A_LETTER = 0.055
_LUMA = 0.299, 0.587, 0.114


def heat_maps(
    frames: Mapping[str, pd.DataFrame],
    *,
    title: str,
    meaning: str,
    colors: str | Colormap,
    limits: tuple[float, float],
    ax: AxesArgument,
    bold: Mapping[str, pd.DataFrame] = {},
    across_columns: Mapping[str, Mapping[str, str]] = {},
) -> Figure:
    """A panel for each frame, all on one scale. A missing value leaves its cell blank.

    By panel, `bold` marks cells, and `across_columns` has a word to write along a blank column.
    """
    sample = next(iter(frames.values()))
    row_room, column_room = (
        _INCHES_A_LETTER * max(len(text(label)) for label in labels) for labels in sample.axes
    )
    rows, columns = sample.shape
    size = max(0.22 * columns, 1.2) + row_room + 0.2, 0.2 * rows + 0.7 * column_room + 0.3
    across = 2 if len(frames) == 4 else 3
    figure, axes = panels(ax, len(frames), across, size, title)
    scale = Colorizer(matplotlib.colormaps.get_cmap(colors))
    scale.set_clim(*limits)
    for panel, (name, frame) in zip(axes, frames.items(), strict=True):
        cells = panel.pcolormesh(frame.to_numpy(), colorizer=scale, edgecolors="white", lw=0.5)
        marked = bold[name].to_numpy() if name in bold else np.zeros(frame.shape, bool)
        _write_numbers(panel, frame.to_numpy(), marked, scale)
        for column, word in across_columns.get(name, {}).items():
            _write_across(panel, list(frame).index(column), rows, word)
        _label(panel, frame, name)
    length = min(2.5 / figure.get_figheight(), 1)
    ticks = MaxNLocator(5, integer=True)
    bar = figure.colorbar(cells, ax=axes, label=meaning, ticks=ticks, shrink=length, pad=0.02)
    bar.outline.set_linewidth(0)
    return figure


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


def _write_across(panel: Axes, column: int, rows: int, word: str) -> None:
    panel.axvspan(column, column + 1, facecolor="0.92", edgecolor="white", linewidth=0.5)
    panel.text(column + 0.5, rows / 2, word, rotation=90, size=7, ha="center", va="center")


def _label(panel: Axes, frame: pd.DataFrame, name: str) -> None:
    rows, columns = ([text(label) for label in labels] for labels in frame.axes)
    slanted: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    panel.set_xticks(np.arange(len(columns)) + 0.5, columns, **slanted)
    panel.set_yticks(np.arange(len(rows)) + 0.5, rows)
    panel.set(title="\n".join(map(text, name.split("\n"))), ylim=(len(rows), 0))
    panel.tick_params(length=0)
    panel.spines[:].set_visible(False)
