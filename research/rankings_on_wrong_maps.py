"""The tables of docs/how-it-works/rankings-on-wrong-maps.md, from a run of benchmark-rankings."""

import sys

import xarray as xr

import spreadlab as sl
from spreadlab.reporting.averages import mean_and_error

MAPS = [("hide", 0), ("hide", 0.3), ("hide", 0.6), ("add", 0.3), ("add", 0.6)]


def table(title: str, values: xr.DataArray, digits: int) -> None:
    """Means over the networks, where all of them have a value."""
    values = values.mean("network", skipna=False).dropna("ranking", how="all").rename("value")
    mean, error = mean_and_error(values, "repeat").values()
    columns = [mean.sel(modification=name, d_J=d_J) for name, d_J in MAPS]
    print(f"\n{title}; the largest standard error is {error.max():.{digits + 1}f}\n")
    print("| ranking | true map | " + " | ".join(f"{m} {d_J}" for m, d_J in MAPS[1:]) + " |")
    print("|---|" + "---:|" * len(MAPS))
    for ranking in columns[0].sortby(-columns[0]).ranking.values:
        cells = (f"{column.sel(ranking=ranking).item():z.{digits}f}" for column in columns)
        print(f"| `{ranking}` | " + " | ".join(cells).replace("nan", "–") + " |")


if __name__ == "__main__":
    ds = sl.open(sys.argv[1])["influence"]
    table("τ_b at 1.5 thresholds", ds.kendall.sel(infection=1.5), 2)
    for infection, k in ((0.8, 10), (1.5, 50)):
        reach = ds.reach.sel(infection=infection, k=k)
        by_degree = reach.sel(ranking="degree", d_J=0, drop=True)
        table(f"Reach of {k} at {infection} thresholds", 100 * reach / by_degree, 0)
