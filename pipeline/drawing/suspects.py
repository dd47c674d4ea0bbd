"""The network around the top suspects, in rings of equal distance from the best one."""

import os
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from matplotlib.patheffects import withStroke

from spreadlab.io.files.times import Kind, readable_unit
from spreadlab.io.output import percent, place_spans, plot_text, writing
from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.graph.search import UNREACHED, distances
from spreadlab.tasks.localization.observations import Observations

_LETTERS = "ABCDE"
_OBSERVERS = 60
_NEARBY = 40
_LONGEST_LABEL = 24
_RED, _GREY = "#d62728", "#9aa0a6"
# A user's own settings must not turn labels into TeX, and an SVG keeps them as text.
_STYLE: Any = {
    "text.usetex": False,
    "text.parse_math": True,
    "svg.fonttype": "none",
    "font.size": 10,
}


def plot_suspects(
    path: str | os.PathLike[str],
    network: Network,
    report: Observations,
    ranking: pd.DataFrame,
    best_first: np.ndarray,
    kind: Kind,
    method: str,
) -> None:
    """`best_first` is the ranking's index as node numbers."""
    if Path(path).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"the plot's name must end in .png, .svg or .pdf, not {path}")
    count = min(len(_LETTERS), int((ranking["score"] > -np.inf).sum()))
    suspects = best_first[:count]
    hops = distances(network, suspects[:1])[0]
    parents = _paths_to(network, hops, [*suspects, *_worth_showing(report, hops)])
    position = _radial_layout(parents, hops, suspects.tolist())

    with mpl.rc_context(_STYLE):
        figure = Figure(figsize=(10, 7.6), layout="constrained")
        axes = figure.subplots()
        _draw_suspects(axes, ranking, [position[node] for node in suspects.tolist()])
        _draw_observers(axes, report, position, kind)
        _draw_network(axes, network, parents, position, hops)
        shown, heard = np.isin(report.observers, list(position)).sum(), len(report.observers)
        share = "the" if shown == heard else f"{shown:,} of the {heard:,}"
        axes.set_title(
            f"The top suspects by {plot_text(method)}, and {share} observers who heard\n"
            "Rings show distance from A, in links"
        )
        figure.legend(loc="outside right upper", frameon=False, labelspacing=0.9)
        with writing(path):
            figure.savefig(path, dpi=150)


def _worth_showing(report: Observations, hops: np.ndarray) -> list[int]:
    """The earliest observers, a spread of the later ones, and the nodes that lie nearest."""
    by_time = report.observers[np.argsort(report.times, kind="stable")]
    early, late = np.split(by_time, [_OBSERVERS // 2])
    nearness = np.where(hops == UNREACHED, len(hops), hops)
    waiting = report.unreached[np.argsort(nearness[report.unreached], kind="stable")]
    nearest = np.argsort(nearness, kind="stable")[: min(_NEARBY, (hops != UNREACHED).sum())]
    return [*early, *late[:: len(late) // (_OBSERVERS // 2) + 1], *waiting[:15], *nearest]


def _paths_to(network: Network, hops: np.ndarray, targets: list[int]) -> dict[int, int | None]:
    """Parents in a shortest-path tree to the targets; None for the centre and other components."""
    parents: dict[int, int | None] = {}
    for target in targets:
        node: int | None = int(target)
        while node is not None and node not in parents:
            neighbors = network.neighbors(node)
            nearer = neighbors[hops[neighbors] == hops[node] - 1].tolist() if hops[node] > 0 else []
            parents[node] = min(nearer, key=lambda each: each not in parents, default=None)
            node = parents[node]
    return parents


def _radial_layout(
    parents: dict[int, int | None], hops: np.ndarray, suspects: list[int]
) -> dict[int, np.ndarray]:
    """Each branch gets a wedge in proportion to its leaves, and a suspect a wide one."""
    outward = sorted(parents, key=lambda node: (hops[node], node))
    leaves: dict[int | None, float] = dict.fromkeys([None, *parents], 0)
    for node in reversed(outward):
        leaves[node] = max(leaves[node], len(parents) / 25 + 1 if node in suspects else 1)
        leaves[parents[node]] += leaves[node]
    # Nodes of other components go outside the last ring.
    rim = _radius(max(hops[outward[-1]], 1)) * 1.12
    free: dict[int | None, float] = {None: 0}
    position = {}
    for node in outward:
        free[node] = free[parents[node]]
        free[parents[node]] += leaves[node]
        angle = 2 * np.pi * (free[node] + leaves[node] / 2) / leaves[None]
        radius = rim if hops[node] == UNREACHED else _radius(hops[node])
        position[node] = radius * np.array([np.cos(angle), np.sin(angle)])
    return position


def _radius(hops: int) -> float:
    """The inner rings, where the suspects are, get more room."""
    return hops**0.65


def _draw_network(
    axes: Axes,
    network: Network,
    parents: dict[int, int | None],
    position: dict[int, np.ndarray],
    hops: np.ndarray,
) -> None:
    nodes = np.array(sorted(position))
    points = np.array([position[node] for node in nodes.tolist()])
    depth = int(hops[nodes].max())
    for ring in range(1, depth + 1, depth // 8 + 1):
        radius = _radius(ring)
        axes.text(0, -radius, str(ring), color=_GREY, size=8, ha="center", va="top", zorder=0)
        axes.add_patch(Circle((0, 0), radius, fill=False, color="#d5d8dc", ls=":", zorder=0))
    links = points[network.subgraph(nodes).edges]
    faint = min(0.35, 40 / max(len(links), 1))
    axes.add_collection(LineCollection(list(links), colors=_GREY, alpha=faint, linewidths=0.6))
    tree = [(position[node], position[up]) for node, up in parents.items() if up is not None]
    axes.add_collection(LineCollection(tree, colors=_GREY, linewidths=0.9))
    _dots(axes, points, s=12, color=_GREY, zorder=2, label="other node")
    apart = points[hops[nodes] == UNREACHED]
    if len(apart):
        label = "in another component"
        _dots(axes, apart, s=190, marker="s", facecolors="none", edgecolors=_GREY, label=label)
    axes.set_aspect("equal")
    axes.set_axis_off()


def _draw_observers(
    axes: Axes, report: Observations, position: dict[int, np.ndarray], kind: Kind
) -> None:
    def points(nodes: np.ndarray) -> np.ndarray:
        return np.array([position[node] for node in nodes.tolist() if node in position])

    times = report.times[np.isin(report.observers, list(position))]
    unit, size = ("time", 1) if kind == "number" else readable_unit(times.max())
    style = {"s": 85, "edgecolors": "#202124", "linewidths": 0.6, "zorder": 3}
    heard = _dots(axes, points(report.observers), c=times / size, cmap="viridis_r", **style)
    bar = axes.figure.colorbar(heard, cax=axes.inset_axes((1.06, 0.03, 0.03, 0.42)))
    bar.set_label(f"observers: {unit} after the first to hear")
    if (waiting := points(report.unreached)).size:
        _dots(axes, waiting, color="white", label="not reached yet", **style)


def _draw_suspects(axes: Axes, ranking: pd.DataFrame, points: list[np.ndarray]) -> None:
    """Letters stand for their names, which would cover each other."""
    spans = place_spans(ranking["rank"], len(points))
    halo = [withStroke(linewidth=3, foreground="white")]
    style: dict[str, Any] = {
        "color": _RED,
        "weight": "bold",
        "size": 12,
        "path_effects": halo,
        "zorder": 5,
    }
    for row, (letter, point) in enumerate(zip(_LETTERS, points, strict=False)):
        entry = f"{letter}  {_short(ranking.index[row])}\nrank {spans[row]}"
        if "probability" in ranking:
            entry += f", probability {percent(ranking['probability'].iloc[row])}"
        ring = {"facecolors": "none", "edgecolors": _RED, "linewidths": 3 if row == 0 else 1.3}
        _dots(axes, point, s=240, zorder=4, label=entry, **ring)
        axes.annotate(letter, tuple(point), (8, 7), textcoords="offset points", **style)


def _dots(axes: Axes, points: np.ndarray, **style: Any) -> PathCollection:
    return axes.scatter(points[..., 0], points[..., 1], **style)


def _short(label: object) -> str:
    text = str(label)
    return plot_text(text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…")
