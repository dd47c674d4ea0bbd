"""Matrix Market files."""

import io
import re

import numpy as np

from spreadlab.io.files.delimited import Delimited
from spreadlab.io.files.reading import Reading, two_sided
from spreadlab.io.files.stored import check_node_count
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
        return two_sided(range(1, rows + 1), range(1, columns + 1), arcs, "Matrix Market")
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


def starts_with_size_line(file: Delimited) -> bool:
    """Matrix Market without its banner: the first row counts the nodes twice, then the others."""
    cells = file.head[0].cells
    if len(cells) != 3 or not all(map(str.isdecimal, cells)) or len(file.head) < 2:
        return False
    if cells[0] != cells[1] and len(file.head[1].cells) == 3:
        return False
    return cells[2] == str(len(re.findall(rb"\n[ \t]*[0-9]", b"\n" + file.text)) - 1)
