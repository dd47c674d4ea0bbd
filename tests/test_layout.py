import ast
import subprocess
import sys
from itertools import islice
from pathlib import Path

import networkx as nx
import pytest

import spreadlab as sl

ROOT = Path(__file__).parents[1]


def imported_by(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(
    ("folder", "ours", "forbidden"),
    [
        ("tasks", ("spreadlab.tasks.",), {"dask", "distributed", "xarray", "zarr"}),
        ("cluster", ("spreadlab.cluster.", "spreadlab.tasks.errors."), {"numba", "networkx"}),
    ],
)
def test_layers(folder, ours, forbidden):
    names = set(imported_by(folder))
    assert not {name.partition(".")[0] for name in names} & forbidden
    assert not {
        name for name in names if name.startswith("spreadlab") and not name.startswith(ours)
    }


def test_public_names_load_and_no_module_shadows_one():
    modules = {path.stem for path in (ROOT / "pipeline").iterdir()}
    assert modules & set(sl.__all__) == {"plot"}
    assert all(getattr(sl, name) is not None for name in sl.__all__)


def test_help_loads_nothing_heavy():
    code = (
        "import sys; from spreadlab.commands import main; main(['--help'], standalone_mode=False);"
        "sys.exit(sorted({'dask', 'numba', 'numpy', 'pandas'} & set(sys.modules)) or 0)"
    )
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (0, "")
    assert "locate" in ran.stdout


FOLDERS = {"pipeline": "spreadlab", "tasks": "spreadlab.tasks", "cluster": "spreadlab.cluster"}
MODULES = {
    ".".join([name, *path.relative_to(ROOT / folder).with_suffix("").parts]): path
    for folder, name in FOLDERS.items()
    for path in (ROOT / folder).rglob("*.py")
}


def modules_imported_by(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            for alias in node.names:
                names = (f"{node.module}.{alias.name}", node.module)
                found = (name + end for name in names for end in ("", ".__init__"))
                yield from islice((name for name in found if name in MODULES), 1)


def test_folders_import_one_way():
    """Among the folders within any one folder, counting all that lies below each."""
    imports = nx.DiGraph()
    for name, path in MODULES.items():
        for other in modules_imported_by(path):
            ours, theirs = name.split(".")[:-1], other.split(".")[:-1]
            for depth, (one, another) in enumerate(zip(ours, theirs, strict=False), 1):
                if one != another:
                    imports.add_edge(".".join(ours[:depth]), ".".join(theirs[:depth]))
                    break
    assert imports.has_edge("spreadlab.kinds", "spreadlab.engine")
    assert list(nx.simple_cycles(imports)) == []
    assert not nx.has_path(imports, "spreadlab.storage", "spreadlab.engine")


def test_only_the_adapters_ask_whether_a_function_is_built_in():
    asking = {
        path.parent.name
        for path in MODULES.values()
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Attribute) and node.attr == "builtin"
    }
    assert asking == {"inputs"}
