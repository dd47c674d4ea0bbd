"""Localization tables. The report's are from a summary in which each method is a baseline."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from spreadlab.drawing.selection import axes_but, capitalized, count_text, setting_text
from spreadlab.kinds.localization.summary import count_of, summarize
from spreadlab.kinds.localization.wording import (
    GLOSSARY,
    MEASURES,
    idle,
    measure,
    printed_names,
    setting_in_words,
)
from spreadlab.reporting.averages import clear_leads
from spreadlab.reporting.parts import ReportTable
from spreadlab.reporting.pivots import (
    basis,
    for_terminal,
    mean_cells,
    pivot_table,
    rows_of,
    written,
)

_TESTS = (
    "Bold is ahead of every other method, and a dagger is behind at least one (paired t-tests, "
    "p < 0.05 after correcting for all the comparisons of this study)."
)
_TESTED = ["difference", "difference_se", "difference_low", "difference_high"]
_TESTED += ["pairs", "p_value", "p_adjusted"]


def precision_table(ds: xr.Dataset) -> str:
    """For the terminal: a column for each d_J, or for each method if the map was never modified."""
    summary = summarize(ds[["state", "rank", "precision"]])
    masks, across = idle(summary), "d_J" if summary.d_J.any() else "locator"
    blank = {axis: mask for axis, mask in masks.items() if axis != "modification"}
    rows = rows_of(summary[["precision", "trials"]], summary.trials.dims, _asked(summary), blank)
    unused = [axis for axis, mask in masks.items() if mask.all()]
    rows = rows.droplevel(unused + ["d_J"] * (across != "d_J"))
    cells, caption = mean_cells(rows, "precision", ".3f", "trials"), basis(rows.trials, "seed")
    return for_terminal([pivot_table("", f"{GLOSSARY} {caption}.", rows, cells, across)])


def _asked(summary: xr.Dataset) -> xr.DataArray:
    return summary.trials + summary.unreachable + summary.failed > 0


def everything(summary: xr.Dataset) -> Iterator[ReportTable]:
    """The whole summary, for CSV alone."""
    axes = summary.trials.dims
    blank = {axis: mask for axis, mask in idle(summary).items() if axis in ("beta", "r")}
    means = rows_of(summary.drop_dims(["baseline", "metric"]), axes, _asked(summary), blank)
    yield ReportTable(
        "localization-summary", "Every mean, standard error and count of trials.", means
    )
    # Each pair once, with the later method as the baseline.
    is_later = np.triu(np.ones([summary.sizes["locator"]] * 2, bool), 1)
    compared = (summary.pairs > 0) & xr.DataArray(is_later, dims=["locator", "baseline"])
    caption = "Every paired difference, with its 95% interval and p-values."
    pairs = rows_of(summary[_TESTED], ["metric", *axes, "baseline"], compared, blank)
    yield ReportTable("localization-differences", caption, pairs)


def _leads(summary: xr.Dataset, metric: str) -> xr.DataArray:
    """1 where a method is significantly better than the baseline, and −1 where worse."""
    return MEASURES[metric].better * clear_leads(summary.sel(metric=metric, drop=True))


def _contenders(summary: xr.Dataset) -> xr.DataArray:
    """1 where no other method is significantly better, 0 where one is, and NaN without results."""
    beaten = (_leads(summary, "precision") < 0).any("baseline")
    return (1.0 - beaten).where(summary.precision.notnull())


def comparison(
    name: str, summary: xr.Dataset, y: str, axes: Sequence[str], held: Mapping[str, Any]
) -> ReportTable:
    """A column for each method, and a row for each setting of `axes`; the others are `held`."""
    here, shown = summary.sel(held), measure(summary, y)
    columns = here[[each for each in (y, f"{y}_se") if each in here]].assign(
        trials=count_of(here, y)
    )
    others = here[y].count("locator") - 1
    if is_tested := y in here.metric and bool(others.any()):
        leads = _leads(here, y)
        columns["ahead_of_all"] = ((leads > 0).sum("baseline") == others) & (others > 0)
        columns["behind_any"] = (leads < 0).any("baseline")
    rows = rows_of(columns, [*axes, "locator"], here[y].notnull(), idle(here))
    # Results that differ only in a setting that played no part are one row.
    rows = rows[~rows.index.duplicated()]
    title, factor = shown.in_tables or (shown.title, 1)
    scaled = (factor * rows.filter([y, f"{y}_se"])).assign(trials=rows.trials)
    cells, at = mean_cells(scaled, y, shown.form, "trials"), setting_in_words(here, held)
    caption = (
        f"{capitalized(title)}{' ± one standard error' * (f'{y}_se' in here)}"
        f"{f' at {at}' * bool(at)}. {basis(rows.trials, 'trial')}."
    )
    return pivot_table(
        name,
        caption,
        rows,
        cells.mask(rows.behind_any, cells + "†") if is_tested else cells,
        "locator",
        bold=rows.get("ahead_of_all"),
        bold_means=_TESTS * is_tested,
        names=printed_names(here),
    )


def overall_advice(summary: xr.Dataset) -> Iterator[ReportTable]:
    """Methods are averaged over the same cells, so that none gains from having easier ones."""
    both = xr.Dataset({"precision": summary.precision, "share_among_best": _contenders(summary)})
    both = both.dropna("locator", how="all")
    shared = both.precision.notnull().all("locator") & (both.d_J > 0)
    if both.sizes["locator"] < 2 or not shared.any():
        return
    means = both.where(shared).mean(axes_but(both, "modification", "locator"))
    rows = rows_of(means, ["modification", "locator"], means.precision.notnull())
    yield pivot_table(
        "methods-overall",
        "Which method to use, by what is wrong with the map: mean precision over the "
        f"{int(shared.sum()):,} settings with d_J above 0 that every method has results for "
        f"(trials in each: {count_text(summary.trials.where(shared))}). In brackets, the share of "
        "them in which no other method is significantly better.",
        rows,
        written(rows.precision, "{:.2f}") + written(rows.share_among_best, " ({:.0%})"),
        "locator",
        names=printed_names(summary),
    )


def advice(summary: xr.Dataset) -> xr.DataArray:
    """The methods that no other beats, in words: the best first, and then its precision."""
    names = printed_names(summary)
    methods = np.array([names.get(label, label) for label in summary.locator.values])

    def in_words(means: np.ndarray) -> str | None:
        best = np.argsort(-means, kind="stable")[: np.count_nonzero(means >= 0)]
        if not len(best) or means[best[0]] == 0:
            return "none" if len(best) else None
        words = "any" if len(best) == len(methods) > 1 else ", ".join(methods[best])
        return f"{words} ({means[best[0]]:.2f})"

    means = summary.precision.where(_contenders(summary) == 1)
    return xr.apply_ufunc(
        in_words, means, input_core_dims=[["locator"]], vectorize=True, output_dtypes=[object]
    )


def advice_table(name: str, here: xr.Dataset, at: str, x: str) -> Iterator[ReportTable]:
    """`here` is a summary along the networks, the modifications and `x`."""
    if here.precision.dropna("locator", how="all").sizes["locator"] < 2:
        return
    words, axes = advice(here), ["network", "modification", x]
    if (idle(here)["modification"] | (here.trials == 0)).all():
        words, axes = words.isel(words.count(["network", x]).argmax(...)), ["network", x]
    rows = rows_of(words.to_dataset(name="best"), axes, words.notnull())
    caption = (
        f"Which method to use{at}: those that no other beats significantly on the same trials, "
        f"best first, and the best one's precision. Trials in a cell: {count_text(here.trials)}."
    )
    names = {value: setting_text({x: value}) for value in here[x].values.tolist()}
    table = pivot_table(name, caption, rows, rows.best, x, names=names)
    yield replace(table, data=table.shown)
