"""How delimited text is laid out: its delimiter, its comments and its first rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

from spreadlab.io.files.numerals import is_number
from spreadlab.tasks.errors import InputError

SPACES = " "
WHOLE_LINES = "\x1f"
LONGEST_LINE = 2**22
TITLE_ROWS = 50

_HEAD_BYTES = 2**14
_NUMBERS_APART = re.compile(r"\s*[0-9]+ +[0-9]+(\s|$)")
_ANY_COMMENT = re.compile(rb"\n[ \t]*[#%].*")
# Where labels are text, `#tag` is one, so a comment's mark must stand apart.
_CLEAR_COMMENT = re.compile(rb"\n[ \t]*[#%](?![^\s#%!=*-]).*")


class Row(NamedTuple):
    """`line` counts from 1."""

    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


@dataclass(frozen=True)
class Delimited:
    """Text whose comment lines are emptied, so that every line keeps its number.

    Attributes:
        comments: the comment lines near the top, by line number and without their marks.
        head: the first rows, from which a reader learns what the columns mean.
        has_header: the first row is known to be one, as of a DataFrame.
    """

    text: bytes
    delimiter: str
    comments: dict[int, str]
    head: list[Row]
    has_header: bool = False

    @classmethod
    def of(cls, text: bytes, delimiter: str | None = None) -> Self:
        lines = _first_lines(text)
        plain = [line for line in lines if line.strip() and not _is_marked(line)]
        delimiter = delimiter or _delimiter(plain or lines)
        kept = lines
        if b"#" in text or b"%" in text:
            numeric = _labels_are_numbers(list(_rows(plain, delimiter)))
            comment = _ANY_COMMENT if numeric else _CLEAR_COMMENT
            text = comment.sub(b"\n", b"\n" + text)[1:]
            if numeric and delimiter == SPACES:
                text = re.sub(rb"#(?<=[ \t]#)[ \t].*", b"", text)
            kept = _first_lines(text)
        comments = {
            number: line.strip().lstrip("#% \t")
            for number, (line, left) in enumerate(zip(lines, kept, strict=False), 1)
            if line != left and _is_marked(line)
        }
        head = list(_rows(kept, delimiter))
        if not head:
            raise InputError("there is nothing in it but comments and empty rows")
        return cls(text, delimiter, comments, head)

    @property
    def first_comment(self) -> str:
        return next(iter(self.comments.values()), "")

    def rows(self) -> Iterator[Row]:
        """Every row that is not empty. This is the slow way through."""
        return _rows(map(_decoded, _lines(self.text)), self.delimiter)

    def preview(self) -> str:
        """The first rows under the numbers of their columns, for a question to the user."""
        rows = [row.cells for row in self.head[:4]]
        count = min(max(map(len, rows)), 12)
        rows.insert(0, [f"({column + 1})" for column in range(count)])
        shown = [[repr(cell[:20])[1:-1] for cell in [*row, *[""] * count][:count]] for row in rows]
        widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
        return "\n".join("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in shown)

    def commented_header(self, first: Row) -> Row | None:
        """The last comment above a row, if it has as many cells."""
        line = max((line for line in self.comments if line < first.line), default=0)
        for delimiter in (self.delimiter, ",", SPACES):
            for row in _rows([self.comments.get(line, "").replace('"', "")], delimiter):
                if len(row.filled) == len(first.filled):
                    return Row(line, row.cells)
        return None


def _is_marked(line: str) -> bool:
    return line.lstrip().startswith(("#", "%"))


def _labels_are_numbers(rows: list[Row]) -> bool:
    tagged = any(_is_marked(cell) and len(cell) > 1 for row in rows for cell in row.filled[:2])
    later = rows[len(rows) // 2 :]
    return bool(later) and not tagged and all(is_number(row.filled[0]) for row in later)


def _lines(text: bytes) -> Iterator[bytes]:
    stream = io.BytesIO(text)
    return iter(lambda: stream.readline(LONGEST_LINE), b"")


def _decoded(line: bytes) -> str:
    if len(line) == LONGEST_LINE:
        raise InputError(f"a line is longer than the limit of {LONGEST_LINE:,} bytes")
    return line.decode()


def _first_lines(text: bytes) -> list[str]:
    """Over a hundred rows, or ten long ones, with the comments and empty lines among them."""
    lines, size = [], 0
    for line in map(_decoded, _lines(text)):
        lines.append(line)
        is_row = line.strip() and not _is_marked(line)
        size += min(100 + len(line), _HEAD_BYTES // 10) if is_row else 1
        if size > _HEAD_BYTES:
            break
    return lines


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    if delimiter == SPACES:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader, line = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1
    try:
        for cells in reader:
            row = Row(line, [cell.strip() for cell in cells])
            if any(row.cells):
                yield row
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(f"line {line} has a quote that is never closed, or a vast cell") from None


def _delimiter(lines: list[str]) -> str:
    """The one that gives most lines the same number of cells. Of equals, the less common."""
    lines = [re.sub(r'"[^"]*"', "x", line) for line in lines[:200] if line.strip()]
    # In `1 2 0,5`, the comma belongs to the weight.
    if 2 * sum(bool(_NUMBERS_APART.match(line)) for line in lines) > len(lines):
        return SPACES

    def agreeing(widths: Iterable[int]) -> int:
        return max(Counter(width for width in widths if width > 1).values(), default=0)

    def splitting(mark: str) -> tuple[int, int]:
        widths = [line.count(mark) + 1 for line in lines]
        return sum(width > 1 for width in widths), agreeing(widths)

    best = max("\t;,|", key=splitting)
    split, by_spaces = splitting(best)[0], agreeing(len(line.split()) for line in lines)
    if best == "\t" and split < by_spaces == len(lines):
        return SPACES
    return best if 2 * split >= len(lines) or split > by_spaces else SPACES
