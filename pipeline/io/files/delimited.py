"""How delimited text is laid out: its delimiter, its comments and its first rows."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple, Self

from spreadlab.io.files.numerals import is_number
from spreadlab.tasks.errors import InputError

SPACES = " "
WHOLE_LINES = "\x1f"
LONGEST_LINE = 2**22

_FIRST_ROWS = re.compile(rb"(?:(?:[ \t]*+(?:[#%].*+)?\n){,9999}+.*+\n?){,120}")
_ANY_COMMENT = rb"\n[ \t]*[#%].*"
# Where labels are text, `#tag` is one, so a comment's mark must stand apart.
_CLEAR_COMMENT = rb"\n[ \t]*[#%](?![^\s#%!=*-]).*"


class Row(NamedTuple):
    """`line` counts from 1."""

    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


class Delimited(NamedTuple):
    """Text whose comment lines are emptied, so that every line keeps its number.

    Attributes:
        comments: those above the first row, without their marks.
        head: the first rows, from which a reader learns what the columns mean.
        has_header: the first row is known to be one, as of a DataFrame.
    """

    text: bytes
    delimiter: str
    comments: list[str]
    head: list[Row]
    has_header: bool = False

    @classmethod
    def of(cls, text: bytes, delimiter: str | None = None) -> Self:
        lines = _first_lines(text)
        plain = [line for line in lines if not line.lstrip().startswith(("#", "%"))]
        delimiter = delimiter or _delimiter(plain if "".join(plain).strip() else lines)
        if b"#" in text or b"%" in text:
            ends = [row.filled[:2] for row in rows_of(plain, delimiter)]
            has_tags = any(re.match("[#%].", cell) for cells in ends for cell in cells)
            numeric = ends and not has_tags and all(is_number(e[0]) for e in ends[len(ends) // 2 :])
            text = re.sub(_ANY_COMMENT if numeric else _CLEAR_COMMENT, b"\n", b"\n" + text)[1:]
            if numeric and delimiter == SPACES:
                text = re.sub(rb"#(?<=[ \t]#)[ \t].*", b"", text)
        if not (head := rows_of(_first_lines(text), delimiter)):
            raise InputError("there is nothing in it but comments and empty rows")
        above = (line.strip().lstrip("#% \t") for line in lines[: head[0].line - 1])
        return cls(text, delimiter, [line for line in above if line.strip(",;")] or [""], head)

    def rows(self) -> list[Row]:
        """Every row that is not empty. This is the slow way through."""
        return rows_of(self.text.decode().split("\n"), self.delimiter)

    def preview(self) -> str:
        """The first rows under the numbers of their columns, for a question to the user."""
        rows = [row.cells for row in self.head[:4]]
        count = min(max(map(len, rows)), 12)
        rows.insert(0, [f"({column + 1})" for column in range(count)])
        shown = [[repr(cell[:20])[1:-1] for cell in [*row, *[""] * count][:count]] for row in rows]
        widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
        return "\n".join("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in shown)


def _first_lines(text: bytes) -> list[str]:
    """120 rows, or fewer long ones, with the comments and empty lines among them."""
    found = _FIRST_ROWS.match(text, 0, 2 * LONGEST_LINE)
    lines = found[0].split(b"\n") if found else []
    if max(map(len, lines)) >= LONGEST_LINE:
        raise InputError(f"a line is longer than the limit of {LONGEST_LINE:,} bytes")
    return [line.decode() for line in (lines[:-1] if found and found.end() < len(text) else lines)]


def rows_of(lines: Iterable[str], delimiter: str) -> list[Row]:
    lines = (line.replace("\t", " ").strip() if delimiter == SPACES else line for line in lines)
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append(Row(line, [cell.strip() for cell in cells]))
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(f"line {line} has a quote that is never closed, or a vast cell") from None
    return [row for row in rows if any(row.cells)]


def _delimiter(lines: list[str]) -> str:
    """The one that gives most lines the same number of cells. Of equals, the less common."""
    lines = [re.sub(r'"[^"]*"', "x", line) for line in lines if line.strip()][:200]
    # In `1 2 0,5`, the comma belongs to the weight.
    if 2 * sum(bool(re.match(r"\s*[0-9]+ +[0-9]+(\s|$)", line)) for line in lines) > len(lines):
        return SPACES

    def splitting(mark: str | None) -> tuple[int, int]:
        widths = Counter(width for line in lines if (width := len(line.split(mark))) > 1)
        return widths.total(), max(widths.values(), default=0)

    best = max("\t;,|", key=splitting)
    split, by_spaces = splitting(best)[0], splitting(None)[1]
    if best == "\t" and split < by_spaces == len(lines):
        return SPACES
    return best if 2 * split >= len(lines) or split > by_spaces else SPACES
