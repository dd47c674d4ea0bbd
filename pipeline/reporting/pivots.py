"""From a summary to tables: a row for each setting, then a text for each row, then a pivot."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from spreadlab.drawing.selection import count_text, label_text, symbol
from spreadlab.reporting.parts import ReportTable

MISSING = "–"


def rows_of(
    ds: xr.Dataset,
    axes: Sequence[Any],
    wanted: xr.DataArray,
    blank: Mapping[str, xr.DataArray] = {},
) -> pd.DataFrame:
    """A row for each wanted entry. An axis's label is "" where `blank` marks it."""
    at = dict(zip(axes, np.nonzero(wanted.transpose(*axes).values), strict=True))

    def column(values: xr.DataArray) -> np.ndarray:
        return np.broadcast_to(values.values[tuple(map(at.get, values.dims))], len(at[axes[0]]))

    # The levels keep the order of the axes, for `pivoted`.
    levels: list[Any] = [["", *ds[axis].values.tolist()] for axis in axes]
    codes: list[Any] = [(at[a] + 1) * (~column(blank[a]) if a in blank else 1) for a in axes]
    index = pd.MultiIndex(levels, codes, names=axes)
    return pd.DataFrame({name: column(ds[name]) for name in ds}, index)


def written(values: pd.Series, template: str, missing: str = "") -> pd.Series:
    texts = [missing if pd.isna(value) else template.format(value) for value in values]
    return pd.Series(texts, values.index, object)


def mean_cells(rows: pd.DataFrame, name: str, form: str, counts: str | None = None) -> pd.Series:
    """Each mean with its error, if it has one, and with its count, unless all have the same.

    >>> rows = pd.DataFrame({"y": [1, 2, None], "y_se": [0.5, None, None], "n": [9, 1, 0]})
    >>> mean_cells(rows, "y", ".1f", "n").tolist()
    ['1.0 ± 0.5 (9)', '2.0 (1)', '–']
    """
    cells = written(rows[name], f"{{:{form}}}", MISSING)
    if f"{name}_se" in rows:
        cells += written(rows[f"{name}_se"], f" ± {{:{form}}}")
    if counts and (known := rows[counts].where(rows[name].notna())).nunique() > 1:
        cells += written(known, " ({:,.0f})")
    return cells


def basis(counts: pd.Series, trial: str) -> str:
    """For the caption of `mean_cells`."""
    differ = counts[counts > 0].nunique() > 1
    return f"Means of {count_text(counts, trial)}{' (in brackets)' * differ}"


def pivoted(cells: pd.Series, across: str, names: Mapping[Any, str] = {}) -> pd.DataFrame:
    """A column for each label of `across`, and labels as text, or as `names` has them."""
    cells = cells[~cells.index.duplicated()]
    index: Any = cells.index
    level, codes = index.names.index(across), np.array(index.codes)
    rows, row = np.unique(np.delete(codes, level, 0), axis=1, return_inverse=True)
    columns, column = np.unique(codes[level], return_inverse=True)
    grid = np.full((rows.shape[1], len(columns)), False if cells.dtype == bool else MISSING, object)
    grid[row.ravel(), column] = cells.to_numpy()

    def words(axis: str, places: np.ndarray) -> list[str]:
        labels = index.levels[index.names.index(axis)][places]
        return [names.get(label, label_text(label) or MISSING) for label in labels]

    down = [axis for axis in index.names if axis != across]
    labels = pd.MultiIndex.from_arrays(list(map(words, down, rows)), names=list(map(symbol, down)))
    return pd.DataFrame(grid, labels, words(across, columns), cells.dtype)


def pivot_table(
    name: str,
    caption: str,
    rows: pd.DataFrame,
    cells: pd.Series,
    across: str = "network",
    *,
    bold: pd.Series | None = None,
    bold_means: str = "",
    names: Mapping[Any, str] = {},
) -> ReportTable:
    marked = None if bold is None else pivoted(bold, across, names)
    return ReportTable(name, caption, rows, pivoted(cells, across, names), marked, bold_means)


def for_terminal(tables: Iterable[ReportTable]) -> str:
    return "\n\n".join(
        f"{textwrap.fill(table.caption, 100)}\n{table.shown.to_string()}"
        for table in tables
        if table.shown is not None and not table.shown.empty
    )
