"""A store's files, by their paths within it: in a folder, or in memory."""

import os
import time
from contextlib import suppress
from pathlib import Path

HALF_WRITTEN = ".partial"
# Windows refuses a rename for the moment in which a reader or a virus scanner has the file open.
_PAUSES = (0.01, 0.05, 0.25, 1, 2)


class MemoryFiles:
    def __init__(self) -> None:
        self._folders: dict[str, dict[str, bytes]] = {}

    def read(self, key: str) -> bytes | None:
        folder, _, name = key.rpartition("/")
        return self._folders.get(folder, {}).get(name)

    def write(self, key: str, content: bytes) -> None:
        folder, _, name = key.rpartition("/")
        self._folders.setdefault(folder, {})[name] = content

    def delete(self, key: str) -> None:
        folder, _, name = key.rpartition("/")
        self._folders.get(folder, {}).pop(name, None)

    def names(self, folder: str) -> list[str]:
        return list(self._folders.get(folder, ()))


class FolderFiles:
    """A write is whole and on the disk before the next begins, so a power cut keeps their order."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def read(self, key: str) -> bytes | None:
        try:
            return (self._path / key).read_bytes()
        except FileNotFoundError:
            return None

    def write(self, key: str, content: bytes) -> None:
        path = self._path / key
        self._make(path.parent)
        draft = path.with_name(path.name + HALF_WRITTEN)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        _rename(draft, path)
        _sync(path.parent)

    def delete(self, key: str) -> None:
        with suppress(FileNotFoundError):
            (self._path / key).unlink()
            _sync((self._path / key).parent)

    def names(self, folder: str) -> list[str]:
        found = (path.name for path in (self._path / folder).glob("*"))
        return [name for name in found if not name.endswith(HALF_WRITTEN)]

    def _make(self, folder: Path) -> None:
        if not folder.is_dir():
            self._make(folder.parent)
            folder.mkdir()
            _sync(folder.parent)


Files = MemoryFiles | FolderFiles


def _rename(draft: Path, path: Path) -> None:
    for pause in _PAUSES:
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(pause)
    draft.replace(path)


def _sync(folder: Path) -> None:
    # Windows and some shared file systems cannot do this for a folder.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
