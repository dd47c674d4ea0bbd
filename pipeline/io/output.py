"""Writing a table of results for a person, a spreadsheet or a program. Labels stay text."""

from __future__ import annotations

import csv
import json
import os
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import numpy as np

from spreadlab.io.files.spreadsheets import guarded, needs_quotes
from spreadlab.tasks.errors import InputError, unknown_name

if TYPE_CHECKING:
    import pandas as pd

Destination = str | os.PathLike[str] | None

_ROWS_ON_SCREEN = 10


def write_table(
    frame: pd.DataFrame, format: str | None = None, destination: Destination = None
) -> None:
    """Write as "table", "csv" or "json", to a file or else to standard output.

    The levels of the index come first if they have names. JSON is a list of one object a row.
    """
    format = chosen_format(format, destination)
    if format not in _WRITERS:
        raise unknown_name("format", format, _WRITERS)
    labels = sum(name is not None for name in frame.index.names)
    text = _WRITERS[format](frame.reset_index() if labels else frame, labels)
    if destination is None:
        # UTF-8 whatever the locale, so that what is piped to a file reads back.
        click.echo(text.encode(), nl=False)
        return
    with writing(destination):
        Path(destination).write_text(text, encoding="utf-8", newline="")


def write_ranking(
    frame: pd.DataFrame, format: str | None, destination: Destination, top: int | None
) -> None:
    """Write the best rows of a frame that is in order and has a `rank` column.

    By default a table has ten rows, and the other formats have all. In a table, tied rows share
    the span of places that they fill, such as 2-4.
    """
    if chosen_format(format, destination) != "table":
        write_table(frame.iloc[: top or None], format, destination)
        return
    shown = frame.iloc[: _ROWS_ON_SCREEN if top is None else top or None]
    rows = shown.drop(columns="rank").reset_index()
    rows[rows.columns[0]] = rows[rows.columns[0]].map(str)
    rows.insert(0, "rank", place_spans(frame["rank"], len(shown)))
    write_table(rows, "table", destination)


def place_spans(ranks: pd.Series, count: int) -> list[str]:
    """The places of the first rows, such as 1, 2-3 and 2-3."""
    spans: list[str] = []
    for tied in ranks.groupby(ranks, sort=False, dropna=False).size().iloc[:count]:
        first, last = len(spans) + 1, len(spans) + tied
        spans += [f"{first}-{last}" if tied > 1 else str(first)] * min(tied, count - len(spans))
    return spans[:count]


def chosen_format(format: str | None, destination: Destination) -> str:
    """The format asked for; else the one that the file's suffix names; else "table"."""
    suffix = Path(destination or "").suffix.lower().removeprefix(".")
    if suffix in ("xlsx", "xls", "ods", "parquet", "tsv"):
        raise InputError(f"cannot write a .{suffix} file. Write .csv, which spreadsheets open")
    return format or (suffix if suffix in _WRITERS else "table")


def check_destination(destination: Destination, inputs: Iterable[Destination]) -> None:
    """Before any long work: the format and folder exist, and no input would be written over."""
    if destination is None:
        return
    path = Path(destination)
    chosen_format(None, path)
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    if path.is_file() and any(
        Path(each).is_file() and path.samefile(each) for each in inputs if each
    ):
        raise InputError(f"{path} is an input. Choose another name for the output")


@contextmanager
def writing(path: str | os.PathLike[str]) -> Iterator[None]:
    """Turns a failure to write `path` into a message."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def percent(probability: float) -> str:
    """Never rounded to certainty.

    >>> percent(0.25), percent(1e-9), percent(1)
    ('25.0%', '<0.1%', '>99.9%')
    """
    if probability < 0.0005:
        return "<0.1%"
    return f"{probability:.1%}" if probability < 0.9995 else ">99.9%"


def plot_text(label: object) -> str:
    r"""Text that matplotlib shows as it is, and not as mathematics.

    >>> plot_text("$x$")
    '\\$x\\$'
    """
    return _printable(str(label)).replace("$", r"\$")


def _printable(text: str) -> str:
    """Spells out control characters, which a terminal would obey."""
    return "".join(repr(c)[1:-1] if unicodedata.category(c) == "Cc" else c for c in text)


def _as_table(frame: pd.DataFrame, labels: int) -> str:
    """pandas' `to_string` sets text to the right, like numbers."""
    columns = []
    for position, (name, column) in enumerate(frame.items()):
        values = column.astype(object).where(column.notna(), None).tolist()
        values = list(map(str, values)) if position < labels else values
        cells = list(map(_for_reading, [str(name), *values]))
        width, is_text = max(map(_width, cells)), all(isinstance(each, str) for each in values)
        pad = str.ljust if is_text else str.rjust
        columns.append([pad(cell, width + len(cell) - _width(cell)) for cell in cells])
    return "".join("  ".join(row).rstrip() + "\n" for row in zip(*columns, strict=True))


def _for_reading(value: Any) -> str:
    if value is None:
        return "-"
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:.4g}"
    return f"{value:,}" if type(value) is int else _printable(str(value))


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    return len(text) + wide - sum(unicodedata.combining(character) > 0 for character in text)


def _as_csv(frame: pd.DataFrame, labels: int) -> str:
    frame = frame.rename(columns=guarded)
    texts = list(frame.columns)
    for position, (_, column) in enumerate(list(frame.items())):
        if position < labels or column.dtype.kind == "O":
            values = map(str, column) if position < labels else column
            cells = [guarded(value) if isinstance(value, str) else value for value in values]
            frame.isetitem(position, np.fromiter(cells, object))
            texts += map(str, cells)
    quoting = csv.QUOTE_NONNUMERIC if any(map(needs_quotes, texts)) else csv.QUOTE_MINIMAL
    return frame.to_csv(index=False, quoting=quoting, lineterminator="\n")


def _as_json(frame: pd.DataFrame, labels: int) -> str:
    """pandas' `to_json` rounds to 15 digits, which would make ties. JSON has no infinity."""
    plain = frame.astype(object).where(frame.notna() & ~frame.isin([np.inf, -np.inf]), None)
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
    return "[\n" + ",\n".join(f"  {encode(row)}" for row in plain.to_dict("records")) + "\n]\n"


_WRITERS = {"table": _as_table, "csv": _as_csv, "json": _as_json}
