"""Matrix Market files, adjacency matrices as tables, and adjacency lists."""

import io
import re
from itertools import dropwhile

import numpy as np

from spreadlab.io.files.numerals import BadCell, is_number, parse_numbers
from spreadlab.io.files.reading import Reading, two_sided
from spreadlab.io.files.sheet import Row, Sheet
from spreadlab.io.files.text import check_node_count
from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.network import Arcs


def read_matrix_market(text: bytes) -> Reading:
    """Nodes keep the file's numbers, from 1.

    scipy's reader refuses the banners that networkrepository writes, and believes any size line.
    """
    banner = text[:200].lstrip().partition(b"\n")[0].lower()
    directed = b"symmetric" not in banner and b"hermitian" not in banner
    size_line = re.search(rb"^[ \t]*([^%#\s].*)", text, re.MULTILINE)
    sizes = size_line[1][:200].replace(b",", b" ").split() if size_line else []
    dense = b" array" in banner
    if not size_line or len(sizes) != 3 - dense or not all(map(bytes.isdigit, sizes)):
        raise InputError("a Matrix Market file needs a line `ROWS COLUMNS ENTRIES` above the links")
    rows, columns = int(sizes[0]), int(sizes[1])
    check_node_count(rows if rows == columns else rows + columns)
    body = text[size_line.end() :].replace(b",", b" ")
    if dense:
        arcs = _array_entries(body, rows, columns, directed)
    else:
        arcs = _coordinate_entries(body, (rows, columns), int(sizes[2]), directed)
    if rows != columns:
        return two_sided(np.arange(rows) + 1, np.arange(columns) + 1, arcs, "Matrix Market")
    return Reading.of(np.arange(rows) + 1, arcs, "Matrix Market")


def numeric_rows(body: bytes, columns: int | None = None) -> np.ndarray:
    """Rows of numbers apart by white space; with `columns`, only that many of each."""
    if not re.search(rb"^[ \t]*[^%\s]", body, re.MULTILINE):
        return np.empty((0, columns or 2))
    try:
        used = range(columns) if columns else None
        return np.loadtxt(io.BytesIO(body), comments="%", usecols=used, ndmin=2, encoding="utf-8")
    except ValueError as error:
        reason = str(error).partition(";")[0].removesuffix(".")
        raise InputError(f"its links must be rows of numbers, but among them: {reason}") from None


def node_numbers(ends: np.ndarray, count: int) -> np.ndarray:
    """From numbers that count from 1."""
    outside = ~((ends >= 1) & (ends <= count) & (ends == np.floor(ends)))
    if outside.any():
        raise InputError(
            f"a link names node {ends[outside][0]:.15g}, but the file declares nodes 1 to {count:,}"
        )
    return ends.astype(np.int32) - 1


def _coordinate_entries(body: bytes, shape: tuple[int, int], count: int, directed: bool) -> Arcs:
    entries = numeric_rows(body)
    if len(entries) != count or entries.shape[1] < 2:
        raise InputError(
            f"its size line promises {count:,} entries of two or more numbers, and "
            f"{len(entries):,} rows follow. If the file is whole, correct that line"
        )
    if entries.shape[1] > 2:
        entries = entries[entries[:, 2:].any(axis=1)]
    tails, heads = (node_numbers(entries[:, axis], shape[axis]) for axis in (0, 1))
    return Arcs(tails, heads, entries[:, 2].copy() if entries.shape[1] > 2 else None, directed)


def _array_entries(body: bytes, rows: int, columns: int, directed: bool) -> Arcs:
    """Values run down the columns; of a symmetric matrix, from the diagonal on."""
    values = numeric_rows(body, 1)[:, 0]
    count = rows * columns if directed else rows * (rows + 1) // 2
    if len(values) != count:
        raise InputError(f"its size line promises {count:,} values, and {len(values):,} follow")
    kept = np.flatnonzero(values)
    if directed:
        return Arcs(kept % rows, kept // rows, values[kept])
    heads, tails = np.triu_indices(rows)
    return Arcs(tails[kept], heads[kept], values[kept], directed=False)


def starts_with_size_line(sheet: Sheet) -> bool:
    """Matrix Market without its banner: the first row counts the nodes twice, then the others."""
    cells = sheet.head[0].cells
    if len(cells) != 3 or not all(map(str.isdecimal, cells)) or len(sheet.head) < 2:
        return False
    if cells[0] != cells[1] and len(sheet.head[1].cells) == 3:
        return False
    return cells[2] == str(len(re.findall(rb"\n[ \t]*[0-9]", b"\n" + sheet.text)) - 1)


def adjacency_matrix(sheet: Sheet, *, certain: bool) -> Reading | None:
    """A square table of numbers, perhaps with labels along its edges; None if it is not that."""
    width = len(sheet.head[-1].cells)
    if not certain and (
        width < 3 + (sheet.head[0].cells[-1] == "") or sheet.text.count(b"\n") > 2 * width + 100
    ):
        return None
    names, rows = _labelled(_trimmed(list(sheet.rows()), width))
    if not rows or any(len(row.cells) != len(rows) for row in rows):
        return None
    if not (certain or names or all(is_number(cell or "0") for cell in rows[0].cells)):
        return None
    try:
        matrix = np.array([_matrix_row(row, sheet.delimiter) for row in rows])
    except InputError:
        if certain:
            raise
        return None
    symmetric = np.array_equal(matrix, matrix.T)
    binary = bool(np.isin(matrix, (0, 1)).all())
    # Three or four links with as many columns are square, too.
    if not (certain or symmetric or binary or len(rows) > 4 or not matrix.diagonal().any()):
        return None
    tails, heads = np.nonzero(np.triu(matrix) if symmetric else matrix)
    if not certain and len(rows) > 2 and len(tails) > 2 and np.all(matrix + np.eye(len(rows))):
        raise InputError(
            "it is a square table in which every pair has a value, as for distances. If each "
            "value is a link, give --network-format matrix; if each row is, give --columns"
        )
    arcs = Arcs(tails, heads, None if binary else matrix[tails, heads], not symmetric)
    if names:
        return Reading.of_named(names, arcs, "adjacency matrix")
    return Reading.of(np.arange(len(rows)), arcs, "adjacency matrix, with nodes counted from 0")


def _trimmed(rows: list[Row], width: int) -> list[Row]:
    """Without a title above, or a delimiter at the end of every row."""

    def is_title(row: Row) -> bool:
        short = len(row.filled) == 1 or len(row.cells) < width - 1
        return short and not is_number(row.filled[0])

    rows = list(dropwhile(is_title, rows))
    if all(row.cells[-1] == "" for row in rows) and len(rows) != width:
        return [Row(line, cells[:-1]) for line, cells in rows]
    return rows


def _labelled(rows: list[Row]) -> tuple[list[str], list[Row]]:
    """A matrix's labels, if it has any, and its rows without them."""
    count = len(rows) - 1
    if count < 2 or len(rows[0].cells) < count:
        return [], rows
    across, down = rows[0].cells[-count:], [row.cells[0] for row in rows[1:]]
    corner = rows[0].cells[:-count]
    if len(set(across)) < count or len(corner) > 1 or any(map(is_number, corner)):
        return [], rows
    if all(len(row.cells) == count for row in rows):
        return across, rows[1:]
    if set(across) == set(down):
        by_label = {row.cells[0]: Row(row.line, row.cells[1:]) for row in rows[1:]}
        return across, [by_label[label] for label in across]
    # R calls the columns V1, V2 or X1, X2 and so on.
    if all(re.fullmatch(r"[VX][0-9]+", name) for name in across) and len(set(down)) == count:
        return down, [Row(row.line, row.cells[1:]) for row in rows[1:]]
    return [], rows


def _matrix_row(row: Row, delimiter: str) -> np.ndarray:
    try:
        return np.nan_to_num(np.array(row.cells, float))
    except ValueError:
        try:
            return np.nan_to_num(parse_numbers(row.cells, delimiter))
        except BadCell as error:
            raise InputError(f"line {row.line}: {error}") from None


def read_adjacency_list(sheet: Sheet) -> Reading:
    """Each row is a node, perhaps with a colon after it, and then its neighbours."""
    position: dict[str, int] = {}
    tails, heads = [], []
    for row in sheet.rows():
        node, *neighbors = row.filled
        node, *first = re.split(r":(?:\s+|$)", node, maxsplit=1)
        tail = position.setdefault(node, len(position))
        for neighbor in filter(None, first + neighbors):
            tails.append(tail)
            heads.append(position.setdefault(neighbor, len(position)))
    arcs = Arcs(np.array(tails, np.int32), np.array(heads, np.int32))
    return Reading.of_named(list(position), arcs, "adjacency list")
