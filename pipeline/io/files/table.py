"""The body of a sheet, read by pandas. Edge lists, observations, scores and node lists use it.

Cells are read as bytes of a fixed width. That keeps them as typed, and is many times faster than
making a Python string of each.
"""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from spreadlab.io.files.sheet import SPACES, TITLE_ROWS, Row, Sheet
from spreadlab.tasks.errors import InputError, unknown_name
from spreadlab.tasks.progress import steps

Columns = str | Sequence[str | int]

MOST_COLUMNS = 1000
_CELLS_AT_ONCE = 2**19
_WIDEST_BYTES = 64


class RaggedRow(InputError):
    """A row has more cells than the table has columns."""


@dataclass(frozen=True)
class Table:
    """The rows of a sheet from `first_line` on. Without a header, `names` is empty."""

    sheet: Sheet
    names: list[str]
    first_line: int

    @classmethod
    def under(cls, sheet: Sheet, header: Row) -> "Table":
        below = [row for row in sheet.head if row.line > header.line]
        ruled = below and all(re.fullmatch(r"[-=:]+", cell) for cell in below[0].filled)
        last = below.pop(0) if ruled else header
        body = [row.cells for row in below]
        if not body:
            raise InputError(f"there is nothing below the header in line {header.line}")
        # R's write.table numbers the rows, in quotes, and gives that column no name.
        numbered = re.search(rb'\n"1"', sheet.text[: 2**16]) and all(
            len(cells) == len(header.cells) + 1 and cells[0] == str(number)
            for number, cells in enumerate(body, 1)
        )
        return cls(sheet, ["", *header.cells] if numbered else header.cells, last.line + 1)

    @cached_property
    def head(self) -> list[Row]:
        return [row for row in self.sheet.head if row.line >= self.first_line]

    @cached_property
    def width(self) -> int:
        return len(self.names) or max(len(row.cells) for row in self.head)

    @property
    def used_columns(self) -> list[int]:
        """Those with a name, or with something in their first rows."""
        rows = [self.names, *(row.cells for row in self.head)]
        used = {column for cells in rows for column, cell in enumerate(cells) if cell}
        return sorted(column for column in used if column < self.width)

    def sample(self, column: int) -> list[str]:
        """The filled cells among a column's first rows."""
        return [cell for row in self.head for cell in row.cells[column : column + 1] if cell]

    def name(self, column: int) -> str:
        return self.names[column] if self.names and self.names[column] else str(column + 1)

    def find(self, wanted: list[str]) -> list[int]:
        """Columns that a user gave by name, in any case, or by position from 1."""
        names = [name.casefold() for name in self.names]
        found = []
        for each in wanted:
            if each.isdecimal() and 1 <= int(each) <= self.width:
                found.append(int(each) - 1)
            elif each and each.casefold() in names:
                found.append(names.index(each.casefold()))
            else:
                raise unknown_name("column", each, map(self.name, range(self.width)))
        if len(set(found)) < len(found):
            raise InputError(f"the columns {','.join(wanted)} must differ")
        return found

    def line_of(self, row: int) -> int:
        """The line of a row of what `read` gave."""
        body = (each.line for each in self.sheet.rows() if each.line >= self.first_line)
        return next(islice(body, row, None), self.first_line + row)

    def read(self, columns: Sequence[int], *, ragged: bool = False) -> list[np.ndarray]:
        """The cells of some columns, without the empty rows. See `cells` for what to do with them.

        With `ragged`, a row may have more cells than the first rows have.
        """
        self._check_shape()
        rows = [row.cells for row in self.head + self.sheet.tail()]
        longest = [max((len(row[c]) for row in rows if c < len(row)), default=0) for c in columns]
        sizes = [8 * (length // 8 + 1) for length in longest]
        while True:
            cells = self._read(dict(zip(columns, sizes, strict=True)), ragged)
            cut = [_may_be_cut(column) for column in cells]
            if not any(cut):
                return cells
            del cells
            sizes = [size * 2 if short else size for size, short in zip(sizes, cut, strict=True)]

    def _check_shape(self) -> None:
        if self.width > MOST_COLUMNS:
            raise InputError(f"it has {self.width:,} columns, and the limit is {MOST_COLUMNS:,}")
        text = self.sheet.text
        # pandas fills short rows up, which must not cost more than reading does.
        if self.width > 16 and text.count(b"\n") * self.width > 8 * len(text) + 2**20:
            raise InputError(f"most rows are far shorter than its {self.width} columns")

    def _read(self, sizes: dict[int, int], ragged: bool) -> list[np.ndarray]:
        import pandas as pd

        text = io.BytesIO(self.sheet.text)
        for _ in range(self.first_line - 1):
            text.readline()
        # One byte of every other column tells an empty row, and a spare column a long one.
        types = dict.fromkeys(range(self.width + (not ragged)), "S1")
        types |= {c: f"S{size}" if size <= _WIDEST_BYTES else "O" for c, size in sizes.items()}
        rows_at_once = _CELLS_AT_ONCE // len(types)
        lines, rows = self.sheet.text.count(b"\n") + 1, 0
        kept = {column: np.empty(lines, types[column]) for column in sizes}
        try:
            with pd.read_csv(
                text,
                sep=r"\s+" if self.sheet.delimiter == SPACES else self.sheet.delimiter,
                header=None,
                names=list(types),
                usecols=list(types) if ragged else None,
                dtype=types,
                na_filter=False,
                skipinitialspace=True,
                chunksize=rows_at_once,
                low_memory=False,
            ) as chunks:
                starts = steps(range(0, lines, rows_at_once), "reading")
                for _, chunk in zip(starts, chunks, strict=False):
                    cells = [np.asarray(chunk[column], kind) for column, kind in types.items()]
                    filled = [is_filled(column) for column in cells]
                    if not ragged and (filled[-1].any() or chunk.index.dtype.kind != "i"):
                        raise pd.errors.ParserError("a row is too long")
                    used = np.flatnonzero(np.logical_or.reduce(filled))
                    for column, values in kept.items():
                        values[rows : rows + len(used)] = cells[column][used]
                    rows += len(used)
        except pd.errors.ParserError as error:
            self._check_rows(ragged, open_quote="EOF inside string" in str(error))
            if ragged:
                raise InputError(f"its rows do not form a table: {str(error).strip()}") from None
            # The surplus cells are all empty.
            return self._read(sizes, ragged=True)
        return [values[:rows] for values in kept.values()]

    def _check_rows(self, ragged: bool, open_quote: bool) -> None:
        """Finds the line that pandas stopped at."""
        for row in self.sheet.rows():
            if not ragged and row.line >= self.first_line and any(row.cells[self.width :]):
                raise RaggedRow(
                    f"line {row.line} has {len(row.cells)} cells, but the table has {self.width} "
                    "columns. Put quotes around a cell that holds the delimiter"
                )
        if open_quote:
            raise InputError(f"line {row.line} has a quote that is never closed")


def listed_columns(columns: Columns, counts: Sequence[int], what: str) -> list[str]:
    """From "a,b" or ["a", 2] to a list of names and positions."""
    parts = columns.split(",") if isinstance(columns, str) else columns
    if not isinstance(parts, Sequence) or len(parts) not in counts:
        raise InputError(f"columns must give {what}, by name or counted from 1, not {columns!r}")
    return [str(part).strip() for part in parts]


def header_with(sheet: Sheet, wanted: list[str]) -> Row | None:
    """The row or comment that holds the names among the columns that a user gave."""
    names = {each.casefold() for each in wanted if not each.isdecimal()}
    for row in (sheet.commented_header(sheet.head[0]), *sheet.head[:TITLE_ROWS]) if names else ():
        if row and names <= {cell.casefold() for cell in row.cells}:
            return row
    return None


def is_filled(cells: np.ndarray) -> np.ndarray:
    if cells.dtype == object:
        return cells != ""
    return np.ascontiguousarray(cells).view(np.uint8)[:: cells.itemsize] != 0


def _may_be_cut(cells: np.ndarray) -> bool:
    size = cells.itemsize
    return cells.dtype != object and bool(cells.view(np.uint8)[size - 1 :: size].any())
