"""Matrices that scipy reads: Matrix Market, .npz and MATLAB's .mat. None is ever unpickled."""

import io
import re
from typing import Any

import numpy as np

from spreadlab.io.files.delimited import Delimited
from spreadlab.io.files.reading import Reading, two_sided
from spreadlab.io.files.stored import check_node_count, check_size, chosen_sheet, parsing
from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.convert import matrix_arcs
from spreadlab.tasks.graph.network import Arcs


def read_matrix_market(text: bytes) -> Reading:
    """Nodes keep the file's numbers. Banners are often faulty, so scipy is given a sound one."""
    from scipy.io import mmread

    banner = text[:200].lstrip().partition(b"\n")[0].lower()
    is_symmetric, is_dense = b"symmetric" in banner or b"hermitian" in banner, b" array" in banner
    body = re.sub(rb"\n[ \t]*+([%#].*|(?=\n))", b"", b"\n" + text)
    body = body.replace(b",", b" ").strip() + b"\n\n"
    sizes, first = (line.split() for line in body[:400].split(b"\n")[:2])
    if len(sizes) != 3 - is_dense or not all(map(bytes.isdigit, sizes)):
        raise InputError("a Matrix Market file needs a line `ROWS COLUMNS ENTRIES` above the links")
    rows, columns = int(sizes[0]), int(sizes[1])
    check_node_count(rows if rows == columns else rows + columns)
    if (count := rows * columns if is_dense else int(sizes[2])) > len(body):
        raise InputError(f"its size line promises {count:,} entries, and far fewer follow")
    field = "complex" if b"complex" in banner else "pattern" if len(first) == 2 else "real"
    layout = ("array", "symmetric" if is_symmetric else "general")
    form, symmetry = layout if is_dense else ("coordinate", "general")
    with parsing("it is not valid Matrix Market"):
        matrix = mmread(
            io.BytesIO(f"%%MatrixMarket matrix {form} {field} {symmetry}\n".encode() + body)
        )
    if is_dense:
        return _numbered(matrix.shape, matrix_arcs(matrix.real), 1, "Matrix Market")
    weights = {"real": matrix.data, "complex": abs(matrix.data)}.get(field)
    arcs = Arcs(matrix.row, matrix.col, weights, not is_symmetric)
    return _numbered(matrix.shape, arcs, 1, "Matrix Market")


def starts_with_size_line(file: Delimited) -> bool:
    """Matrix Market without its banner: the first row counts the nodes twice, then the others."""
    cells = file.head[0].cells
    if len(cells) != 3 or not all(map(str.isdecimal, cells)) or len(file.head) < 2:
        return False
    if cells[0] != cells[1] and len(file.head[1].cells) == 3:
        return False
    return cells[2] == str(len(re.findall(rb"\n[ \t]*[0-9]", b"\n" + file.text)) - 1)


def read_npz(content: bytes) -> Reading:
    from scipy.sparse import load_npz

    with parsing("it is not a sparse matrix from scipy's save_npz"):
        return _from_matrix(load_npz(io.BytesIO(content)), 0, "scipy's .npz")


def read_mat(content: bytes, sheet: str | None) -> Reading:
    """Its square matrix, which may be a field, as SuiteSparse's `Problem.A` is."""
    from scipy.io import loadmat, whosmat

    with parsing("it is not a .mat file up to version 7. In MATLAB, save it with -v7"):
        for _, shape, kind in whosmat(io.BytesIO(content)):
            check_size(int(np.prod(shape, dtype=float)) * (kind not in ("sparse", "logical")))
        held = loadmat(io.BytesIO(content), simplify_cells=True)
    for name, value in list(held.items()):
        held |= {f"{name}.{key}": value[key] for key in value} if isinstance(value, dict) else {}
    matrices = {name: value for name, value in held.items() if getattr(value, "ndim", 0) == 2}
    names = [n for n, m in matrices.items() if len(set(m.shape)) == 1 and m.dtype.kind in "biuf"]
    if not names:
        raise InputError("it holds no square matrix of numbers")
    name = chosen_sheet(names, sheet)
    with parsing(f"its matrix {name} is damaged"):
        return _from_matrix(matrices[name], 1, f"MATLAB's matrix {name}")


def _from_matrix(matrix: Any, first: int, description: str) -> Reading:
    check_node_count(max(matrix.shape))
    if hasattr(matrix, "check_format"):
        matrix.check_format()  # scipy's loops believe the indices.
    return _numbered(matrix.shape, matrix_arcs(matrix), first, description)


def _numbered(shape: tuple[int, int], arcs: Arcs, first: int, description: str) -> Reading:
    if shape[0] == shape[1]:
        return Reading.of(np.arange(shape[0]) + first, arcs, description)
    return two_sided(range(1, shape[0] + 1), range(1, shape[1] + 1), arcs, description)
