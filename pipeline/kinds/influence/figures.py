"""The rankings as curves."""

from typing import Any

import xarray as xr
from matplotlib.figure import Figure

from spreadlab.drawing.curves import curve_panels
from spreadlab.drawing.selection import NothingToDraw, axes_but, count_text, held_at, selected
from spreadlab.drawing.style import AxesArgument, styled
from spreadlab.io.output import plot_text
from spreadlab.kinds.influence.summary import (
    CEILINGS,
    NAMES,
    TYPICAL,
    baseline_of,
    ceiling_of,
    described,
    loaded,
)
from spreadlab.reporting.averages import margin, mean_and_error
from spreadlab.tasks.errors import unknown_name

# More of them need taller panels to stay apart.
_FEW_CURVES = 5


@styled()
def influence(
    results: Any,
    y: str = "kendall",
    x: str | None = None,
    *,
    baseline: str | None = None,
    ax: AxesArgument = None,
    **where: Any,
) -> Figure:
    """One measure of `sl.influence`, with a curve for each ranking and a panel for each network.

    Args:
        results: what `influence` or `open` returns, or a store's path.
        y: "kendall" or "kendall_a", which come with their ceiling; "monotonicity", "imprecision"
            or "reach"; "gain", the percentage by which the reach exceeds the baseline's; or
            "kept", the reach as a percentage of the same ranking's on the true map.
        x: any axis, such as "infection", "k" or "d_J". By default it is the first of these along
            which the measure has several values.
        baseline: for "gain". By default it is "degree", or else the first ranking.
        ax: an axes to draw in, or one for each panel.
        **where: labels to select along any axis. An axis that is left with several is shown at the
            largest k, the true map, and the infection nearest to 1. The title names them.

    Returns:
        The figure, with 95% intervals.

    Raises:
        InputError: if there is no such measure, axis or label, or no result to draw.

    Example:
        >>> import spreadlab as sl
        >>> ds = sl.influence("ba", ["degree", "voterank"], runs=64, repeats=2, client="serial")
        >>> figure = sl.plot.influence(ds, "gain", "k", infection=1)
    """
    if y not in NAMES:
        raise unknown_name("measure", y, NAMES)
    ds = loaded(results)
    baseline = baseline_of(ds, baseline)
    ds = ds.assign(gain=100 * (ds.reach / ds.reach.sel(ranking=baseline, drop=True) - 1))
    if 0 in ds.d_J:
        ds = ds.assign(kept=100 * ds.reach / ds.reach.sel(d_J=0, drop=True))
    ds = selected(ds, "influence", where)
    if y not in ds:
        raise NothingToDraw("the reach kept needs results at d_J = 0")
    values = ds[y].dropna("ranking", how="all")
    if y in CEILINGS and values.size:
        values = xr.concat([values, ceiling_of(ds, y)], "ranking")
    axes = axes_but(values, "ranking", "repeat")
    usual = ("d_J",) if y == "kept" else ("infection", "k", "d_J")
    x = x or next((axis for axis in usual if values.sizes.get(axis, 0) > 1), "network")
    if x not in axes:
        raise unknown_name(f"axis of {y}", x, axes)
    rows = ["modification"] if x == "d_J" and values.sizes["modification"] > 1 else []
    columns = [] if x == "network" else ["network"]
    fixed = held_at(values, axes_but(values, "ranking", "repeat", x, *rows, *columns), TYPICAL)
    values = values.sel(fixed)
    mean, error = mean_and_error(values, "repeat").values()
    repeats = values.count("repeat")
    figure, panels = curve_panels(
        mean,
        margin(error, repeats),
        x=x,
        curves="ranking",
        rows=rows,
        columns=columns,
        ylabel=NAMES[y],
        title=plot_text(described(fixed | {"baseline": baseline} if y == "gain" else fixed)),
        note=f"Means of {count_text(repeats, 'repeat')}, with 95% intervals.",
        styles=ds.ranking.values.tolist(),
        ax=ax,
    )
    if ax is None and values.sizes["ranking"] > _FEW_CURVES:
        n_rows = len({panel.get_position().y0 for panel in panels})
        figure.set_figheight(figure.get_figheight() + 0.9 * n_rows)
    return figure
