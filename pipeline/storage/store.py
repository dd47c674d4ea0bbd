"""Opening, locking and changing the layout of a store.

One file holds every group's manifest, and is replaced in one rename. Readers and later runs go by
it alone, so a kill at any moment leaves the layout before a change or the one after it.
"""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from spreadlab.storage import format_1
from spreadlab.storage.files import HALF_WRITTEN, Files, FolderFiles, MemoryFiles
from spreadlab.storage.group import Group
from spreadlab.storage.lock import locked
from spreadlab.storage.manifest import Manifest
from spreadlab.storage.metadata import ROOT, fits, listed_in, metadata_files, nodes_of
from spreadlab.storage.schema import FORMAT_VERSION
from spreadlab.tasks.errors import InputError

Location = str | os.PathLike[str]

# A zarr group of its own, since xarray replaces the attributes of any group that it saves to.
_HOME = "_manifests"
_MANIFESTS = f"{_HOME}/zarr.json"


class Store:
    """`manifests` describe the groups; a change to them takes effect at `commit`."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.files: Files = MemoryFiles() if path is None else FolderFiles(path)
        self.manifests = {} if path is None else _manifests_at(path) or {}
        self._ours = nodes_of(self.manifests)
        # Raises if a run that was suspended has lost the store to another.
        self.check_lock: Callable[[], None] = lambda: None

    def __str__(self) -> str:
        return str(self.path or "the store")

    @classmethod
    def to_read(cls, location: Location) -> Self:
        path = _absolute(location)
        if not path.is_dir() and (beside := path.with_suffix(".zarr")).is_dir():
            raise InputError(f"{path} is no results store; did you mean {beside}?")
        store = cls(path)
        if not store.manifests and _manifests_at(path) is None:
            raise InputError(f"there is no results store at {path}")
        return store

    @classmethod
    @contextmanager
    def to_write(cls, location: Location | None) -> Iterator[Self]:
        """Hold the store against other runs. None gives one in memory."""
        if location is None:
            yield cls(None)
            return
        path = _absolute(location)
        _manifests_at(path)
        with locked(path) as check_lock:
            store = cls(path)
            store.check_lock = check_lock
            store._tidy(path)
            if not store.manifests:
                # So that a half-made store is still known as one.
                store.save_manifests()
            yield store

    def group(self, name: str) -> Group:
        return Group(name, self.manifests[name], self.files, str(self))

    def save_manifests(self) -> None:
        """Enough for a change that zarr's metadata does not show."""
        self.check_lock()
        groups = [[name, manifest.to_json()] for name, manifest in self.manifests.items()]
        attributes = {"spreadlab_format": FORMAT_VERSION, "groups": groups}
        node = {"zarr_format": 3, "node_type": "group", "attributes": attributes}
        self._update(_MANIFESTS, json.dumps(node, sort_keys=True).encode())

    def commit(self) -> None:
        """Save the manifests, and then bring zarr's metadata into line with them."""
        if self.path is None:
            return
        root = self._root()
        theirs = format_1.without_old_axis(listed_in(root), set(listed_in(root)) - self._ours)
        ours = nodes_of(self.manifests)
        for node in sorted(ours & theirs):
            raise InputError(
                f"{self} holds a {node!r} of your own, and this study needs that name. "
                "Remove it, or use another store"
            )
        self.save_manifests()
        self._ours = ours
        theirs = {node for node in theirs if fits(self.path, node, listed_in(root), self.manifests)}
        for key, content in metadata_files(self.manifests, root, theirs).items():
            self._update(key, content)
        self._tidy(self.path)

    def _update(self, key: str, content: bytes) -> None:
        if self.files.read(key) != content:
            self.files.write(key, content)

    def _root(self) -> dict[str, Any]:
        """As it is now, with whatever the user has saved. A damaged one is made afresh."""
        with suppress(ValueError):
            return json.loads(self.files.read(ROOT) or b"{}")
        return {}

    def _tidy(self, path: Path) -> None:
        """Remove what a kill or a change of layout has left behind."""
        for node in ("", _HOME, *self._ours):
            for leftover in (path / node).glob(f"*{HALF_WRITTEN}"):
                leftover.unlink()
        if "localization" in self.manifests:
            format_1.remove_old_axis(path, listed_in(self._root()))
        for name in self.manifests:
            self.group(name).drop_other_layouts()


def _absolute(location: Location) -> Path:
    """A notebook may change its working folder during a run."""
    return Path(location).expanduser().absolute()


def _manifests_at(path: Path) -> dict[str, Manifest] | None:
    """None where a store can be made, and an error where there is something else."""
    foreign = InputError(f"{path} holds something other than a spreadlab store: use another path")
    file = next((path / key for key in (_MANIFESTS, ROOT) if (path / key).is_file()), None)
    if file is None:
        if path.exists() and not (path.is_dir() and all(map(_is_scaffolding, path.iterdir()))):
            raise foreign
        return None
    try:
        attributes = json.loads(file.read_bytes()).get("attributes", {})
    except (ValueError, AttributeError, OSError) as error:
        raise InputError(f"cannot read {file}: {error}") from error
    version = attributes.get("spreadlab_format")
    if version is None:
        raise foreign
    if version == 1:
        return format_1.manifests_of(path)
    if version != FORMAT_VERSION:
        raise InputError(
            f"{path} is in format {version}, and this spreadlab reads up to format "
            f"{FORMAT_VERSION}: upgrade spreadlab"
        )
    if "groups" not in attributes:
        raise InputError(f"{path} has lost its {_MANIFESTS}: restore that file from a copy")
    return {name: Manifest.from_json(fields) for name, fields in attributes["groups"]}


def _is_scaffolding(entry: Path) -> bool:
    return entry.name.startswith(".lock") or entry.name == _HOME or entry.suffix == HALF_WRITTEN
