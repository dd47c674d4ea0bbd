"""How figures look. Nothing is told by hue alone: there is also a marker, a dash or a lightness."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from spreadlab.io.output import plot_text
from spreadlab.tasks.errors import InputError

AxesArgument = Axes | list[Axes] | np.ndarray | None

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
_COLORS = ("#0072B2", "#D55E00", "#009E73", "#000000", "#CC79A7", "#E69F00", "#56B4E9")
_MARKERS = "os^DvPX<>"
_DASHES = ("-", "--", "-.", ":")

# From a loss to a win, growing lighter all the way.
TWO_SIDES = LinearSegmentedColormap.from_list("two sides", ["#08306B", "#8E99A8", "#FFC45E"])

# The line at which a match is drawn.
EVEN: dict[str, Any] = {"color": "0.5", "linewidth": 0.6, "linestyle": ":"}

_LONGEST_LABEL = 24

_SETTINGS = {
    "font.size": 8,
    "axes.titlesize": 9,
    # Nothing stands above a panel, so its title need not be placed anew at every draw.
    "axes.titley": 1,
    "figure.titlesize": 9,
    "figure.labelsize": 9,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "0.9",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.5,
    "legend.frameon": False,
    "legend.handlelength": 3,
    "savefig.dpi": 200,
    # Journals refuse the default Type 3 fonts.
    "pdf.fonttype": 42,
}


@contextmanager
def styled() -> Iterator[None]:
    """Our settings, for a while. The user's may send text through TeX, which would run labels."""
    with matplotlib.style.context(_SETTINGS, after_reset=True):
        yield


class StyledFigure(Figure):
    """Keeps its style when saved, and shows itself in a notebook."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with styled():
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        png = io.BytesIO()
        self.savefig(png, format="png", dpi=120)
        return png.getvalue()


def panels(
    ax: AxesArgument,
    count: int,
    columns: int,
    size: tuple[float, float],
    title: str = "",
    **sharing: Any,
) -> tuple[Figure, list[Axes]]:
    """The caller's axes, or else those of a new figure with panels of this size in inches."""
    if ax is not None:
        given = list(np.ravel(np.array(ax, object)))
        if len(given) != count:
            raise InputError(
                f"this figure has {count} panels, but ax holds {len(given)}. Pass as many axes, "
                "or select fewer panels, as in network='er'"
            )
        return cast(Figure, given[0].get_figure(root=True)), given
    columns = min(columns, count)
    rows = -(-count // columns)
    inches = columns * size[0] + 0.9, rows * size[1] + 0.9
    figure = StyledFigure(inches, layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)
    for spare in axes[count:]:
        spare.remove()
    if title:
        figure.suptitle(typeset(title))
    return figure, axes[:count]


def legend(
    axes: list[Axes],
    entries: dict[str, Any],
    columns: int = 5,
    note: str = "",
    inside: bool = False,
    **options: Any,
) -> None:
    """Under a figure of ours, or in the first of the caller's axes. `note` is small print in it."""
    if note:
        options |= {"title": note, "title_fontsize": 6.5}
    figure, handles, labels = axes[0].figure, list(entries.values()), list(map(text, entries))
    if isinstance(figure, StyledFigure) and not inside:
        fitting = int(figure.get_figwidth() / (0.65 + 0.06 * max(map(len, labels))))
        rows = -(-len(labels) // max(min(columns, fitting), 1))
        columns = -(-len(labels) // rows)
        figure.legend(handles, labels, loc="outside lower center", ncols=columns, **options)
    else:
        axes[0].legend(handles, labels, **options)


def series_style(number: int) -> dict[str, Any]:
    return {
        "color": _COLORS[number % len(_COLORS)],
        "marker": _MARKERS[number % len(_MARKERS)],
        "linestyle": _DASHES[number % len(_DASHES)],
        "markerfacecolor": "white" if number % 2 else None,
    }


def typeset(title: str) -> str:
    return title.replace("d_J = ", "$d_J$ = ")


def slanted(degrees: float) -> dict[str, Any]:
    return {"rotation": degrees, "ha": "right", "rotation_mode": "anchor"}


def text(label: object) -> str:
    """A user's label, shown literally. A long one loses its middle.

    >>> text("a_rather_long_name_for_a_ranking_2")
    'a_rather_lon…a_ranking_2'
    """
    whole, half = str(label), _LONGEST_LABEL // 2
    return plot_text(
        whole if len(whole) <= _LONGEST_LABEL else f"{whole[:half]}…{whole[1 - half :]}"
    )
