"""numba's options, in one place.

numba's own cache goes stale when a kernel calls one that was edited in another file, and fails
beside a read-only install. So each module's kernels are cached in the user's cache folder, under a
digest of everything that they are compiled from. Import other modules' kernels and constants by
name (`from x import y`), which is how the digest finds them.
"""

import hashlib
import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar, cast

import numba
import platformdirs
from llvmlite.binding import get_host_cpu_name
from numba.extending import is_jitted

Function = TypeVar("Function", bound=Callable[..., Any])

_config: Any = numba.config


def kernel(function: Function) -> Function:
    """Compile on first use, without the GIL. No fast-math: results are the same on any CPU.

    Never return arrays in a tuple to Python: numba then turns a Ctrl-C into a SystemError.
    """
    return _compile(function, inline="never")


def inlined(function: Function) -> Function:
    """A step of a kernel, pasted into its caller: a call that passes arrays counts references."""
    return _compile(function, inline="always")


def _compile(function: Function, *, inline: Literal["never", "always"]) -> Function:
    dispatcher = numba.njit(nogil=True, error_model="numpy", inline=inline)(function)
    folder = _cache_folder()
    if folder is not None and is_jitted(dispatcher):
        # numba reads the setting only here, so the user's own functions keep theirs.
        theirs = _config.CACHE_DIR
        _config.CACHE_DIR = str(folder / _digest(function.__module__))
        try:
            dispatcher.enable_caching()
        finally:
            _config.CACHE_DIR = theirs
    return cast(Function, dispatcher)


@cache
def _cache_folder() -> Path | None:
    """Where compiled code is kept; None if that cannot be written, and each start compiles."""
    folder = Path(_config.CACHE_DIR or platformdirs.user_cache_path("spreadlab")) / "kernels"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


@cache
def _digest(module_name: str) -> str:
    """Covers a module's source and constants, the modules whose kernels it calls, and the CPU."""
    module = sys.modules[module_name]
    digest = hashlib.sha256(f"{module_name} {numba.__version__} {get_host_cpu_name()}".encode())
    for path in (__file__, module.__file__):
        digest.update(Path(str(path)).read_bytes())
    for value in list(vars(module).values()):
        if is_jitted(value) and value.__module__ != module_name:
            digest.update(_digest(value.__module__).encode())
        elif isinstance(value, int | float):
            digest.update(repr(value).encode())
    return digest.hexdigest()[:16]
