"""The rows of delimited text below its header: an edge list, observations, scores or nodes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from spreadlab.io.files.cells import Cells, split
from spreadlab.io.files.delimited import TITLE_ROWS, Delimited, Row
from spreadlab.tasks.errors import InputError, unknown_name

Columns = str | Sequence[str | int]

MOST_COLUMNS = 1000


@dataclass(frozen=True)
class TextTable:
    """The rows of a file from `first_line` on. Without a header, `names` is empty."""

    file: Delimited
    names: list[str]
    first_line: int

    @classmethod
    def under(cls, file: Delimited, header: Row) -> "TextTable":
        below = [row for row in file.head if row.line > header.line]
        ruled = below and all(re.fullmatch(r"[-=:]+", cell) for cell in below[0].filled)
        last = below.pop(0) if ruled else header
        body = [row.cells for row in below]
        if not body:
            raise InputError(f"there is nothing below the header in line {header.line}")
        # R's write.table numbers the rows, in quotes, and gives that column no name.
        numbered = re.search(rb'\n"1"', file.text[: 2**16]) and all(
            len(cells) == len(header.cells) + 1 and cells[0] == str(number)
            for number, cells in enumerate(body, 1)
        )
        return cls(file, ["", *header.cells] if numbered else header.cells, last.line + 1)

    @cached_property
    def head(self) -> list[Row]:
        return [row for row in self.file.head if row.line >= self.first_line]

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

    def read(self, columns: Sequence[int], *, ragged: bool = False) -> list[Cells]:
        """Some columns. With `ragged`, a row may have more cells than the first rows have."""
        if self.width > MOST_COLUMNS:
            raise InputError(f"it has {self.width:,} columns, and the limit is {MOST_COLUMNS:,}")
        cells, widths = split(self.file.text, self.file.delimiter, self.first_line, columns)
        if not ragged and widths[row := (widths > self.width).argmax()] > self.width:
            raise InputError(
                f"line {cells[0].lines[row]} has {widths[row]} cells, but the table has "
                f"{self.width} columns. Put quotes around a cell that holds the delimiter"
            )
        return cells


def listed_columns(columns: Columns, counts: Sequence[int], what: str) -> list[str]:
    """From "a,b" or ["a", 2] to a list of names and positions."""
    parts = columns.split(",") if isinstance(columns, str) else columns
    if not isinstance(parts, Sequence) or len(parts) not in counts:
        raise InputError(f"columns must give {what}, by name or counted from 1, not {columns!r}")
    return [str(part).strip() for part in parts]


def header_with(file: Delimited, wanted: list[str]) -> Row | None:
    """The row or comment that holds the names among the columns that a user gave."""
    names = {each.casefold() for each in wanted if not each.isdecimal()}
    for row in (file.commented_header(file.head[0]), *file.head[:TITLE_ROWS]) if names else ():
        if row and names <= {cell.casefold() for cell in row.cells}:
            return row
    return None
