"""What a report is made of. A part's `name` becomes the name of its files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Picture:
    """`draw` may raise NothingToDraw, which leaves the picture out."""

    name: str
    caption: str
    draw: Callable[[], "Figure"]


@dataclass(frozen=True)
class ReportTable:
    """`shown` is text, for the page, LaTeX and the terminal. `data` is for CSV, at full precision.

    A table without `shown` is only linked to. `bold` marks cells, and `bold_means` says why.
    """

    name: str
    caption: str
    data: pd.DataFrame
    shown: pd.DataFrame | None = None
    bold: pd.DataFrame | None = None
    bold_means: str = ""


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
