"""A finished run's performance, for the terminal."""

import xarray as xr

from spreadlab.kinds.competition import verdicts
from spreadlab.kinds.competition.summary import head_to_head, standings
from spreadlab.reporting.parts import grid
from spreadlab.tasks.errors import counted

_NO_VALUE = "-"
_WON = "percent of nodes won"


def performance_tables(ds: xr.Dataset) -> str:
    """For each protocol: performance, wins and losses, and any challenger against each opponent."""
    texts = []
    for protocol in ds.protocol.values.ravel():
        under = ds.sel(protocol=protocol) if "protocol" in ds.dims else ds
        table = standings(under)
        if not table.repeats.any():
            continue
        order = table.performance.mean(set(table.dims) - {"ranking"})
        table = table.sortby(-order)
        texts += [_means(f"Performance under {protocol}: {_WON}", table, "performance", "ranking")]
        record = xr.apply_ufunc(
            "{:.0f} / {:.0f} / {:.0f}".format,
            table.wins,
            table.draws,
            table.losses,
            vectorize=True,
            output_dtypes=[object],
        )
        texts += [f"Clear wins / draws / clear losses\n{_text(record, table.repeats, 'ranking')}"]
        if (challengers := verdicts.challengers(under)).any():
            duels = head_to_head(under).where(challengers)
            title = f"Against each opponent: {_WON}"
            texts += [_means(title, duels, "coverage", "ranking", "opponent")]
    return "\n\n".join(texts)


def _means(title: str, table: xr.Dataset, name: str, *rows: str) -> str:
    most = int(table.repeats.max())

    def cell(mean: float, error: float, count: float) -> str:
        return (
            f"{mean:.1f}"
            + f" ± {error:.1f}" * bool(count > 1)
            + f" ({count:,.0f})" * (count != most)
        )

    cells = xr.apply_ufunc(
        cell,
        table[name],
        table[f"{name}_se"],
        table.repeats,
        vectorize=True,
        output_dtypes=[object],
    )
    others = ", or the number in brackets" * bool(table.repeats.isin(range(1, most)).any())
    basis = f"± standard error, over {counted(most, 'repeat')}{others}"
    return f"{title}, {basis}\n{_text(cells, table.repeats, *rows)}"


def _text(cells: xr.DataArray, counts: xr.DataArray, *rows: str) -> str:
    """A column for each network, and rows for each setting."""
    settings = [str(axis) for axis in cells.dims if axis not in ("network", *rows)]
    shown = grid(cells.where(counts > 0), [*settings, *rows], "network")
    return shown.fillna(_NO_VALUE).to_string()
