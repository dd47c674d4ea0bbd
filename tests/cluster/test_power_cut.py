"""A store after a power cut, on a model of a disk that keeps only what was synced."""

import os
import stat
import sys
from pathlib import Path

import pytest
import xarray as xr

import spreadlab as sl

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="finds open files under /proc")


class Disk:
    """At each fsync, notes what a cut just before it could leave, as {path: content}."""

    def __init__(self, root):
        self._root, self.states = root, []
        self._content, self._listings = {}, {}

    def fsync(self, descriptor):
        # New names may have reached the disk ahead of their content, or not at all.
        for state in dict(self._files(self._root, True)), dict(self._files(self._root, False)):
            if state not in self.states:
                self.states.append(state)
        opened = Path(f"/proc/self/fd/{descriptor}")
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            self._listings[opened.resolve()] = self._listing(opened.resolve())
        else:
            self._content[_identity(opened)] = opened.read_bytes()

    def _listing(self, folder):
        """Each file with its synced content, and each folder with None."""
        return {
            path: None if path.is_dir() else self._content.get(_identity(path), b"")
            for path in folder.glob("[!.]*")
        }

    def _files(self, folder, with_new_names):
        listing = self._listing(folder) if with_new_names else self._listings.get(folder, {})
        for path, content in listing.items():
            if content is None:
                yield from self._files(path, with_new_names)
            else:
                yield path.relative_to(self._root), content


def _identity(file):
    """It survives a rename, and not a rewrite."""
    status = file.stat()
    return status.st_ino, status.st_mtime_ns, status.st_size


def study(store, seeds, d_J):
    settings = {"methods": "pearson", "client": "serial", "progress": False}
    return sl.sweep({"name": "er", "N": 60}, seeds=seeds, d_J=d_J, store=store, **settings)


@pytest.mark.slow
def test_a_store_cut_off_while_it_is_made_or_extended_resumes(tmp_path, monkeypatch):
    disk = Disk(tmp_path.resolve() / "whole")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", disk.fsync)
        study(tmp_path / "whole", 2, [0.2])
        whole = study(tmp_path / "whole", 3, [0.1, 0.2]).load()
    assert len(disk.states) > 20
    for number, state in enumerate(disk.states):
        for path, content in state.items():
            (tmp_path / str(number) / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / str(number) / path).write_bytes(content)
        xr.testing.assert_equal(study(tmp_path / str(number), 3, [0.1, 0.2]), whole)
