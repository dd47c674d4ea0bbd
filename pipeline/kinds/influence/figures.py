"""The rankings as curves."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from spreadlab.drawing.curves import curve_panels
from spreadlab.drawing.selection import (
    NothingToDraw,
    count_text,
    selected,
    setting_text,
    settings,
)
from spreadlab.drawing.style import AxesArgument, styled
from spreadlab.io.output import plot_text
from spreadlab.kinds.influence.summary import CEILINGS, baseline_of, loaded, with_ratios
from spreadlab.reporting.averages import margin, mean_and_error
from spreadlab.tasks.errors import unknown_name

NAMES = {
    "kendall": "Kendall's τ_b",
    "kendall_a": "Kendall's τ_a",
    "monotonicity": "monotonicity",
    "imprecision": "imprecision",
    "reach": "reach, in nodes",
    "gain": "gain in reach, %",
    "kept": "reach kept, %",
}
# Where a figure or a table has no room for an axis, it shows the label nearest to this one.
_TYPICAL = {"infection": 1, "d_J": 0, "k": 2**62}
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
        where: labels to select along any axis. An axis that is left with several is shown at the
            largest k, the true map, and the infection nearest to 1. The title names them.

    Raises:
        InputError: if there is no such measure, axis or label, or no result to draw.

    >>> import spreadlab as sl
    >>> ds = sl.influence("ba", ["degree", "voterank"], runs=64, repeats=2, client="serial")
    >>> figure = sl.plot.influence(ds, "gain", "k", infection=1)
    """
    if y not in NAMES:
        raise unknown_name("measure", y, NAMES)
    ds = loaded(results)
    baseline = baseline_of(ds, baseline)
    ds = selected(with_ratios(ds, baseline).assign_attrs(ds.attrs), "influence", where)
    if y not in ds:
        raise NothingToDraw("the reach kept needs results at d_J = 0")
    values = ds[y].dropna("ranking", how="all")
    if y in CEILINGS and values.size:
        ceiling = ds[CEILINGS[y]].max("ranking").expand_dims(ranking=["(ceiling)"])
        values = xr.concat([values, ceiling], "ranking")
    axes = [str(axis) for axis in values.dims if axis not in ("ranking", "repeat")]
    x = x or default_x(values, ("d_J",) if y == "kept" else ("infection", "k", "d_J"))
    if x not in axes:
        raise unknown_name(f"axis of {y}", x, axes)
    rows = ["modification"] if x == "d_J" and values.sizes["modification"] > 1 else []
    columns = [] if x == "network" else ["network"]
    fixed = typical(values, [axis for axis in axes if axis not in (x, *rows, *columns)])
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
        xlabel="infection, in thresholds" if x == "infection" else None,
        ylabel=NAMES[y],
        title=plot_text(described(fixed | {"baseline": baseline} if y == "gain" else fixed)),
        note=f"Means of {count_text(repeats)} repeats, with 95% intervals.",
        styles=ds.ranking.values.tolist(),
        ax=ax,
    )
    if ax is None and values.sizes["ranking"] > _FEW_CURVES:
        n_rows = len({panel.get_position().y0 for panel in panels})
        figure.set_figheight(figure.get_figheight() + 0.9 * n_rows)
    return figure


def default_x(values: xr.DataArray, axes: tuple[str, ...]) -> str:
    return next((axis for axis in axes if values.sizes.get(axis, 0) > 1), "network")


def typical(values: xr.DataArray, axes: list[str]) -> dict[str, Any]:
    """One label for each of the axes, at which there are values."""
    found = settings(values, axes) if values.size else []
    if not found:
        raise NothingToDraw(f"there is no finished {values.name} in this selection")
    near = {axis: label for axis, label in _TYPICAL.items() if axis in axes}
    return min(found, key=lambda at: [np.abs(at[axis] - label) for axis, label in near.items()])


def described(setting: dict[str, Any]) -> str:
    """The true map needs no mention."""
    silent = ("d_J", "modification") if setting.get("d_J") == 0 else ()
    return setting_text({axis: label for axis, label in setting.items() if axis not in silent})
