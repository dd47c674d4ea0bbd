"""Tables with a row for each node and its links: matrices, adjacency lists and SIF."""

import re
from itertools import dropwhile

import numpy as np

from spreadlab.io.files.delimited import Delimited
from spreadlab.io.files.headers import ENDS, named_pairs
from spreadlab.io.files.numerals import FLAGS, BadCell, is_missing, is_number, parse_numbers
from spreadlab.io.files.reading import Doubt, Reading, two_sided
from spreadlab.io.files.stored import Stored, check_size
from spreadlab.tasks.errors import InputError, listed
from spreadlab.tasks.graph.network import Arcs

_AS_MATRIX = ("format", "matrix")
_MARKS = FLAGS | {"x": 1}


def read_adjacency_list(file: Delimited) -> Reading:
    """The node may have a colon after it. Below a header, NA is a place left empty."""
    first, *rest = rows = [row.filled for row in file.rows()]
    below = {cell for row in rest for cell in row if not is_missing(cell)}
    is_series = named_pairs(first, [("1", "2")]) and not re.search(r"\d", first[0])
    is_named = file.has_header or is_series or re.search(r"(?i)neighbou?r", first[-1])
    is_apart = below and below.isdisjoint(first) and not any(map(is_number, first))
    if is_apart and (is_named or (len(first) > 1 and all(map(is_number, below)))):
        rows = [[node, *(c for c in cells if not is_missing(c))] for node, *cells in rest]
    rows = [[*filter(None, re.split(r":(?:\s+|$)", node, maxsplit=1)), *cs] for node, *cs in rows]
    return _from_neighbors(rows, "adjacency list")


def read_sif(stored: Stored) -> Reading:
    """The kind of interaction follows the node. With tabs in the file, labels may hold spaces."""
    rows = Delimited.of(stored.text(), "\t" if b"\t" in stored.content else " ").rows()
    for row in (row for row in rows if len(row.filled) == 2):
        raise InputError(f"line {row.line} lacks a node, or the kind of its interaction")
    return _from_neighbors([row.filled[:1] + row.filled[2:] for row in rows], "SIF")


def _from_neighbors(rows: list[list[str]], description: str) -> Reading:
    position = {name: place for place, name in enumerate({name for row in rows for name in row})}
    ends = [(position[row[0]], position[head]) for row in rows for head in row[1:]]
    arcs = Arcs(*np.array(ends, np.int32).reshape(-1, 2).T)
    return Reading.of(list(position), arcs, description)


def read_matrix(file: Delimited, *, certain: bool) -> Reading | None:
    """None if the table is rather a list of links, unless the user says that it is a matrix."""
    if not (certain or _could_be_matrix(file)):
        return None
    grid, lines = _grid(file)
    down, across, cells = _labelled(grid)
    lines, shared = lines[-len(cells) :], set(down) & set(across)
    is_adjacency = len(cells) == len(cells.T) and set(down) == set(across)
    position = {cell: place for place, cell in enumerate(dict.fromkeys(cells.flat))}
    codes = np.fromiter(map(position.get, cells.flat), np.int32).reshape(cells.shape)
    try:
        values = parse_numbers([str(_MARKS.get(c.lower(), c)) for c in position], file.delimiter)
    except BadCell as error:
        if certain or (is_adjacency and len(down) > 2 and down is not across):
            line = lines[np.argwhere(codes == error.row)[0, 0]]
            raise InputError(f"line {line}: {error}") from None
        return None
    matrix = np.nan_to_num(values, posinf=0)[codes]
    if is_adjacency and down:
        matrix = matrix[:, np.argsort(across)[np.argsort(np.argsort(down))]]
    if not (certain or _is_no_list(matrix, down, across, has_corner=bool(grid[0, 0]))):
        return None

    is_symmetric = is_adjacency and np.array_equal(matrix, matrix.T)
    tails, heads = np.nonzero(np.triu(matrix) if is_symmetric else matrix)
    weights, lines = matrix[tails, heads], lines[tails]
    arcs = Arcs(tails, heads, None if (weights == 1).all() else weights, not is_symmetric)
    if is_adjacency:
        description = "adjacency matrix" + ", with nodes counted from 0" * (not down)
        return Reading.of(down or np.arange(len(matrix)), arcs, description, lines)
    if not across or (shared and all(map(is_number, shared))):
        left, right = (range(1, count + 1) for count in matrix.shape)
        return two_sided(down or left, across or right, arcs, "two-mode matrix", lines)
    arcs = arcs._replace(heads=heads + len(down), directed=bool(shared))
    description = "adjacency matrix" if shared else "two-mode matrix"
    return Reading.of(down + across, arcs, description, lines)


def _is_no_list(matrix: np.ndarray, down: list[str], across: list[str], has_corner: bool) -> bool:
    """Whether a matrix is the one sensible reading. Asks if it is one of two, or is faulty."""
    count, is_binary = len(matrix), bool(np.isin(matrix, (0, 1)).all())
    is_square, is_symmetric = count == len(matrix.T), np.array_equal(matrix, matrix.T)
    shared, odd = set(down) & set(across), sorted(set(down) ^ set(across))
    if {"total", "sum"} & {name.lower() for name in down[-1:] + across[-1:]}:
        raise InputError("its last row or column holds totals. Remove it")
    if is_square and not odd:
        # Three or four links with as many columns are square, too.
        is_small = count <= 4 and matrix.trace() and not (is_symmetric or is_binary)
        if not (down or is_small) and count > 2 and np.all(matrix + np.eye(count)):
            message = "it is a square table in which every pair has a value, or a list of links"
            raise Doubt(message, _AS_MATRIX, *[("columns", "1,2")] * (not is_symmetric))
        return not is_small or (down is not across and bool(down) and not is_number(down[0]))
    if is_symmetric or not all(map(is_number, shared)):
        raise Doubt(f"it has {listed(odd)} along one edge only", *[_AS_MATRIX] * (not is_square))
    if across and not shared and (is_binary or not (has_corner or is_number(down[0]))):
        return True
    if is_binary or (len(matrix.T) > 2 + (not across) and np.mean(matrix == 0) >= 0.3):
        raise Doubt("it looks like a matrix, but is not square", _AS_MATRIX)
    return False


def _could_be_matrix(file: Delimited) -> bool:
    """By its first rows, so that a long list of links is not read the slow way."""
    first, last, later = file.head[0].cells, file.head[-1].cells, file.head[len(file.head) // 2 :]
    if len(last) < 3 + (first[-1] == "") or named_pairs(first, ENDS):
        return False
    empty = [is_missing(c) or FLAGS.get(c.lower()) == 0 for row in later for c in row.cells[1:]]
    is_sparse = _are_distinct([row.cells[0] for row in later]) and sum(empty) >= 0.3 * len(empty)
    return is_sparse or file.text.count(b"\n", 0, 2**10 * len(last) ** 2) <= 2 * len(last) + 100


def _grid(file: Delimited) -> tuple[np.ndarray, np.ndarray]:
    """The cells and their lines, without titles and empty columns. R leaves out the corner."""
    rows, least = file.rows(), max(2, len(file.head[-1].cells) // 2)
    rows = [*dropwhile(lambda r: len(r.filled) < least and not _is_entry(r.filled[0]), rows)]
    rows = [row for row in rows if row.cells[0] or {*row.filled} != {"-"}] or file.head
    width = max(len(row.cells) for row in rows)
    check_size(len(rows) * width, len(file.text))
    padded = ([*row.cells, *[""] * width][:width] for row in rows[1:])
    grid = np.array([[*[""] * width, *rows[0].cells][-width:], *padded], object)
    kept = (grid != "").any(axis=0) | (len(grid) == width and all(map(_is_entry, grid[0])))
    return grid[:, kept], np.array([row.line for row in rows])


def _labelled(grid: np.ndarray) -> tuple[list[str], list[str], np.ndarray]:
    """The labels down the side and across the top, where there are any, and the cells within."""
    top, side = grid[0].tolist(), grid[:, 0].tolist()
    has_top = len(side) > 1 and _are_distinct(top[1:]) and not {*top[1:]} <= {*FLAGS}
    has_side = _are_distinct(side[1:])
    is_side_data = all(map(_is_entry, side[1:])) and (not has_side or side[1:2] in (["0"], ["0.0"]))
    if has_top and top[0] and is_side_data and len(side) - 1 == len(top):
        return top, top, grid[1:]
    if has_top and has_side and not is_number(top[0]):
        return side[1:], side[1:] if _are_respelt(side[1:], top[1:]) else top[1:], grid[1:, 1:]
    if _are_distinct(side) and (len(side) == len(top) - 1 > 3 or not any(map(_is_entry, side))):
        return side, side if len(side) == len(top) - 1 else [], grid[:, 1:]
    return [], [], grid


def _are_distinct(names: list[str]) -> bool:
    return all(names) and len(set(names)) == len(names)


def _is_entry(cell: str) -> bool:
    return is_missing(cell) or is_number(cell) or cell.lower() in FLAGS


def _are_respelt(down: list[str], across: list[str]) -> bool:
    """R calls the columns V1, V2 and so on, or makes their names fit for variables."""
    plain = [[re.sub(r"^[VX](?=\d)|\W", "", n).lower() for n in edge] for edge in (down, across)]
    is_counted = plain[1] == [str(n + 1) for n in range(len(down))] and set(down) != set(across)
    return is_counted or plain[0] == plain[1]
