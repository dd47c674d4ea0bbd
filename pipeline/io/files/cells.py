"""A table's cells as spans of its text, and from those to text, numbers and numbered labels.

pandas would make a Python string of each cell to keep it as typed, which is several times slower.
"""

import re
import unicodedata
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from spreadlab.io.files.numerals import BadCell
from spreadlab.tasks.graph.convert import sorted_labels
from spreadlab.tasks.jit.compiled import kernel

# How pandas, numpy.savetxt and spreadsheets write an integer that they held as a float.
_WHOLE_FLOAT = re.compile(r"-?[0-9]{1,15}\.0|-?[0-9](\.[0-9]+)?[eE]\+(0[0-9]|1[0-4])|")
_SPACE, _TAB, _NEWLINE, _QUOTE, _MINUS, _ZERO = b' \t\n"-0'
_ONE = np.uint64(1)  # With unsigned positions, numba makes no test for a negative index.


class Cells(NamedTuple):
    """A column. `spans` has a start and an end in `text` for each row, and `lines` its line."""

    text: np.ndarray
    spans: np.ndarray
    lines: np.ndarray

    def take(self, rows: slice | np.ndarray) -> "Cells":
        return Cells(self.text, np.ascontiguousarray(self.spans[rows]), self.lines[rows])

    def texts(self) -> list[str]:
        joined = np.zeros(int(np.diff(self.spans).sum()) + len(self.spans), np.uint8)
        _join(self.text, self.spans, joined)
        return list(map(str.strip, joined.tobytes().decode().split("\0")[:-1]))

    def integers(self) -> np.ndarray | None:
        """None if a cell is no integer, or would lose something as one, as 007 and +7 would."""
        integers = np.empty(len(self.spans), np.int64)
        return integers if _read_integers(self.text, self.spans, integers) else None

    def distinct(self) -> tuple[list[str], np.ndarray]:
        """The distinct cells, and the position of each cell among them."""
        import pandas as pd

        codes, hashes = pd.factorize(_hashes(self.text, self.spans), size_hint=len(self.spans) // 8)
        # Codes count up as new cells appear, and first appearances lie close together.
        rows = np.searchsorted(np.maximum.accumulate(codes), np.arange(len(hashes)))
        examples = self.take(rows)
        if _are_equal(self.text, self.spans, examples.spans.take(codes, axis=0)):
            return examples.texts(), codes
        codes, values = pd.factorize(np.array(self.texts(), object))
        return values.tolist(), codes


def split(
    text: bytes, delimiter: str, first_line: int, columns: Sequence[int]
) -> tuple[list[Cells], np.ndarray]:
    """Some columns of the rows that are not empty, and how far each row is filled."""
    characters = np.frombuffer(bytearray().join([text, b"\n\n"]), np.uint8)
    most = np.count_nonzero(characters == _NEWLINE) + 1
    if most * len(columns) > 8 * len(text) + 2**20:
        raise BadCell(f"most rows are far shorter than its {len(columns)} columns")
    slots = np.full(max(columns) + 1, -1)
    slots[list(columns)] = range(len(columns))
    spans = np.zeros((len(columns), most, 2), np.uint32)
    lines, widths = np.zeros((2, most), np.int32)
    rows = _split(characters, ord(delimiter), first_line, slots, spans, lines, widths)
    if rows < 0:
        raise BadCell(f"line {lines[-1 - rows]} has a quote that is never closed")
    return [Cells(characters, each[:rows], lines[:rows]) for each in spans], widths[:rows]


def numbered(
    columns: list[Cells], absent: Collection[str] = ("",)
) -> tuple[np.ndarray, np.ndarray]:
    """The labels in some columns, in node order, and each column as node numbers, or else −1."""
    integers = [column.integers() for column in columns]
    if any(each is None for each in integers):
        labels, numbers = _numbered_texts(columns, absent)
    else:
        labels, numbers = _numbered_integers(np.concatenate(integers))  # type: ignore[arg-type]
    return labels, numbers.reshape(len(columns), -1)


def in_node_order(names: list[str], absent: Collection[str] = ()) -> tuple[np.ndarray, np.ndarray]:
    """The labels that some names stand for, and each name's node number; −1 if it is absent."""
    import pandas as pd

    if not "".join(names).isascii():
        names = [unicodedata.normalize("NFC", name) for name in names]
    labels = sorted_labels(as_labels([name for name in dict.fromkeys(names) if name not in absent]))
    texts = pd.Index(labels if labels.dtype == object else labels.astype(str), object)
    return labels, texts.get_indexer(pd.Index(names, object)).astype(np.int32)


def as_labels(names: list[str]) -> list[str] | list[int]:
    """Integers, if that loses nothing.

    >>> as_labels(["7", "-5"]), as_labels(["7", "007"])
    ([7, -5], ['7', '007'])
    """
    plain = (re.fullmatch(r"0|-?[1-9][0-9]{0,18}", n) and abs(int(n)) < 2**63 for n in names)
    return list(map(int, names)) if all(plain) else names


def _numbered_integers(integers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Labels mostly fill their range, and then a table of that range needs no search."""
    lowest, highest = int(integers.min()), int(integers.max())
    if highest - lowest > 2 * len(integers):
        import pandas as pd

        numbers, labels = pd.factorize(integers, sort=True, size_hint=len(integers) // 8)
        return labels, numbers.astype(np.int32)
    integers -= lowest
    present = np.zeros(highest - lowest + 1, bool)
    present[integers] = True
    return np.flatnonzero(present) + lowest, (present.cumsum(dtype=np.int32) - 1)[integers]


def _numbered_texts(columns: list[Cells], absent: Collection[str]) -> tuple[np.ndarray, np.ndarray]:
    if not any(all(map(_WHOLE_FLOAT.fullmatch, c.take(slice(10)).texts())) for c in columns):
        spans, lines = zip(*(column[1:] for column in columns), strict=True)
        values, codes = Cells(columns[0].text, *map(np.concatenate, (spans, lines))).distinct()
        labels, numbers = in_node_order(values, absent)
        return labels, numbers[codes]
    names: list[str] = []
    positions = []
    for values, codes in map(Cells.distinct, columns):
        if all(_WHOLE_FLOAT.fullmatch(value) and float(value or 0) % 1 == 0 for value in values):
            values = [value and str(int(float(value))) for value in values]
        positions.append(codes + len(names))
        names += values
    labels, numbers = in_node_order(names, absent)
    return labels, numbers[np.concatenate(positions)]


@kernel
def _split(
    text: np.ndarray,
    delimiter: int,
    first_line: int,
    slots: np.ndarray,
    spans: np.ndarray,
    lines: np.ndarray,
    widths: np.ndarray,
) -> int:
    """Unquotes cells in place. Returns the count of rows, or −1 − row at a quote left open."""
    at, row, line, column, width = np.uint64(0), 0, 1, 0, 0
    while line < first_line:
        line += text[at] == _NEWLINE
        at += _ONE
    lines[0], also = line, _TAB if delimiter == _SPACE else delimiter
    while at < len(text):
        while text[at] == _SPACE or (text[at] == _TAB and delimiter != _TAB):
            at += _ONE
        start = end = at
        if text[at] == _QUOTE:
            at += _ONE
            while text[at] != _QUOTE or text[at + _ONE] == _QUOTE:
                if at + 2 >= len(text):
                    return -1 - row
                line += text[at] == _NEWLINE
                text[end] = text[at]
                at, end = at + _ONE + np.uint64(text[end] == _QUOTE), end + _ONE
            at += _ONE
        character = text[at]
        while character != _NEWLINE and character != delimiter and character != also:
            text[end] = character
            at, end, character = at + _ONE, end + _ONE, text[at + _ONE]
        while end > start and text[end - _ONE] == _SPACE:
            end -= _ONE
        if column < len(slots) and slots[column] >= 0:
            spans[slots[column], row, 0], spans[slots[column], row, 1] = start, end
        at, column = at + _ONE, column + 1
        width = column if end > start else width
        if character == _NEWLINE:
            widths[row] = width
            row, line, column, width = row + (width > 0), line + 1, 0, 0
            lines[row] = line
    return row


@kernel
def _read_integers(text: np.ndarray, spans: np.ndarray, integers: np.ndarray) -> bool:
    for row in range(len(spans)):
        negative = text[spans[row, 0]] == _MINUS
        start, end, value = spans[row, 0] + np.uint64(negative), np.uint64(spans[row, 1]), 0
        if start >= end or (text[start] == _ZERO and (negative or end > start + _ONE)):
            return False
        for at in range(start, end):
            if not _ZERO <= text[at] <= _ZERO + 9 or value >= 2**63 // 10:
                return False
            value = 10 * value + (text[at] - _ZERO)
        integers[row] = -value if negative else value
    return True


@kernel
def _join(text: np.ndarray, spans: np.ndarray, joined: np.ndarray) -> None:
    """Leaves a byte free after each cell."""
    size = 0
    for row in range(len(spans)):
        for at in range(spans[row, 0], spans[row, 1]):
            joined[size], size = text[at], size + 1
        size += 1


@kernel
def _hashes(text: np.ndarray, spans: np.ndarray) -> np.ndarray:
    hashes = np.empty(len(spans), np.int64)
    for row in range(len(spans)):
        value = np.int64(1)
        for at in range(spans[row, 0], spans[row, 1]):
            value = (value ^ np.int64(text[at])) * 0x100000001B3  # FNV-1a's prime.
        hashes[row] = value
    return hashes


@kernel
def _are_equal(text: np.ndarray, spans: np.ndarray, others: np.ndarray) -> bool:
    differences = 0
    for row in range(len(spans)):
        start, other, size = spans[row, 0], others[row, 0], spans[row, 1] - spans[row, 0]
        if others[row, 1] - other != size:
            return False
        for at in range(size):
            differences += text[start + at] != text[other + at]
    return differences == 0
