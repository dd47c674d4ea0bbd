"""The network in rings around the best suspect, and the observers' times against their distance."""

import os
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator

from spreadlab.drawing.rings import Rings, lay_out, radius, tree_from
from spreadlab.io.files.times import Kind, readable_unit
from spreadlab.io.output import percent, place_spans, plot_text, writing
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.localization.locators.effective_distance import effective_links
from spreadlab.tasks.localization.observations import Observations

_LETTERS = "ABCDE"
_OBSERVERS, _WAITING, _NEARBY, _NAMED = 60, 15, 40, 12
_LONGEST_LABEL, _NAMES_APART = 24, np.radians(4)
# With more links than this for each node shown, only the tree's are drawn.
_CROWDED = 4
_RED, _GREY, _INK = "#d62728", "#9aa0a6", "#202124"
_OBSERVER: Any = {"edgecolors": _INK, "linewidths": 0.6, "zorder": 3}
_HALO: Any = {"path_effects": [withStroke(linewidth=3, foreground="white")], "zorder": 5}
# A user's own settings must not turn labels into TeX, and an SVG keeps them as text.
_STYLE: Any = {
    "text.usetex": False,
    "text.parse_math": True,
    "svg.fonttype": "none",
    "font.size": 10,
}


class Scene(NamedTuple):
    """What a method saw.

    Attributes:
        network: with its links as the spread is taken to have followed them.
        of_flows: whether distance is effective distance.
        report: without the `discounted` observers.
    """

    network: Network
    of_flows: bool
    report: Observations
    discounted: np.ndarray
    kind: Kind

    @property
    def measure(self) -> str:
        if self.of_flows:
            return "effective distance from A"
        return "length of the path from A" if self.network.weighting else "links from A"


def plot_suspects(
    path: str | os.PathLike[str],
    scene: Scene,
    ranking: pd.DataFrame,
    best_first: np.ndarray,
    method: str,
) -> None:
    """`best_first` is the ranking's index as node numbers."""
    report, links = scene.report, scene.network.outgoing
    suspects = best_first[: min(len(_LETTERS), int((ranking["score"] > -np.inf).sum()))]
    distances, before = tree_from(effective_links(links) if scene.of_flows else links, suspects[0])
    targets = [*suspects, *scene.discounted, *_worth_showing(report, distances)]
    rings = lay_out(distances, before, targets, suspects.tolist())

    with mpl.rc_context(_STYLE):
        figure = Figure(figsize=(12, 7.8), layout="constrained")
        panels = figure.subplot_mosaic("rk;rt", width_ratios=[2.1, 1], height_ratios=[1.15, 1])
        axes = panels["r"]
        _draw_suspects(axes, ranking, rings.points(suspects))
        _draw_observers(axes, scene, rings, suspects)
        _draw_network(axes, scene.network, rings)
        (_draw_shares if report.snapshot else _draw_times)(panels["t"], scene, distances)
        shown, heard = len(rings.points(report.observers)), len(report.observers)
        share = "the" if shown == heard else f"{shown:,} of the {heard:,}"
        whom = "infected" if report.snapshot else "observers who heard"
        axes.set_title(
            f"The top suspects by {plot_text(method)}, and {share} {whom}\nRings: {scene.measure}"
        )
        handles = axes.get_legend_handles_labels()
        panels["k"].legend(*handles, loc="upper left", frameon=False, labelspacing=0.9)
        panels["k"].set_axis_off()
        with writing(path):
            figure.savefig(path, dpi=150)


def _worth_showing(report: Observations, distances: np.ndarray) -> list[int]:
    """The earliest observers, a spread of the later ones, and the nodes that lie nearest."""
    by_time = report.observers[np.argsort(report.times, kind="stable")]
    early, late = np.split(by_time, [_OBSERVERS // 2])
    waiting = report.unreached[np.argsort(distances[report.unreached], kind="stable")]
    nearest = np.argsort(distances, kind="stable")[: min(_NEARBY, np.isfinite(distances).sum())]
    return [*early, *late[:: len(late) // (_OBSERVERS // 2) + 1], *waiting[:_WAITING], *nearest]


def _draw_network(axes: Axes, network: Network, rings: Rings) -> None:
    nodes = np.array(sorted(rings.positions))
    points, distances = rings.points(nodes), rings.distances[nodes]
    depth = distances[np.isfinite(distances)].max()
    for ring in MaxNLocator(7, integer=True).tick_values(0, depth):
        if 0 < ring <= depth:
            size = radius(ring)
            axes.text(0, -size, f"{ring:g}", color=_GREY, size=8, ha="center", va="top", zorder=0)
            axes.add_patch(Circle((0, 0), size, fill=False, color="#d5d8dc", ls=":", zorder=0))
    links = points[network.skeleton.subgraph(nodes).edges]
    if len(links) <= _CROWDED * len(nodes):
        faint = min(0.35, 40 / max(len(links), 1))
        axes.add_collection(LineCollection(list(links), colors=_GREY, alpha=faint, linewidths=0.6))
    tree = [rings.points(np.array(link)) for link in rings.parents.items() if link[1] is not None]
    axes.add_collection(LineCollection(tree, colors=_GREY, linewidths=0.9, zorder=1))
    _dots(axes, points, s=12, color=_GREY, zorder=2, label="other node")
    if len(apart := points[np.isinf(distances)]):
        label = "no path from A" if network.directed else "in another component"
        _dots(axes, apart, s=190, marker="s", facecolors="none", edgecolors=_GREY, label=label)
    axes.set_aspect("equal")
    axes.set_axis_off()


def _draw_observers(axes: Axes, scene: Scene, rings: Rings, suspects: np.ndarray) -> None:
    report, labels = scene.report, scene.network.labels
    heard = rings.points(report.observers)
    if report.snapshot:
        _dots(axes, heard, s=85, color="#fdae61", label="infected", **_OBSERVER)
    else:
        colours = _colours(report.times)[np.isin(report.observers, list(rings.positions))]
        _dots(axes, heard, s=85, c=colours, label="heard: the lighter, the sooner", **_OBSERVER)
        earliest = report.observers[np.argsort(report.times, kind="stable")[:_NAMED]]
        angles: list[float] = []
        for node in earliest[~np.isin(earliest, suspects)].tolist():
            angle = np.arctan2(*rings.positions[node][::-1])
            if all(np.cos(angle - taken) < np.cos(_NAMES_APART) for taken in angles):
                _name(axes, _short(labels[node]), rings.positions[node], angle)
                angles.append(angle)
    if len(waiting := rings.points(report.unreached)):
        label = "not infected" if report.snapshot else "no time given"
        _dots(axes, waiting, s=85, color="white", label=label, **_OBSERVER)
    if len(scene.discounted):
        label = "time discounted: " + ", ".join(map(_short, labels[scene.discounted[:2]]))
        label += " and others" * (len(scene.discounted) > 2)
        _dots(
            axes,
            rings.points(scene.discounted),
            s=85,
            marker="X",
            color=_INK,
            zorder=3,
            label=label,
        )


def _name(axes: Axes, text: str, point: np.ndarray, angle: float) -> None:
    """Along the ray from the centre, where it covers the fewest other nodes."""
    upright = np.degrees(angle) + (0 if point[0] >= 0 else 180)
    offset = 8 * np.cos(angle), 8 * np.sin(angle)
    placing: Any = {
        "rotation_mode": "anchor",
        "ha": "left" if point[0] >= 0 else "right",
        "va": "center",
    }
    axes.annotate(
        text,
        tuple(point),
        offset,
        textcoords="offset points",
        rotation=upright,
        size=8,
        **placing,
        **_HALO,
    )


def _draw_suspects(axes: Axes, ranking: pd.DataFrame, points: np.ndarray) -> None:
    """Letters stand for their names, which would cover each other."""
    spans = place_spans(ranking["rank"], len(points))
    style = {"color": _RED, "weight": "bold", "size": 12, **_HALO}
    for row, (letter, point) in enumerate(zip(_LETTERS, points, strict=False)):
        entry = f"{letter}  {_short(ranking.index[row])}\nrank {spans[row]}"
        if "probability" in ranking:
            entry += f", probability {percent(ranking['probability'].iloc[row])}"
        ring = {"facecolors": "none", "edgecolors": _RED, "linewidths": 3 if row == 0 else 1.3}
        _dots(axes, point, s=240, zorder=4, label=entry, **ring)
        axes.annotate(letter, tuple(point), (8, 7), textcoords="offset points", **style)


def _draw_times(axes: Axes, scene: Scene, distances: np.ndarray) -> None:
    """If the best suspect is right, the dots rise to the right."""
    report = scene.report
    unit, size = ("time", 1) if scene.kind == "number" else readable_unit(report.times.max())
    points = np.column_stack([distances[report.observers], report.times / size])
    reached = np.isfinite(points[:, 0])
    _dots(axes, points[reached], s=28, c=_colours(report.times)[reached], **_OBSERVER)
    _label(axes, scene.measure, f"{unit} after the first to hear")


def _draw_shares(axes: Axes, scene: Scene, distances: np.ndarray) -> None:
    """If the best suspect is right, the bars fall to the right."""
    infected, others = (
        distances[each] for each in (scene.report.observers, scene.report.unreached)
    )
    known = np.concatenate([infected, others])
    known = known[np.isfinite(known)]
    edges = np.histogram_bin_edges(known, 10)
    if not scene.network.weighting and not scene.of_flows:
        edges = np.arange(known.max(initial=0) + 2) - 0.5
    shares = np.histogram(infected, edges)[0] / np.maximum(np.histogram(known, edges)[0], 1)
    axes.stairs(shares, edges, fill=True, color="#fdae61")
    _label(axes, scene.measure, "share infected")


def _label(axes: Axes, x: str, y: str) -> None:
    axes.set(xlabel=x, ylabel=y)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.spines[["top", "right"]].set_visible(False)


def _colours(times: np.ndarray) -> np.ndarray:
    """By the order of hearing, which a few late reports cannot wash out."""
    places = np.sort(times).searchsorted(times)
    return mpl.colormaps["viridis_r"](places / max(places.max(), 1))


def _dots(axes: Axes, points: np.ndarray, **style: Any) -> PathCollection:
    return axes.scatter(points[..., 0], points[..., 1], **style)


def _short(label: object) -> str:
    text = str(label)
    return plot_text(text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…")
