"""The competition's tables under one protocol, for the report and the terminal."""

from collections.abc import Iterator
from contextlib import suppress

import pandas as pd
import xarray as xr

from spreadlab.drawing.selection import count_text
from spreadlab.kinds.competition import significance
from spreadlab.kinds.competition.performance import performance_by_repeat, setting_axes
from spreadlab.kinds.competition.summary import fingerprints, head_to_head, separation, standings
from spreadlab.reporting.averages import DIGITS
from spreadlab.reporting.parts import ReportTable
from spreadlab.reporting.pivots import (
    basis,
    for_terminal,
    mean_cells,
    pivot_table,
    rows_of,
    written,
)
from spreadlab.tasks.errors import InputError

_NAMES = {"best_to_worst": "the worst", "best_to_second": "the second", "sir": "SIR"}
_LEADS = "Bold marks a ranking that clearly leads all the others, bar its exact equals."


def printed(ds: xr.Dataset) -> str:
    """For each protocol: performance, wins and losses, and any challenger against each opponent."""
    several = "protocol" in ds.dims
    under = [ds.sel(protocol=label) for label in ds.protocol.values] if several else [ds]
    return for_terminal(table for each in under for table in Tables(each).of_winners())


def which_picks(ds: xr.Dataset) -> str:
    if (ds.scoring == "both").all():
        return "with either priority"
    return "where it picks second" if (ds.scoring == "second").all() else "under each scoring"


class Tables:
    """Each has the rankings in one order: that of their performance, if all have one."""

    def __init__(self, ds: xr.Dataset) -> None:
        self.ds, self.protocol, self._settings = ds, ds.protocol.item(), setting_axes(ds)
        self.standings, self._pairs = standings(ds), head_to_head(ds)
        performance = self.standings.performance.mean([*self._settings, "network"]).round(DIGITS)
        self._order = ds.ranking.sortby(-performance) if performance.notnull().all() else ds.ranking

    def of_winners(self) -> Iterator[ReportTable]:
        table, picks = self.standings, which_picks(self.ds)
        won = f"the percentage of nodes that a ranking wins {picks}, as a mean over its opponents."
        measures = {"performance": f"Performance under {self.protocol}: {won}"}
        if not table.target_performance.equals(table.performance):
            measures["target_performance"] = "The same, of the target nodes."
        for name, caption in measures.items():
            by_repeat = performance_by_repeat(self.ds, name.replace("performance", "coverage"))
            leads = significance.leaders(by_repeat, "repeat") & table.place.notnull()
            yield self._standing(name, caption, leads)

        rows = self._rows(table[["wins", "draws", "losses", "repeats"]], table.repeats > 0)
        wins, draws, losses = (written(rows[each], "{:.0f}") for each in rows.columns[:3])
        yield pivot_table(
            f"wins-{self.protocol}",
            "Wins / draws / losses: how many opponents a ranking clearly beats head to head, "
            f"cannot be told from in {count_text(rows.repeats, 'repeat')}, and clearly loses to. "
            "One that routs the weak can have the best performance, and still lose to the strong.",
            rows,
            wins + " / " + draws + " / " + losses,
        )

        rows = self._duels(significance.challengers(self.ds))
        yield pivot_table(
            f"challenger-{self.protocol}",
            f"The percentage of nodes that the challenger wins against each opponent {picks}. "
            f"{basis(rows.repeats, 'repeat')}, with standard errors.",
            rows,
            mean_cells(rows, "coverage", ".1f", "repeats"),
            bold=rows.outcome == 1,
            bold_means="Bold marks a clear win.",
        )

    def of_pairs(self) -> Iterator[ReportTable]:
        caption = "Every pair's coverage."
        yield ReportTable(f"head-to-head-{self.protocol}", caption, self._duels(True))
        repeats = self.ds.overlap.count("repeat")
        overlaps = self._pairs[["overlap", "overlap_se"]].assign(repeats=repeats)
        rows = self._rows(overlaps, repeats > 0, "opponent", "top")
        caption = "Every pair's overlap, at each size of the top."
        yield ReportTable(f"overlap-{self.protocol}", caption, rows)

    def of_sir(self) -> Iterator[ReportTable]:
        ds, table = self.ds, self.standings
        # Only of outbreaks that end alike is the one that ends sooner the better.
        quickest = significance.leaders(-ds.sir_time, "sir_run") & table.sir_saturated
        time = "Steps τ until an epidemic from the ranking's top nodes stops."
        yield self._standing("sir_time", time, quickest)
        widest = significance.leaders(ds.sir_coverage, "sir_run")
        widest &= significance.sir_places(ds).notnull()
        coverage = "The percentage ρ of nodes recovered by then."
        yield self._standing("sir_coverage", coverage, widest, ".2f")

        leads = separation(ds)
        by_lead = leads.to_dataarray("lead over").to_dataset(name="lead")
        axes = ["network", *self._settings]
        shown = rows_of(by_lead, [*axes, "lead over", "benchmark"], by_lead.lead.notnull())
        yield pivot_table(
            f"separation-{self.protocol}",
            "How well each benchmark tells rankings apart: the lead of the highest mean, "
            f"as a percentage of itself, from {count_text(table.sir_runs, 'SIR run')} and "
            f"{count_text(table.repeats, 'repeat')}.",
            rows_of(leads, [*axes, "benchmark"], leads.best_to_worst.notnull()),
            written(shown.lead, "{:.2f}"),
            names=_NAMES,
        )

    def of_fingerprints(self) -> Iterator[ReportTable]:
        # Any two vectors of two rankings correlate perfectly.
        if self.ds.sizes["network"] < 2 or self.ds.sizes["ranking"] < 3:
            return
        with suppress(InputError):
            found = fingerprints(self.ds)[["likeness"]]
            rows = rows_of(found, ["network", *self._settings, "model"], found.likeness.notnull())
            yield pivot_table(
                f"fingerprints-{self.protocol}",
                "Fingerprints: how the rankings' performance on each network correlates with that "
                f"on each model, from {count_text(self.standings.repeats, 'repeat')}.",
                rows,
                written(rows.likeness, "{:.2f}"),
                "model",
            )

    def _standing(
        self, name: str, caption: str, leads: xr.DataArray, form: str = ".1f"
    ) -> ReportTable:
        table = self.standings
        counts, trial = ("sir_runs", "run") if name.startswith("sir") else ("repeats", "repeat")
        columns = table[[name, f"{name}_se", counts]].assign(leads=leads)
        if is_marked := name == "sir_coverage" and bool(table.sir_saturated.any()):
            columns["sir_saturated"] = table.sir_saturated
        rows = self._rows(columns, table[name].notnull())
        cells, bold = mean_cells(rows, name, form, counts), rows.pop("leads")
        caption = f"{caption} {basis(rows[counts], trial)}, with standard errors."
        return pivot_table(
            f"{name.replace('_', '-')}-{self.protocol}",
            caption + " * Saturated." * is_marked,
            rows,
            cells.mask(rows.sir_saturated, cells + "*") if is_marked else cells,
            bold=bold,
            bold_means=_LEADS,
        )

    def _duels(self, of: xr.DataArray | bool) -> pd.DataFrame:
        duels = self._pairs.drop_dims("top")
        return self._rows(duels, (duels.repeats > 0) & of, "opponent")

    def _rows(self, columns: xr.Dataset, wanted: xr.DataArray, *axes: str) -> pd.DataFrame:
        order = {"ranking": self._order.values}
        axes = "network", *self._settings, "ranking", *axes
        return rows_of(columns.sel(order), axes, wanted.sel(order))
