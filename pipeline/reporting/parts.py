"""What a report is made of. A part's `name` becomes the name of its files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd
import xarray as xr
from matplotlib.figure import Figure

MISSING = "–"


@dataclass(frozen=True)
class Picture:
    """`draw` may raise NothingToDraw, which leaves the picture out."""

    name: str
    caption: str
    draw: Callable[[], Figure]


@dataclass(frozen=True)
class ReportTable:
    """`shown` is text, for the page and LaTeX. `data` is for CSV, at full precision.

    The cells that `bold` marks stand out. A table without `shown` is only linked to.
    """

    name: str
    caption: str
    data: pd.DataFrame
    shown: pd.DataFrame | None = None
    bold: pd.DataFrame | None = None


@dataclass(frozen=True)
class Remark:
    text: str


Part = Picture | ReportTable | Remark


@dataclass(frozen=True)
class Section:
    """A `folded` section opens on a click."""

    chapter: str
    title: str
    parts: Sequence[Part]
    folded: bool = False


def tidy(ds: xr.Dataset, *axes: str) -> pd.DataFrame:
    """A row for each combination of labels that has any value."""
    return ds.reset_coords(drop=True).to_dataframe(axes).dropna(how="all")


def grid(values: xr.DataArray, rows: Sequence[str], columns: str) -> pd.DataFrame:
    """Rows and columns in the order of the axes, without those that are empty."""
    values = values.transpose(*rows, columns)
    index = pd.MultiIndex.from_product([values[axis].values for axis in rows], names=rows)
    frame = pd.DataFrame(values.values.reshape(len(index), -1), index, values[columns].values)
    return frame.dropna(how="all").dropna(how="all", axis=1)


def written(values: pd.DataFrame, form: str, errors: pd.DataFrame | None = None) -> pd.DataFrame:
    """Numbers as text, each with its error if it has one.

    >>> written(pd.DataFrame([[1, 2, None]]), ".1f", pd.DataFrame([[0.5]])).values.tolist()
    [['1.0 ± 0.5', '2.0', '–']]
    """
    shown = values.map(lambda value: MISSING if pd.isna(value) else format(value, form))
    if errors is None or values.empty:
        return shown
    errors = errors.reindex_like(values)
    return shown + errors.map(lambda error: "" if pd.isna(error) else f" ± {error:{form}}")
