"""Single matches, from `replay`."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from spreadlab.drawing.layout import layout
from spreadlab.drawing.style import EVEN, AxesArgument, legend, panels, series_style, styled, text
from spreadlab.kinds.competition.replay import Replay
from spreadlab.tasks.errors import InputError

# More links than this would only grey the picture.
_MOST_LINKS = 30_000

# Most opinions end near ½, so hue and lightness jump there to show each node's side.
_OPINIONS = LinearSegmentedColormap.from_list(
    "opinions", [(0, "#08306B"), (0.5, "#5486BE"), (0.5, "#E3AE78"), (1, "#FFC21F")]
)


@styled()
def opinions(
    match: Replay, *, positions: np.ndarray | None = None, ax: AxesArgument = None
) -> Figure:
    """Figure 5: the final opinions on a map of the network. The larger marks are the spreaders.

    Args:
        match: what `replay` returns.
        positions: (N, 2), in the order of `match.opinions`. By default a spatial model's own, or
            else ones that keep the distances along the links.
        ax: an axes to draw in.

    Returns:
        The figure.

    Raises:
        InputError: if the positions have another shape, or `ax` is several.

    Example:
        >>> import spreadlab as sl
        >>> figure = sl.plot.opinions(sl.replay("mesh", "degree", "random", sweeps=100))
    """
    network = match.network
    positions = layout(network) if positions is None else np.asarray(positions)
    if positions.shape != (network.n_nodes, 2):
        raise InputError(f"positions must have the shape ({network.n_nodes}, 2): x and y by node")
    won, first, second = match.coverage.iloc[-1], text(match.first), text(match.second)
    figure, (panel,) = panels(ax, 1, 1, (3.9, 4.0))
    if network.n_edges <= _MOST_LINKS:
        # One line, broken by NaN, draws far faster than a line a link.
        ends = np.pad(positions[network.edges].astype(float), [(0, 0), (0, 1), (0, 0)])
        ends[:, 2] = np.nan
        width = min(12 / (network.n_edges + 1) ** 0.5, 0.8)
        panel.plot(*ends.reshape(-1, 2).T, color="0.85", linewidth=width, zorder=0, rasterized=True)
    area = np.clip(900 / network.n_nodes**0.6, 1, 40)
    shades = {"c": match.opinions, "cmap": _OPINIONS, "vmin": 0, "vmax": 1}
    nodes = panel.scatter(
        positions[:, 0], positions[:, 1], s=area, **shades, linewidths=0, rasterized=True
    )
    looks = [
        {"marker": "^", "color": _OPINIONS(1.0), "edgecolors": "black", "s": 2 * area + 20},
        {"marker": "s", "color": _OPINIONS(0.0), "edgecolors": "white", "s": 1.5 * area + 15},
    ]
    marks = [
        panel.scatter(*positions[network.numbers_of(side)].T, **look, linewidths=0.5)
        for side, look in zip(match.spreaders, looks, strict=True)
    ]
    panel.set(title=f"{first} {won:.1f}%, {second} {100 - won:.1f}%", aspect="equal")
    panel.set_axis_off()
    scale = figure.colorbar(nodes, ax=panel, shrink=0.5, pad=0.01)
    scale.set_ticks([0, 0.5, 1], labels=[second, "½", first], rotation=90, va="center")
    scale.outline.set_linewidth(0)
    legend([panel], dict(zip([match.first, match.second], marks, strict=True)), title="spreaders")
    return figure


@styled()
def course(match: Replay, *, ax: AxesArgument = None) -> Figure:
    """The first side's coverage after each sweep; of the target too, if the match has one.

    Args:
        match: what `replay` returns.
        ax: an axes to draw in.

    Returns:
        The figure.

    Raises:
        InputError: if `ax` is several.

    Example:
        >>> import spreadlab as sl
        >>> figure = sl.plot.course(sl.replay("mesh", "degree", "random", sweeps=100))
    """
    figure, (panel,) = panels(ax, 1, 1, (3.6, 1.8))
    _along_sweeps(panel, f"{text(match.first)} against {text(match.second)}")
    (overall,) = panel.plot(match.coverage, color=_OPINIONS(0.0))
    if not match.target_coverage.equals(match.coverage):
        (on_target,) = panel.plot(match.target_coverage, color="#D55E00", linestyle="--")
        legend([panel], {"all nodes": overall, "the target": on_target})
    return figure


@styled()
def challenges(matches: Sequence[Replay], challenger: str) -> Figure:
    """A challenger's coverage after each sweep, with a curve for each opponent."""
    figure, axes = panels(None, 2, 2, (3.0, 2.2), sharey=True)
    lines: dict[str, object] = {}
    for panel, turn in zip(axes, ("first", "second"), strict=True):
        _along_sweeps(panel, f"{text(challenger)} picks {turn}")
        panel.label_outer()
    for match in matches:
        is_second = match.second == challenger
        opponent = match.first if is_second else match.second
        won = 100 - match.coverage if is_second else match.coverage
        style = series_style([*lines, opponent].index(opponent))
        (lines[opponent],) = axes[is_second].plot(won, markevery=[-1], **style)
    legend(axes, lines)
    return figure


def _along_sweeps(panel: Axes, title: str) -> None:
    panel.axhline(50, **EVEN)
    panel.set(title=title, xlabel="sweep", ylabel="nodes won (%)", xscale="log", ylim=(0, 100))
    panel.xaxis.set_major_formatter("{x:,.0f}")
    panel.grid(True)
