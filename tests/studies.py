"""Small studies, and ways to run and compare them."""

import errno
import shutil
import subprocess
import sys
from contextlib import suppress
from itertools import count
from pathlib import Path

import spreadlab as sl
from spreadlab.storage.files import FolderFiles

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
    files = [path for path in Path(store).rglob("*") if path.is_file() and ".lock" not in path.name]
    return {str(path.relative_to(store)): path.read_bytes() for path in files}


def stopped_at_writes(folder, monkeypatch, run, every=6):
    """Copies of the store `folder/start`, on which `run` was stopped at one write after another.

    Each is then run again, and must end as one that was never stopped.
    """
    write = FolderFiles.write
    run(shutil.copytree(folder / "start", folder / "whole"))
    for allowed in count(0, every):
        store, writes = shutil.copytree(folder / "start", folder / str(allowed)), count()

        def write_or_stop(files, key, content, allowed=allowed, writes=writes):
            if next(writes) >= allowed:
                raise OSError(errno.ENOSPC, "No space left on device")
            write(files, key, content)

        with monkeypatch.context() as patched, suppress(OSError):
            patched.setattr(FolderFiles, "write", write_or_stop)
            run(store)
            assert allowed > 3 * every
            return
        yield store
        run(store)
        assert contents(store) == contents(folder / "whole")
