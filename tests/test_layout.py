import ast
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import spreadlab as sl

ROOT = Path(__file__).parents[1]
SETUPTOOLS = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]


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


def test_every_package_is_shipped():
    found = {
        ".".join([name, *path.parent.relative_to(ROOT / folder).parts])
        for name, folder in SETUPTOOLS["package-dir"].items()
        for path in (ROOT / folder).rglob("__init__.py")
    }
    assert found == set(SETUPTOOLS["packages"])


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
