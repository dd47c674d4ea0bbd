"""Matrices that scipy reads: Matrix Market, .npz and MATLAB's .mat. None is ever unpickled."""

import io
import re
from typing import Any

import numpy as np

from spreadlab.io.files.delimited import Delimited
from spreadlab.io.files.reading import Reading, line_of_match, two_sided, weight_fault
from spreadlab.io.files.stored import Stored, check_node_count, check_size, parsing
from spreadlab.tasks.errors import InputError, option
from spreadlab.tasks.graph.convert import matrix_arcs
from spreadlab.tasks.graph.network import Arcs


def read_matrix_market(stored: Stored) -> Reading:
    """Nodes keep the file's numbers. Banners are often faulty, so scipy is given a sound one."""
    from scipy.io import mmread

    banner = (text := stored.text())[:200].lstrip().partition(b"\n")[0].lower()
    is_symmetric, is_dense = b"symmetric" in banner or b"hermitian" in banner, b" array" in banner
    body = re.sub(rb"\n[ \t]*+[%#].*", b"\n", b"\n" + text)[1:].replace(b",", b" ") + b"\n"
    if body.translate(None, b"0123456789.eE+- \t\n"):  # scipy would take 3x for 3.
        body = re.sub(rb"(?<!\S)[0-9.eE+-]*+[^\s]+", b"nan", body)
    sizes = (start := body.lstrip()[:2000]).partition(b"\n")[0][:200].split()
    if len(sizes) != 3 - is_dense or not all(map(bytes.isdigit, sizes)):
        need = "Matrix Market needs a line `ROWS COLUMNS ENTRIES` above the links"
        raise InputError(f"{need}. If it has only links, give {option('format', 'edgelist')}")
    rows, columns = int(sizes[0]), int(sizes[1])
    check_node_count(rows if rows == columns else rows + columns)
    if (count := rows * columns if is_dense else int(sizes[2])) > len(body):
        raise InputError(f"its size line promises {count:,} entries, and far fewer follow")
    has_values = is_dense or any(len(row.split()) > 2 for row in start.split(b"\n")[1:])
    field = "complex" if b"complex" in banner else "real" if has_values else "pattern"
    symmetry = "symmetric" if is_dense and is_symmetric else "general"
    sound = f"%%MatrixMarket matrix {'array' if is_dense else 'coordinate'} {field} {symmetry}\n"
    with parsing("it is not valid Matrix Market"):
        matrix = mmread(io.BytesIO(sound.encode() + body.removeprefix(b"\n")))
    if is_dense:
        # Entries run down each column; if they are symmetric, from the diagonal.
        entries = matrix.T[np.triu_indices(rows)] if is_symmetric else matrix.T.ravel()
        arcs = matrix_arcs(matrix.real)
    else:
        entries = abs(matrix.data) if field == "complex" else matrix.data
        arcs = Arcs(matrix.row, matrix.col, entries if has_values else None, not is_symmetric)
    fault = weight_fault(entries.real, lambda link: line_of_match(rb"\S.*", body, link + 1))
    return _from_matrix(matrix, 1, "Matrix Market", arcs._replace(fault=fault))


def starts_with_size_line(file: Delimited) -> bool:
    """Matrix Market without its banner: the first row counts the nodes twice, then the others."""
    sizes, *links = (row.cells for row in file.head[:2])
    is_three = len(sizes) == 3 and "".join(sizes).isdecimal()
    if not (is_three and links) or (sizes[0] != sizes[1] and len(links[0]) == 3):
        return False
    return sizes[2] == str(len(re.findall(rb"\n[ \t]*[0-9]", b"\n" + file.text)) - 1)


def read_npz(stored: Stored) -> Reading:
    from scipy.sparse import load_npz

    with parsing("it is not a sparse matrix from scipy's save_npz"):
        return _from_matrix(load_npz(io.BytesIO(stored.content)), 0, "scipy's .npz")


def read_mat(stored: Stored) -> Reading:
    """Its square matrix, which may be a field, as SuiteSparse's `Problem.A` is."""
    from scipy.io import loadmat, whosmat

    with parsing("it is not a .mat file up to version 7. In MATLAB, save it with -v7"):
        for _, shape, kind in whosmat(io.BytesIO(stored.content)):
            check_size(int(np.prod(shape, dtype=float)) * (kind not in ("sparse", "logical")))
        held = loadmat(io.BytesIO(stored.content), simplify_cells=True)
    for name, value in list(held.items()):
        held |= {f"{name}.{key}": value[key] for key in value} if isinstance(value, dict) else {}
    matrices = {name: value for name, value in held.items() if getattr(value, "ndim", 0) == 2}
    names = [n for n, m in matrices.items() if len(set(m.shape)) == 1 and m.dtype.kind in "biuf"]
    if not names:
        raise InputError("it holds no square matrix of numbers")
    name = stored.chosen({name: name for name in names})
    with parsing(f"its matrix {name} is damaged"):
        return _from_matrix(matrices[name], 1, f"MATLAB's matrix {name}")


def _from_matrix(matrix: Any, first: int, description: str, arcs: Arcs | None = None) -> Reading:
    check_node_count(max(matrix.shape))
    if hasattr(matrix, "check_format"):
        matrix.check_format()  # scipy's loops believe the indices.
    arcs, (rows, columns) = arcs or matrix_arcs(matrix), matrix.shape
    if rows == columns:
        return Reading.of(np.arange(rows) + first, arcs, description)
    return two_sided(range(1, rows + 1), range(1, columns + 1), arcs, description)
