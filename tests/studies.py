"""Small studies, and ways to run and compare them."""

import subprocess
import sys
from pathlib import Path

import spreadlab as sl

SMALL = {"name": "er", "N": 60, "label": "small"}
GRID = {
    "networks": [SMALL, {"name": "ba", "N": 50}],
    "beta": [0.5, 1],
    "r": [0.2, 0.5],
    "modification": ["add", "hide", "fluctuate"],
    "d_J": [0, 0.4],
    "seeds": 4,
}
CONTEST = {
    "networks": [{"name": "sf", "N": 120}],
    "rankings": ["degree", "betweenness", "k_shell"],
    "repeats": 3,
    "sir_runs": 2,
    "sweeps": 80,
}
QUIETLY = {"client": "serial", "progress": False}


def sweep(**changes):
    return sl.sweep(**{**GRID, **QUIETLY, **changes})


def compete(**changes):
    return sl.compete(**{**CONTEST, **QUIETLY, **changes})


def command_line(*arguments):
    return [sys.executable, "-m", "spreadlab", *map(str, arguments)]


def spreadlab(*arguments, **options):
    return subprocess.run(command_line(*arguments), capture_output=True, text=True, **options)


def contents(store):
    """Every file of a store, for comparing two byte for byte."""
    files = [path for path in Path(store).rglob("*") if path.is_file() and path.name != ".lock"]
    return {str(path.relative_to(store)): path.read_bytes() for path in files}
