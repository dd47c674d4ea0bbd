"""The figures of docs/how-it-works/beside-the-papers.md, from a finished run of `papers`.

Usage: python research/reproduction.py papers.zarr
"""

import sys
from pathlib import Path

import numpy as np
import xarray as xr

import spreadlab as sl

DOCS = Path(__file__).parents[1] / "docs"
MODIFICATIONS = ["add", "hide", "fluctuate"]


def show(title: str, values: xr.DataArray, columns: str) -> None:
    table = values.to_series().unstack(columns)
    print(f"\n{title}\n{table.round(3).to_string()}")


def claims(localization: xr.Dataset) -> None:
    """Machura and Paluch state their findings for β = 0.95 and r = 0.3."""
    summary = sl.summarize(
        localization.sel(beta=0.95, r=0.3, modification=MODIFICATIONS), baseline="lptva"
    )
    show("Precision", summary.precision, "d_J")
    show("GMLA's CSS(0.75) under add", summary.css.sel(locator="gmla", modification="add"), "d_J")
    lead = summary.sel(locator="pearson")
    show("Pearson less LPTVA", lead.difference, "d_J")
    show("The same in standard errors", lead.difference / lead.difference_se, "d_J")
    for size in ("largest_component", "other_components"):
        show(f"{size} under hide", summary[size].sel(modification="hide"), "d_J")

    figure_7 = localization.sel(network="er", beta=0.5, r=0.2, locator="pearson")
    schemes = sl.summarize(figure_7.sel(modification=["hide", "hide_connected"]))
    show("Figure 7", schemes.precision, "d_J")
    show("Its error bars", 3 * schemes.precision_se, "d_J")


def unmodified_networks() -> None:
    """The settings for which Ciołek has published results."""
    networks = ["ba", "facebook", "email", "california"]
    results = sl.sweep(networks, beta=[0.2, 0.5, 0.8], r=[0.1, 0.25], seeds=1000)
    show("Unmodified", sl.summarize(results).precision.squeeze(), "locator")


def tables(competition: xr.Dataset) -> None:
    standings = sl.standings(competition)
    show("Table 3", standings.performance, "network")
    for variable in ("sir_time", "sir_coverage"):
        show(f"Table 2, mean {variable}", standings[variable].mean("ranking"), "network")
    show("Table 4", sl.separation(competition).best_to_worst, "network")
    kept = ["performance", "performance_se", "sir_time", "sir_coverage"]
    frame = standings[kept].reset_coords(drop=True).to_dataframe()
    np.round(frame, 2).to_csv(DOCS / "tables" / "competition.csv")


def main(store: str) -> None:
    results = sl.open(store)
    claims(results.localization)
    unmodified_networks()
    tables(results.competition)
    sl.plot.precision(results).savefig(DOCS / "images" / "precision.png", dpi=110)
    sl.plot.performance(results, protocol="fair").savefig(
        DOCS / "images" / "performance.png", dpi=110
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
