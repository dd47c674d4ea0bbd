"""Tables of rankings by networks, for the report and the terminal."""

from collections.abc import Iterator

import xarray as xr

from spreadlab.drawing.selection import axes_but, capitalized, held_at
from spreadlab.kinds.influence.summary import (
    CEILINGS,
    NAMES,
    TYPICAL,
    ceiling_of,
    described,
    loaded,
    scorecard,
)
from spreadlab.reporting.averages import DIGITS, clear_leads
from spreadlab.reporting.parts import ReportTable
from spreadlab.reporting.pivots import for_terminal, mean_cells, pivot_table, rows_of

_MARKS = {1: " +", -1: " −"}


def printed(ds: xr.Dataset) -> str:
    ds = loaded(ds)
    return for_terminal([*by_network(ds, "kendall"), *by_network(ds, "reach"), *on_worst_maps(ds)])


def everything(ds: xr.Dataset) -> ReportTable:
    card = scorecard(ds)
    caption = f"Every mean and standard error, with the reach tested against {card.baseline}'s."
    return ReportTable(
        "influence-summary", caption, rows_of(card, card.reach.dims, card.repeats > 0)
    )


def on_worst_maps(ds: xr.Dataset) -> Iterator[ReportTable]:
    """The reach at each modification's largest d_J, unless the first table shows that."""
    for label in ds.modification.values.tolist():
        here = ds.sel(modification=[label])
        found = here.reach.dropna("d_J", how="all").d_J
        if len(found) > 1:
            yield from by_network(here.sel(d_J=[found.max()]), "reach", f"-{label}")


def by_network(ds: xr.Dataset, measure: str, suffix: str = "") -> Iterator[ReportTable]:
    """At one label of every other axis."""
    if not ds[measure].notnull().any():
        return
    at = held_at(ds[measure], axes_but(ds[measure], "network", "ranking", "repeat"), TYPICAL)
    card = scorecard(ds.sel(at), measure=measure)
    card = card.squeeze([axis for axis in at if axis in card.dims])
    better = -card[measure] if measure == "imprecision" else card[measure]
    columns = card[[measure, f"{measure}_se", "difference", "p_adjusted"]]
    columns = columns.assign(
        lead=clear_leads(card), best=better.max("ranking") - better < 10**-DIGITS
    )
    if measure in CEILINGS:
        columns = xr.concat([columns, ceiling_of(card, measure).to_dataset()], "ranking")
    rows = rows_of(columns, ["ranking", "network"], columns[measure].notnull())
    cells = mean_cells(rows, measure, ".1f" if measure == "reach" else ".3f")
    cells += [_MARKS.get(lead, "  ") for lead in rows.pop("lead")]
    bold = rows.pop("best") == 1
    setting = described({a: at[a] for a in at if (a, measure) != ("infection", "monotonicity")})
    caption = (
        f"{capitalized(NAMES[measure])}{' at ' * bool(setting)}{setting}, ± standard error. "
        f"+ and − are above and below {card.baseline} at an adjusted p < 0.05."
    )
    name = f"influence-{measure}{suffix}"
    yield pivot_table(name, caption, rows, cells, bold=bold, bold_means="Bold is the best mean.")
