"""Compiled kernels, kept in the user's cache folder.

numba's own cache goes stale when a kernel calls one that was edited in another file, and raises on
a cut file or a full disk. Here a module's kernels are filed under a digest of everything that they
are compiled from, and a file that is damaged or cannot be written only means compiling again.
Import other modules' kernels and constants by name (`from x import y`), so the digest finds them.
"""

import os
import secrets
import sys
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path

import llvmlite
import numba
import numpy as np
import platformdirs
from numba.extending import is_jitted

_CHECKSUM_BYTES = sha256().digest_size


class ModuleCache:
    """A file for each key, which starts with the checksum of the rest."""

    def __init__(self, module_name: str) -> None:
        self._folder = _root() / _digest(module_name)

    def get(self, key: bytes) -> bytes | None:
        try:
            stored = self._path(key).read_bytes()
        except OSError:
            return None
        checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        return content if sha256(content).digest() == checksum else None

    def put(self, key: bytes, content: bytes) -> None:
        partial = self._folder / f"{secrets.token_hex(8)}.partial"
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            try:
                partial.write_bytes(sha256(content).digest() + content)
                partial.replace(self._path(key))
            finally:
                partial.unlink(missing_ok=True)

    def _path(self, key: bytes) -> Path:
        return self._folder / sha256(key).hexdigest()[:32]


@cache
def _root() -> Path:
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    return Path(chosen or platformdirs.user_cache_path("spreadlab")).absolute() / "kernels"


@cache
def _digest(module_name: str) -> str:
    """Covers a module's source and constants, and the modules whose kernels it calls."""
    module = sys.modules[module_name]
    digest = sha256(module_name.encode() + _compiler() + Path(str(module.__file__)).read_bytes())
    for value in list(vars(module).values()):
        if is_jitted(value) and value.__module__ != module_name:
            digest.update(_digest(value.__module__).encode())
        elif isinstance(value, int | float | np.number):
            digest.update(repr(value).encode())
        elif isinstance(value, type) and issubclass(value, tuple):
            digest.update(repr(getattr(value, "_fields", ())).encode())
    return digest.hexdigest()[:16]


@cache
def _compiler() -> bytes:
    """Covers the versions that make the code, and this folder's options and instructions."""
    versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
    sources = (path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    return sha256(repr(versions).encode() + b"".join(sources)).digest()
