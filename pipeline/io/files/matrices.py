"""Adjacency and two-mode matrices that are written as tables."""

import re
from itertools import dropwhile

import numpy as np

from spreadlab.io.files.delimited import Delimited, Row
from spreadlab.io.files.link_header import PAIRS, named_pairs
from spreadlab.io.files.numerals import FLAGS, BadCell, is_missing, is_number, parse_numbers
from spreadlab.io.files.reading import Doubt, Reading, two_sided
from spreadlab.io.files.stored import check_size
from spreadlab.tasks.errors import InputError, listed
from spreadlab.tasks.graph.network import Arcs

_AS_MATRIX = {"format": "matrix"}


def read_matrix(file: Delimited, *, certain: bool) -> Reading | None:
    """None if the table is no matrix, unless the user says that it is."""
    if not (certain or _could_be_matrix(file)):
        return None
    down, across, rows = _labelled(_trimmed(file))
    try:
        matrix = np.array([_numbers(row, file.delimiter) for row in rows])
    except InputError:
        if certain or (len(down) > 2 and down is not across and set(down) == set(across)):
            raise
        return None
    if not certain and {"total", "sum"} & {name.lower() for name in down[-1:] + across[-1:]}:
        raise InputError("its last row or column holds totals. Remove it")
    is_sparse = len(matrix.T) > 2 + (not across) and np.mean(matrix == 0) >= 0.3
    matrix = np.nan_to_num(matrix, posinf=0)
    is_square, is_binary = len(matrix) == len(matrix.T), bool(np.isin(matrix, (0, 1)).all())
    lines = np.array([row.line for row in rows])
    if is_square and _are_respelt(down, across):
        across = down
    if is_square and set(down) == set(across):
        column = {name: position for position, name in enumerate(across)}
        matrix = matrix[:, [column[name] for name in down]] if down else matrix
        is_symmetric = np.array_equal(matrix, matrix.T)
        # Three or four links with as many columns are square, too.
        is_plain = certain or (down and not is_number(down[0]))
        if not (is_plain or is_symmetric or is_binary or len(rows) > 4 or not matrix.trace()):
            return None
        if not (certain or down) and len(rows) > 2 and np.all(matrix + np.eye(len(rows))):
            message = "it is a square table in which every pair has a value, or a list of links"
            raise Doubt(message, _AS_MATRIX, *[{"columns": "1,2"}] * (not is_symmetric))
        arcs = _arcs(np.triu(matrix) if is_symmetric else matrix)._replace(
            directed=not is_symmetric
        )
        description = "adjacency matrix" + ", with nodes counted from 0" * (not down)
        names = down or list(map(str, range(len(rows))))
        return Reading.of_named(names, arcs, description, lines[arcs.tails])

    arcs, shared = _arcs(matrix), set(down) & set(across)
    is_named = bool(across) and not (shared and all(map(is_number, shared)))
    has_blank_corner = is_named and not is_number(down[0]) and not file.head[0].cells[0]
    if is_named and (shared or (is_square and not certain and np.array_equal(matrix, matrix.T))):
        odd = f"it has {listed(sorted(set(down) ^ set(across)))} along one edge only"
        if is_square:
            raise InputError(f"{odd}. A matrix must have the same labels on both edges")
        if not certain:
            raise Doubt(odd, _AS_MATRIX)
    elif not (certain or (is_named and (is_binary or has_blank_corner))):
        if is_binary or is_sparse:
            raise Doubt("it looks like a matrix, but is not square", _AS_MATRIX)
        return None
    if not is_named:
        sides = [range(1, count + 1) for count in matrix.shape]
        return two_sided(down or sides[0], across or sides[1], arcs, "two-mode matrix")
    arcs = arcs._replace(heads=arcs.heads + len(down), directed=bool(shared))
    description = "adjacency matrix" if shared else "two-mode matrix"
    return Reading.of_named(down + across, arcs, description, lines[arcs.tails])


def _could_be_matrix(file: Delimited) -> bool:
    """By its first rows, so that a long list of links is not read the slow way."""
    first, last = file.head[0].cells, file.head[-1].cells
    if len(last) < 3 + (first[-1] == "") or named_pairs(first, PAIRS):
        return False
    if file.text.count(b"\n", 0, 2**10 * len(last) ** 2) <= 2 * len(last) + 100:
        return True
    later = file.head[len(file.head) // 2 :]
    cells = [cell.lower() for row in later for cell in row.cells[1:]]
    empty = sum(is_missing(cell) or FLAGS.get(cell) == 0 for cell in cells)
    return _are_distinct([row.cells[0] for row in later]) and empty >= 0.3 * len(cells)


def _trimmed(file: Delimited) -> list[Row]:
    """Without a title above, or a column at either side that is empty in every row."""
    width = len(file.head[-1].cells)

    def is_title(row: Row) -> bool:
        short = len(row.filled) == 1 or len(row.cells) < width - 1
        return short and not _is_entry(row.filled[0])

    rows = list(dropwhile(is_title, file.rows())) or file.head
    check_size(len(rows) * max(len(row.cells) for row in rows), len(file.text))
    is_bare_square = len(rows) == width and all(map(_is_entry, rows[0].cells))
    for side, rest in (-1, slice(-1)), (0, slice(1, None)):
        if all(row.cells[side] == "" for row in rows) and not is_bare_square:
            rows = [Row(line, cells[rest]) for line, cells in rows]
    return rows


def _labelled(rows: list[Row]) -> tuple[list[str], list[str], list[Row]]:
    """The labels down the side and across the top, where there are any, and the rows within."""
    first, width = rows[0].cells, max(len(row.cells) for row in rows)
    side = [row.cells[0] for row in rows]
    inner = [Row(line, cells[1:] + [""] * (width - len(cells))) for line, cells in rows]
    across = first[1 - width :]
    is_header = len(rows) > 1 and _are_distinct(across) and not {*across} <= {*FLAGS}
    whole = [Row(line, cells + [""] * (width - len(cells))) for line, cells in rows]
    is_square_below = is_header and len(rows) - 1 == width == len(first) and all(first)
    is_side_data = side[1:2] in ([""], ["0"], ["0.0"]) or not _are_distinct(side[1:])
    if is_square_below and is_side_data and all(map(_is_entry, side[1:])):
        return first, first, whole[1:]
    has_corner = len(first) == width and not is_number(first[0])
    if is_header and _are_distinct(side[1:]) and (has_corner or len(first) == width - 1):
        return side[1:], across, inner[1:]
    if _are_distinct(side) and (len(rows) == width - 1 > 3 or not any(map(_is_entry, side))):
        return side, side if len(rows) == width - 1 else [], inner
    return [], [], whole


def _are_distinct(names: list[str]) -> bool:
    return all(names) and len(set(names)) == len(names)


def _is_entry(cell: str) -> bool:
    return is_missing(cell) or is_number(cell) or cell.lower() in FLAGS


def _are_respelt(down: list[str], across: list[str]) -> bool:
    """R calls the columns V1, V2 and so on, or makes their names fit for variables."""
    counted = [re.sub(r"^[VX]", "", name) for name in across]
    if set(down) != set(across) and counted == [str(n + 1) for n in range(len(down))]:
        return True
    plain = [
        [re.sub(r"^X(?=\d)|\W", "", name).lower() for name in names] for names in (down, across)
    ]
    return plain[0] == plain[1] and all(map(re.compile(r"[\w.]+").fullmatch, across))


def _numbers(row: Row, delimiter: str) -> np.ndarray:
    """A cross marks a link."""
    try:
        numbers = parse_numbers(row.cells, delimiter)
    except BadCell:
        plain = [str(FLAGS.get(c.lower(), 1 if c in ("x", "X") else c)) for c in row.cells]
        try:
            numbers = parse_numbers(plain, delimiter)
        except BadCell as error:
            raise InputError(f"line {row.line}: {error}") from None
    return numbers


def _arcs(matrix: np.ndarray) -> Arcs:
    tails, heads = np.nonzero(matrix)
    weights = matrix[tails, heads]
    return Arcs(tails, heads, None if (weights == 1).all() else weights)
