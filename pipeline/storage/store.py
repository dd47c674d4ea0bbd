"""Opening, locking and growing a store.

The root's `zarr.json` holds all the metadata, and is replaced in one rename. Readers and later runs
go by it alone, so a kill at any moment leaves the layout before a change or the one after it.
"""

import json
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import zarr
from filelock import FileLock, Timeout
from zarr.core.sync import sync
from zarr.storage import LocalStore, MemoryStore

from spreadlab.storage.manifest import Manifest
from spreadlab.storage.schema import FORMAT_VERSION, SCHEMAS
from spreadlab.tasks.errors import InputError

Location = str | os.PathLike[str]

_LOCK = ".lock"
_HALF_WRITTEN = "*.partial"


class Store:
    """`manifests` describe the groups; a change to them takes effect at `commit`."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.files = MemoryStore() if path is None else LocalStore(path)
        self.manifests: dict[str, Manifest] = {}
        self.arrays: dict[str, dict[str, zarr.Array]] = {}
        self._written: dict[str, bytes] = {}
        if path is not None and _holds_store(path):
            for name, group in self._load().groups():
                self.manifests[name] = Manifest.from_attributes(group.attrs)

    def __str__(self) -> str:
        return str(self.path or "the store")

    @classmethod
    def to_read(cls, location: Location) -> Self:
        path = _absolute(location)
        if not _holds_store(path):
            raise InputError(f"there is no results store at {path}")
        return cls(path)

    @classmethod
    @contextmanager
    def to_write(cls, location: Location | None) -> Iterator[Self]:
        """Hold the store against other runs. None gives one in memory."""
        if location is None:
            yield cls(None)
            return
        path = _absolute(location)
        _holds_store(path)
        with _locked(path):
            for leftover in path.rglob(_HALF_WRITTEN):
                leftover.unlink()
            store = cls(path)
            if not store.manifests:
                # The root goes first, so that a half-made store is still known as one.
                store.commit()
            yield store

    def commit(self) -> None:
        """Lay the groups out in memory, then copy that over, the root last."""
        layout: dict[str, Any] = {}
        root = zarr.create_group(layout, attributes={"spreadlab_format": FORMAT_VERSION})
        for name in sorted(self.manifests):
            self.manifests[name].lay_out(SCHEMAS[name], root)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Consolidated metadata is currently not part")
            zarr.consolidate_metadata(layout)
        for key in sorted(layout, key=lambda key: key == "zarr.json"):
            content = layout[key].to_bytes()
            if self._written.get(key) != content:
                sync(self.files.set(key, layout[key]))
                self._written[key] = content
        self._load()

    def _load(self) -> zarr.Group:
        root = zarr.open_consolidated(self.files, mode="r+")
        self.arrays = {name: dict(group.arrays()) for name, group in root.groups()}
        return root


def _absolute(location: Location) -> Path:
    """A notebook may change its working folder during a run."""
    return Path(location).expanduser().absolute()


def _holds_store(path: Path) -> bool:
    """True for a store, False where one can be made, and an error for anything else."""
    foreign = InputError(f"{path} holds something other than a spreadlab store: use another path")
    if not (path / "zarr.json").is_file():
        if path.exists() and not (path.is_dir() and all(map(_is_scaffolding, path.iterdir()))):
            raise foreign
        return False
    try:
        attributes = json.loads((path / "zarr.json").read_bytes()).get("attributes", {})
    except (ValueError, AttributeError, OSError) as error:
        raise InputError(f"cannot read {path / 'zarr.json'}: {error}") from error
    if "spreadlab_format" not in attributes:
        raise foreign
    if attributes["spreadlab_format"] != FORMAT_VERSION:
        raise InputError(
            f"{path} is in format {attributes['spreadlab_format']}, and this spreadlab reads "
            f"format {FORMAT_VERSION}: upgrade spreadlab"
        )
    return True


def _is_scaffolding(entry: Path) -> bool:
    return entry.name == _LOCK or entry.match(f"zarr.{_HALF_WRITTEN}")


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    # The operating system frees this lock when its holder dies, so a killed run leaves none.
    lock = FileLock(path / _LOCK, blocking=False, thread_local=False)
    try:
        path.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(
            f"another run is writing to {path}: wait for it to end, or use another store"
        ) from None
    except OSError as error:
        raise InputError(f"cannot write to {path}: {error.strerror}") from error
    try:
        yield
    finally:
        lock.release()
