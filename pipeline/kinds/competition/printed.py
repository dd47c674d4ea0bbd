"""A finished run's performance, for the terminal."""

from collections.abc import Iterator

import xarray as xr

from spreadlab.kinds.competition import cells, verdicts
from spreadlab.kinds.competition.summary import head_to_head, standings


def performance_tables(ds: xr.Dataset) -> str:
    """For each protocol: performance, wins and losses, and any challenger against each opponent."""
    several = "protocol" in ds.dims
    each = [ds.sel(protocol=label) for label in ds.protocol.values] if several else [ds]
    return "\n\n".join(text for under in each for text in _tables(under))


def _tables(ds: xr.Dataset) -> Iterator[str]:
    table = standings(ds)
    if not table.repeats.any():
        return
    title = f"Performance under {ds.protocol.item()}: percent of nodes won."
    shown = cells.standing(table, "performance", "repeats")
    yield f"{title} {cells.basis(table.repeats, 'repeat')}\n{shown.to_string()}"
    yield f"Opponents clearly beaten / drawn / clearly lost to\n{cells.record(table).to_string()}"
    if (challengers := verdicts.challengers(ds)).any():
        pairs = head_to_head(ds).where(challengers)
        basis = cells.basis(pairs.repeats, "repeat")
        yield f"Percent won against each opponent. {basis}\n{cells.duels(pairs).to_string()}"
