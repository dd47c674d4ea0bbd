"""A table's cells as spans of its text, and from those to text, numbers and numbered labels.

pandas would make a Python string of each cell to keep it as typed, which is several times slower.
"""

import re
import unicodedata
from collections.abc import Collection, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from spreadlab.io.files.numerals import BadCell
from spreadlab.tasks.graph.convert import INTEGER
from spreadlab.tasks.jit.compiled import kernel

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
        joined = _joined(self.text, self.spans).tobytes().decode()
        return list(map(str.strip, joined.split("\0")[:-1]))

    def integers(self) -> np.ndarray | None:
        """None if a cell is no integer, or would lose something as one, as 007 and +7 would."""
        integers = np.empty(len(self.spans), np.int64)
        return integers if _read_integers(self.text, self.spans, integers) else None

    def distinct(self) -> tuple[list[str], np.ndarray]:
        """The distinct cells, and the position of each cell among them."""
        codes = np.empty(len(self.spans), np.int32)
        for seed in count(1):  # Again if two cells had the same hash by chance.
            firsts = _number_by_hash(self.text, self.spans, seed, codes)
            if _are_equal(self.text, self.spans, firsts.take(codes, axis=0)):
                break
        return self._replace(spans=firsts).texts(), codes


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


def numbered(columns: list[Cells], absent: Collection[str] = ("",)) -> tuple[np.ndarray, ...]:
    """The labels in some columns, in node order, and each column as node numbers, or else −1."""
    integers = [each for column in columns if (each := column.integers()) is not None]
    if len(integers) == len(columns):
        labels, numbers = _numbered_integers(np.concatenate(integers))
        return labels, numbers.reshape(len(columns), -1)
    # Columns share their labels, so it is quickest to take them as one.
    has_floats = any(_is_whole_float(*column.take(slice(1)).texts()) for column in columns)
    spans = np.concatenate([column.spans for column in columns])
    names, codes = list[str](), []
    for column in columns if has_floats else [columns[0]._replace(spans=spans)]:
        values, positions = column.distinct()
        codes.append(positions + len(names))
        is_whole = all(map(_is_whole_float, values))
        names += [value and str(int(float(value))) for value in values] if is_whole else values
    labels, numbers = in_node_order(names, absent)
    return labels, numbers[np.concatenate(codes)].reshape(len(columns), -1)


def in_node_order(names: list[str], absent: Collection[str] = ()) -> tuple[np.ndarray, np.ndarray]:
    """The labels that some names stand for, and each name's node number; −1 if it is absent."""
    if not "".join(names).isascii():
        names = [unicodedata.normalize("NFC", name) for name in names]
    kept = [place for place, name in enumerate(names) if name not in absent]
    kept.sort(key=names.__getitem__)
    if are_integers := all(INTEGER.fullmatch(names[place]) for place in kept):
        kept.sort(key=lambda place: int(names[place]))
    order = np.array(kept, np.int32)
    texts = np.array(names, object)[order]
    is_new = np.append(True, texts[1:] != texts[:-1])[: len(texts)]
    numbers = np.full(len(names), -1, np.int32)
    numbers[order] = is_new.cumsum() - 1
    # They become integers if that loses nothing, as it would of 007.
    is_plain = are_integers and all(str(int(t)) == t and abs(int(t)) < 2**63 for t in texts)
    return texts[is_new].astype(np.int64 if is_plain else object), numbers


def _is_whole_float(cell: str) -> bool:
    """As pandas, numpy.savetxt and spreadsheets write an integer that they held as a float."""
    form = r"-?[0-9]{1,15}\.0|-?[0-9](\.[0-9]+)?[eE]\+(0[0-9]|1[0-4])|"
    return bool(re.fullmatch(form, cell)) and float(cell or 0) % 1 == 0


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
def _joined(text: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """With a zero byte after each cell."""
    joined, size = np.zeros(int((spans[:, 1] - spans[:, 0]).sum()) + len(spans), np.uint8), 0
    for row in range(len(spans)):
        for at in range(spans[row, 0], spans[row, 1]):
            joined[size], size = text[at], size + 1
        size += 1
    return joined


@kernel
def _number_by_hash(text: np.ndarray, spans: np.ndarray, seed: int, codes: np.ndarray) -> Any:
    """Numbers hashes as they appear, in a third of pandas' time. Returns a cell's span for each."""
    hashes, bits = np.full(len(spans), seed), int(np.log2(len(spans) + 1)) + 1
    for row in range(len(spans)):
        for at in range(spans[row, 0], spans[row, 1]):
            mixed = (hashes[row] + np.int64(text[at])) * 0x2545F4914F6CDD1D
            hashes[row] = mixed ^ (mixed >> 32 & 0xFFFF_FFFF)
    # A slot holds a hash's lower half above a code, so that a look-up misses the cache only once.
    slots, firsts, found = np.full(1 << bits, -1), np.empty_like(spans), 0
    for row, value in enumerate(hashes):
        slot, mark = value >> (64 - bits) & len(slots) - 1, value & 0x7FFF_FFFF
        while slots[slot] >= 0 and slots[slot] >> 32 != mark:
            slot = slot + 1 & len(slots) - 1
        if slots[slot] < 0:
            slots[slot], firsts[found], found = mark << 32 | found, spans[row], found + 1
        codes[row] = slots[slot] & 0xFFFF_FFFF
    return firsts[:found]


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
