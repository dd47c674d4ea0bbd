"""The function that `my_file.py:function` names."""

import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from spreadlab.tasks.errors import InputError, unknown_name


def names_a_function(text: str) -> bool:
    return text.rpartition(":")[0].endswith(".py")


def load_function(reference: str, folder: Path) -> Callable[..., Any]:
    file, _, name = reference.rpartition(":")
    path = (folder / Path(file).expanduser()).resolve()
    if not path.is_file():
        raise InputError(f"{reference}: there is no file {path}")
    functions = {key: value for key, value in vars(_run(path)).items() if callable(value)}
    if name not in functions:
        raise unknown_name(f"function in {file}", name, functions)
    return functions[name]


def _run(path: Path) -> ModuleType:
    """Afresh, with the files beside it that it imports.

    None of them stays in `sys.modules`. So another folder's `helper.py` is never taken for this
    one's, and cloudpickle sends their code to the workers instead of their names.
    """
    # A name of its own, so that a user's `random.py` shadows nothing.
    module, before = ModuleType(f"_own_{path.stem}"), set(sys.modules)
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    search_path, sys.path = sys.path, [*sys.path, str(path.parent)]
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except Exception as error:
        raise InputError(f"{path} fails to import: {type(error).__name__}: {error}") from error
    finally:
        sys.path = search_path
        for name in set(sys.modules) - before:
            loaded = sys.modules[name]
            if not is_installed(loaded) and Path(str(loaded.__file__)).is_relative_to(path.parent):
                del sys.modules[name]
    return module


def is_installed(module: ModuleType) -> bool:
    """Whether a worker can be expected to import it."""
    file = getattr(module, "__file__", None)
    if not isinstance(file, str) or module.__name__.partition(".")[0] == "spreadlab":
        return True
    path = Path(file)
    in_packages = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return in_packages or path.is_relative_to(sysconfig.get_path("stdlib"))
