"""The figures of Topîrceanu that sum up many matches."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.figure import Figure

from spreadlab.drawing.heat_maps import heat_maps
from spreadlab.drawing.selection import catalogue, first_setting, is_model, selected, without_gaps
from spreadlab.drawing.style import (
    TWO_SIDES,
    AxesArgument,
    legend,
    panels,
    series_style,
    styled,
    text,
)
from spreadlab.kinds.competition import summary


@styled()
def overlap(results: Any, *, ax: AxesArgument = None, **where: Any) -> Figure:
    """Figure 3: how much of their top nodes two rankings share. By default `top` is 0.1."""
    ds = first_setting(_contest(results, where), "overlap", ["protocol", "top"])
    return heat_maps(
        _by_network(100 * summary.head_to_head(ds).overlap),
        title=f"Overlap of the top {ds.top.item():.0%} ({text(ds.protocol.item())})",
        meaning="nodes in common (%)",
        colors="Blues",
        limits=(0, 100),
        ax=ax,
    )


@styled()
def head_to_head(results: Any, *, ax: AxesArgument = None, **where: Any) -> Figure:
    """The coverage that each row's ranking wins against each column's, best rankings first."""
    ds = first_setting(_contest(results, where), "coverage", ["protocol"])
    coverage = summary.head_to_head(ds).coverage
    order = best_first(coverage.mean("opponent")).index
    opponents = order.union(coverage.indexes["opponent"], sort=False)
    return heat_maps(
        _by_network(coverage.reindex(ranking=order, opponent=opponents)),
        title=f"Row against column ({text(ds.protocol.item())})",
        meaning="nodes won by the row (%)",
        colors=TWO_SIDES,
        limits=(0, 100),
        ax=ax,
    )


@styled()
def performance(results: Any, *, ax: AxesArgument = None, **where: Any) -> Figure:
    """Figure 4: performance over the models, and over the other networks. Marks are networks.

    A ranking has a bar only if it has a performance on every network of the panel.
    """
    ds = first_setting(_contest(results, where), "coverage", ["protocol"])
    table = best_first(without_gaps(summary.standings(ds).performance, "network", "ranking"))
    kinds = _by_kind(ds, list(table))
    size, title = (3.0, 0.24 * len(table) + 0.5), f"Performance ({text(ds.protocol.item())})"
    figure, axes = panels(ax, len(kinds), 2, size, title, sharey=True)
    rows = np.arange(len(table))
    marks: dict[str, Any] = {}
    for panel, (kind, networks) in zip(axes, kinds.items(), strict=True):
        means = table[networks].mean(axis=1, skipna=False)
        panel.barh(rows, means, 0.75, color="#D5DEE8")
        panel.axvline(50, color="0.5", linewidth=0.6, linestyle=":")
        for row, mean in zip([-0.9, *rows], ["mean", *means.map("{:.1f}".format)], strict=True):
            panel.text(112, row, mean.replace("nan", "–"), size=7, ha="right", va="center_baseline")
        offsets = np.linspace(-0.36, 0.36, len(networks) + 2)[1:-1]
        for network, offset in zip(networks, offsets, strict=True):
            style = series_style(len(marks))
            style.update(linestyle="none", clip_on=False)
            (marks[network],) = panel.plot(table[network], rows + offset, **style)
        panel.set_yticks(rows, list(map(text, table.index)))
        panel.set(title=kind, xlabel="nodes won (%)", xticks=range(0, 101, 25))
        panel.set(xlim=(0, 120), ylim=(len(rows) - 0.4, -1.2))
        panel.spines.bottom.set_bounds(0, 100)
    legend(axes, marks, columns=4)
    return figure


@styled()
def ranks(results: Any, *, ax: AxesArgument = None, **where: Any) -> Figure:
    """Figure 6: each ranking's place on each network, by SIR coverage and in competition."""
    ds = first_setting(_contest(results, where), "coverage", ["protocol"])
    standings = summary.standings(ds)
    won = best_first(without_gaps(standings.performance, "network"))
    alone = standings.sir_coverage.to_pandas().T.reindex_like(won)
    tables = {"Alone (SIR)": alone, "In competition": won}
    return heat_maps(
        {
            # Rankings that are alike tie, though their means are summed in another order.
            name: table.round(9).rank(ascending=False, method="min")
            for name, table in tables.items()
            if table.notna().any(axis=None)
        },
        title=f"Place on each network ({text(ds.protocol.item())})",
        meaning="place",
        colors="Blues_r",
        limits=(1, max(len(won), 2)),
        ax=ax,
    )


def best_first(performance: xr.DataArray) -> pd.DataFrame:
    """Rankings by networks, in order of the rankings' means."""
    table = performance.transpose("ranking", "network").to_pandas()
    assert isinstance(table, pd.DataFrame)
    return table.loc[table.mean(axis=1).sort_values(ascending=False, kind="stable").index]


def _contest(results: Any, where: dict[str, Any]) -> xr.Dataset:
    """Selecting rankings selects their opponents too, unless those are given."""
    opponents = {"opponent": where["ranking"]} if np.size(where.get("ranking", [])) > 1 else {}
    return selected(results, "competition", opponents | where)


def _by_kind(ds: xr.Dataset, networks: list[str]) -> dict[str, list[str]]:
    others = [network for network in networks if not is_model(ds, network)]
    known_to_be_real = all(catalogue(ds).get(network) for network in others)
    kinds = {
        "Synthetic networks": [network for network in networks if network not in others],
        "Real networks" if known_to_be_real else "Given networks": others,
    }
    return {kind: members for kind, members in kinds.items() if members}


def _by_network(pairs: xr.DataArray) -> dict[str, pd.DataFrame]:
    pairs = without_gaps(pairs, "network", "ranking", "opponent")
    return {
        network: pd.DataFrame(matrix, pairs.ranking.values, pairs.opponent.values)
        for network, matrix in zip(
            pairs.network.values, pairs.transpose("network", "ranking", ...).values, strict=True
        )
    }
