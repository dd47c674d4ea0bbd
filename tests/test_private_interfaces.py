"""What a library may change without notice is used in one module, and is still there."""

import ast
from pathlib import Path

import pytest

from spreadlab.cluster import dask_internals

ROOT = Path(__file__).parents[1]
SOURCES = [path for top in ("cluster", "pipeline", "tasks") for path in (ROOT / top).rglob("*.py")]


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module


@pytest.mark.parametrize(
    ("library", "public", "homes"),
    [
        ("numba", {"numba", "numba.extending"}, {"numba_internals.py"}),
        ("distributed", {"distributed", "distributed.comm"}, {"dask_internals.py"}),
        ("dask_jobqueue", set(), {"jobqueue.py"}),
        ("xarray", {"xarray", "xarray.backends"}, {"xarray_internals.py"}),
        ("pandas", {"pandas"}, set()),
        ("zarr", {"zarr", "zarr.codecs"}, set()),
        ("unittest", set(), set()),
    ],
)
def test_private_modules_are_imported_in_one_place(library, public, homes):
    assert homes == {
        path.name
        for path in SOURCES
        for module in imported_modules(path)
        if module.partition(".")[0] == library and module not in public
    }


@pytest.mark.parametrize("name", ["PrivateScheduler", "PrivateWorker", "JobWorker"])
def test_the_methods_that_we_override_are_still_dasks(name):
    ours = getattr(dask_internals, name)
    methods = {key for key, value in vars(ours).items() if callable(value) and key[0] != "_"}
    assert methods
    assert methods <= set(dir(ours.__base__))
