"""The report's localization tables, from a summary in which each method is a baseline."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd
import xarray as xr

from spreadlab.drawing.selection import count_text, label_text, setting_text, symbol
from spreadlab.kinds.localization.advice import advice, contenders, winners
from spreadlab.kinds.localization.summary import count_of
from spreadlab.kinds.localization.wording import (
    idle,
    measure,
    printed_names,
    rows_of,
    setting_in_words,
)
from spreadlab.reporting.parts import MISSING, ReportTable, grid, written
from spreadlab.tasks.errors import counted

_BEHIND = "†"
_TESTS = (
    "Bold is ahead of every other method, and a dagger is behind at least one (paired t-tests, "
    "p < 0.05 after correcting for all the comparisons of this study)."
)
_TESTED = ["difference", "difference_se", "difference_low", "difference_high"]
_TESTED += ["pairs", "p_value", "p_adjusted"]


def everything(summary: xr.Dataset) -> Iterator[ReportTable]:
    """The whole summary, for CSV alone."""
    means = summary.drop_dims(["baseline", "metric"])
    axes = list(summary.trials.dims)
    asked = means.trials + means.unreachable + means.failed > 0
    caption = "Every mean, standard error and count of trials."
    yield ReportTable("localization-summary", caption, rows_of(means, axes, asked, ["beta", "r"]))
    # Each pair once, with the later method as the baseline.
    places = [
        xr.DataArray(range(summary.sizes[axis]), dims=axis) for axis in ("locator", "baseline")
    ]
    compared = (summary.pairs > 0) & (places[0] < places[1])
    caption = "Every paired difference, with its 95% interval and p-values."
    pairs = rows_of(summary[_TESTED], ["metric", *axes, "baseline"], compared, ["beta", "r"])
    yield ReportTable("localization-differences", caption, pairs)


def comparison(
    name: str, summary: xr.Dataset, y: str, axes: Sequence[str], held: Mapping[str, Any]
) -> ReportTable:
    """A column for each method, and a row for each setting of `axes`; the others are `held`."""
    here = summary.sel(held)
    shown, names = measure(here, y), printed_names(here)
    columns = {y: here[y], "trials": count_of(here, y)}
    if has_errors := f"{y}_se" in here:
        columns[f"{y}_se"] = here[f"{y}_se"]
    if is_tested := y in here.metric and here[y].count("locator").max() > 1:
        columns |= {"ahead_of_all": winners(here, y), "behind_any": contenders(here, y) == 0}
    data = rows_of(
        xr.Dataset(columns, here.coords, here.attrs), [*axes, "locator"], here[y].notnull(), axes
    )
    # Results that differ only in a setting that played no part are one row.
    data = data[~data.index.duplicated()]
    lines = data.reset_index("locator")
    words = [
        [MISSING if label == "" else names.get(label, label_text(label)) for label in labels]
        for labels in lines.index.to_frame().astype(object).values.tolist()
    ]
    lines.index = pd.MultiIndex.from_tuples(
        map(tuple, words), names=[symbol(axis) for axis in axes]
    )
    methods = [label for label in here.locator.values if label in set(lines.locator)]

    def wide(column: str) -> pd.DataFrame:
        by_method = {
            names.get(each, each): lines[column][lines.locator == each] for each in methods
        }
        return pd.DataFrame(by_method, lines.index.unique())

    title, factor = shown.in_tables or (shown.title, 1)
    cells = written(factor * wide(y), shown.form, factor * wide(f"{y}_se") if has_errors else None)
    bold = wide("ahead_of_all").eq(True) if is_tested else None
    if lines.trials.nunique() > 1:
        cells += wide("trials").map(lambda count: "" if pd.isna(count) else f" ({count:,.0f})")
        basis = "the number of trials in brackets"
    else:
        basis = f"{counted(lines.trials.max(), 'trial')} each"
    if is_tested:
        cells = cells.mask(wide("behind_any").eq(True), cells + _BEHIND)
    at = setting_in_words(here, held)
    caption = (
        f"{title[0].upper()}{title[1:]}{' ± one standard error' * has_errors}"
        f"{f' at {at}' * bool(at)}, with {basis}.{f' {_TESTS}' * bool(is_tested)}"
    )
    return ReportTable(name, caption, data, cells, bold)


def overall_advice(summary: xr.Dataset) -> Iterator[ReportTable]:
    """Methods are averaged over the same cells, so that none gains from having easier ones."""
    both = xr.Dataset({"precision": summary.precision, "share_among_best": contenders(summary)})
    both = both.dropna("locator", how="all")
    shared = both.precision.notnull().all("locator") & (both.d_J > 0)
    if both.sizes["locator"] < 2 or not shared.any():
        return
    means = both.where(shared).mean(set(both.dims) - {"modification", "locator"})
    data = means.to_dataframe(["modification", "locator"]).dropna(how="all")
    names = printed_names(summary)
    precision, share = (
        grid(means[name], ["modification"], "locator").rename(columns=names) for name in means
    )
    yield ReportTable(
        "methods-overall",
        "Which method to use, by what is wrong with the map: mean precision over the "
        f"{int(shared.sum()):,} settings with d_J above 0 that every method has results for "
        f"(trials in each: {count_text(summary.trials.where(shared))}). In brackets, the share of "
        "them in which no other method is significantly better.",
        data,
        written(precision, ".2f") + " (" + written(share, ".0%") + ")",
    )


def advice_table(name: str, here: xr.Dataset, at: str, x: str) -> Iterator[ReportTable]:
    """`here` is a summary along the networks, the modifications and `x`."""
    if here.precision.dropna("locator", how="all").sizes["locator"] < 2:
        return
    names = printed_names(here)
    printed = {"locator": [names.get(label, label) for label in here.locator.values]}
    words = advice(here.precision.assign_coords(printed), contenders(here).assign_coords(printed))
    rows = ["network", "modification"]
    if (idle(here)["modification"] | (here.trials == 0)).all():
        words, rows = words.isel(words.count(["network", x]).argmax(...)), ["network"]
    best = grid(words, rows, x).rename(columns=lambda value: setting_text({x: value}))
    caption = (
        f"Which method to use{at}: those that no other beats significantly on the same trials, "
        f"best first, and the best one's precision. Trials in a cell: {count_text(here.trials)}."
    )
    yield ReportTable(name, caption, best, best.fillna(MISSING))
