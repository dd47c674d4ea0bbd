"""A finished run's performance, for the terminal."""

import xarray as xr

from spreadlab.kinds.competition.summary import standings

_NO_VALUE = "-"


def performance_tables(ds: xr.Dataset) -> str:
    table = standings(ds)[["performance", "performance_se", "repeats"]]
    texts = []
    for protocol in table.protocol.values.ravel():
        under = table.sel(protocol=protocol) if "protocol" in table.dims else table
        rows = under.reset_coords(drop=True).to_dataframe().dropna(subset="performance")
        if rows.empty:
            continue
        mean, error, most = rows["performance"], rows["performance_se"], rows["repeats"].max()
        cells = mean.map("{:.1f}".format) + error.map(" ± {:.1f}".format).where(error.notna(), "")
        cells += rows["repeats"].map(" ({:,})".format).where(rows["repeats"] < most, "")
        best_first = mean.groupby("ranking", sort=False).mean().sort_values(ascending=False)
        text = cells.unstack("ranking", sort=False).T.loc[best_first.index].fillna(_NO_VALUE)
        others = ", or the number in brackets" if (rows["repeats"] < most).any() else ""
        texts.append(
            f"Performance under {protocol}: percent of nodes won, ± standard error, over "
            f"{most:,} repeats{others}\n{text.to_string()}"
        )
    return "\n\n".join(texts)
