"""Where a table starts in delimited text, and what its columns are called."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile, zip_longest
from typing import NamedTuple

from spreadlab.io.files.cells import Cells, split
from spreadlab.io.files.delimited import SPACES, Delimited, Row, rows_of
from spreadlab.io.files.numerals import is_missing, is_value
from spreadlab.tasks.errors import InputError, unknown_name

Columns = str | Sequence[str | int]
_IsNamed = Callable[[Row, bool], bool]

MOST_COLUMNS = 1000
_TITLE_ROWS = 50


class TextTable(NamedTuple):
    """`head` holds its first rows. Without a header, each of `names` is empty."""

    file: Delimited
    names: list[str]
    head: list[Row]

    @classmethod
    def bare(cls, file: Delimited, first: Row) -> "TextTable":
        head = file.head[file.head.index(first) :]
        return cls(file, [""] * max(len(row.cells) for row in head), head)

    @classmethod
    def under(cls, file: Delimited, header: Row) -> "TextTable":
        head = [row for row in file.head if row.line > header.line]
        if head and all(re.fullmatch(r"[-=:]+", cell) for cell in head[0].filled):
            del head[0]
        if not head:
            raise InputError(f"there is nothing below the header in line {header.line}")
        # R's write.table names the rows, in quotes, and gives that column no name.
        is_short = all(len(row.cells) == len(header.cells) + 1 for row in head)
        has_row_names = is_short and re.search(rb'\n"[0-9]+"\s', file.text[: 2**16])
        return cls(file, [""] * bool(has_row_names) + header.cells, head)

    def read(self, columns: Sequence[int], *, ragged: bool = False) -> list[Cells]:
        """Some columns. With `ragged` and no header, a late row may be longer than the first."""
        if (width := len(self.names)) > MOST_COLUMNS:
            raise InputError(f"it has {width:,} columns, and the limit is {MOST_COLUMNS:,}")
        cells, widths = split(self.file.text, self.file.delimiter, self.head[0].line, columns)
        if widths[row := widths.argmax()] > width and (any(self.names) or not ragged):
            fault = f"line {cells[0].lines[row]} has {widths[row]} cells, and the table {width}"
            raise InputError(f"{fault}. Put quotes around a cell that holds the delimiter")
        return cells


def layouts(
    file: Delimited, wanted: Sequence[str], names_columns: _IsNamed, is_data: Callable[[Row], bool]
) -> list[TextTable]:
    """The one way to lay out the table, or two if its first row could be a header or data.

    Args:
        wanted: the columns that the user gave. A row that holds their names is the header.
        names_columns: whether a row has this kind of table's usual names, given `is_data` of it.
        is_data: whether a row is surely no title, so that no header can follow it.
    """
    head, later = file.head, file.head[len(file.head) // 2 :]
    top = list(takewhile(lambda row: not is_data(row), head[:_TITLE_ROWS]))
    widths = {len(row.filled) for row in later}
    last_comment = [file.comments[-1].replace('"', "")]
    splits = (row for mark in (file.delimiter, ",", SPACES) for row in rows_of(last_comment, mark))
    counts = range(len(head[0].filled), len(head[0].cells) + 1)
    comment = [Row(0, row.cells) for row in splits if len(row.filled) in counts]

    def fits(row: Row) -> bool:
        """R gives one name fewer. Between spaces, one more would make a sentence."""
        is_sentence = file.delimiter == SPACES and len(row.filled) > max(widths)
        return len(row.filled) >= max(min(widths) - 1, min(*widths, 2)) and not is_sentence

    forms = set(filter(any, (tuple(map(is_value, row.filled)) for row in later if top)))
    above = takewhile(lambda row: tuple(map(is_value, row.filled)) not in forms, top)
    worded = [row for row in above if fits(row) and _could_be_header(row, head)]
    given = {each.casefold() for each in wanted if not each.isdecimal()}
    headers = [
        *(row for row in head + comment if given and given <= {*map(str.casefold, row.cells)}),
        *head[: file.has_header],
        *(row for row in top or head[:1] if fits(row) and names_columns(row, not top)),
        *(row for row in comment if names_columns(row, False)),
        *(row for at, row in enumerate(top or head[:1]) if _is_from_pandas(row, head[at + 1 :])),
        *(row for row in worded if _is_above_values(row, head)),
    ]
    if headers:
        return [TextTable.under(file, headers[0])]
    # With no header, only a lone cell is a title, or words above rows that start with numbers.
    is_numbered = all(is_value(row.filled[0]) for row in later if top)
    titles = [r for r in top if len(r.filled) == 1 or (is_numbered and not is_value(r.filled[0]))]
    first = next(row for row in head if row not in titles or len(row.filled) in widths)
    with_header = [TextTable.under(file, first)] if first in worded else []
    return [*with_header, TextTable.bare(file, first)]


def _is_from_pandas(row: Row, below: list[Row]) -> bool:
    """It gives the index no name, and numbers the columns that have none."""
    names = row.cells[not row.cells[0] :]
    is_counted = bool(below) and names == [str(column) for column in range(len(names))]
    if row.cells[0]:
        return is_counted and not any(is_value(cell) for each in below for cell in each.cells[:2])
    is_worded = bool(below) and all(names) and not any(map(is_value, names))
    return (is_counted or is_worded) and all(each.cells[0] for each in below)


def _columns_below(row: Row, head: list[Row]) -> Iterator[tuple[str, list[str]]]:
    """Each cell of a row, and those below it."""
    below = [other.cells for other in head if other.line > row.line and other.cells != row.cells]
    for name, *cells in zip_longest(row.cells, *below, fillvalue=""):
        if not is_missing(name):
            yield name, [cell for cell in cells if not is_missing(cell)]


def _could_be_header(row: Row, head: list[Row]) -> bool:
    """Several words, of which none comes again in its column."""
    are_data = [is_value(name) or name in cells for name, cells in _columns_below(row, head)]
    return len(are_data) > 1 and not any(are_data) and row is not head[-1]


def _is_above_values(row: Row, head: list[Row]) -> bool:
    return any(cells and all(map(is_value, cells)) for _, cells in _columns_below(row, head))


def listed_columns(columns: Columns | None, what: str) -> list[str]:
    """From "a,b" or ["a", 2] to a list of two or three names and positions."""
    parts = columns.split(",") if isinstance(columns, str) else columns
    if parts is not None and not (isinstance(parts, Sequence) and len(parts) in (2, 3)):
        raise InputError(f"columns must give {what}, by name or counted from 1, not {columns!r}")
    return [str(part).strip() for part in parts or ()]


def find_columns(names: list[str], wanted: Sequence[str]) -> list[int]:
    """Columns that a user gave by name, in any case, or by position from 1."""
    known = {name.casefold(): column for column, name in reversed(list(enumerate(names))) if name}
    known |= {str(column + 1): column for column in range(len(names))}
    for each in (each for each in wanted if each.casefold() not in known):
        raise unknown_name("column", each, (name or str(c) for c, name in enumerate(names, 1)))
    found = [known[each.casefold()] for each in wanted]
    if len(set(found)) < len(found):
        raise InputError(f"the columns {','.join(wanted)} must differ")
    return found
