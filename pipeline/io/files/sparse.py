"""Matrices that scipy reads: its own .npz and MATLAB's .mat. Neither is ever unpickled."""

import io
from typing import Any

import numpy as np

from spreadlab.io.files.reading import Reading, two_sided
from spreadlab.io.files.stored import check_node_count, check_size, chosen_sheet, parsing
from spreadlab.tasks.errors import InputError
from spreadlab.tasks.graph.convert import matrix_arcs
from spreadlab.tasks.graph.network import Arcs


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
