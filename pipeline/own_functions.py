"""A user's callable: finding it in a file, recognizing it later, and getting it to the workers."""

import inspect
import sys
import sysconfig
import textwrap
from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache, partial
from numbers import Number
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from spreadlab.tasks.errors import InputError, unknown_name
from spreadlab.tasks.streams import digest


def names_a_function(text: str) -> bool:
    return text.rpartition(":")[0].endswith(".py")


def load_function(reference: str, folder: Path) -> Callable[..., Any]:
    """The function that `my_file.py:function` names."""
    file, _, name = reference.rpartition(":")
    path = (folder / Path(file).expanduser()).resolve()
    if not path.is_file():
        raise InputError(f"{reference}: there is no file {path}")
    module = _module_from(path, path.read_bytes())
    functions = {key: value for key, value in vars(module).items() if callable(value)}
    if name not in functions:
        raise unknown_name(f"function in {file}", name, functions)
    return functions[name]


@lru_cache
def _module_from(path: Path, source: bytes) -> ModuleType:
    # A name of its own, so that a user's `random.py` shadows nothing.
    module = ModuleType(f"_own_{path.stem}_{digest(source)}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    try:
        exec(compile(source, path, "exec"), vars(module))
    except Exception as error:
        raise InputError(f"{path} fails to import: {type(error).__name__}: {error}") from error
    return module


def source_digest(function: Callable[..., Any]) -> str:
    """A hash of a callable's source and of the values bound into it; not of what it calls."""
    return digest(_spelled_out(function, depth=6).encode())


def _spelled_out(value: Any, depth: int) -> str:
    """Text that changes with `value` and is the same in every process."""
    inner = partial(_spelled_out, depth=depth - 1)
    if value is None or isinstance(value, Number | str | bytes | Path):
        return repr(value)
    if isinstance(value, np.ndarray) and value.dtype != object:
        return f"{value.shape}{digest(value.tobytes())}"
    if depth == 0:
        return type(value).__name__
    if isinstance(value, list | tuple):
        return f"[{','.join(map(inner, value))}]"
    if isinstance(value, set | frozenset):
        return ",".join(sorted(map(inner, value)))
    if isinstance(value, Mapping):
        return ",".join(sorted(f"{inner(key)}:{inner(item)}" for key, item in value.items()))
    if isinstance(value, partial):
        return inner([value.func, value.args, value.keywords])
    if isinstance(value, CodeType):
        return inner([value.co_code, value.co_names]) + _spelled_out(value.co_consts, depth)
    if inspect.ismethod(value):
        return inner(value.__func__) + inner(getattr(value.__self__, "__dict__", None))
    if inspect.isfunction(value):
        return _function_spelled_out(value, depth)
    if hasattr(value, "__wrapped__"):
        return inner(value.__wrapped__)
    if callable(value) and inspect.ismethod(value.__call__):
        return inner(value.__call__)
    return getattr(value, "__qualname__", type(value).__name__)


def _function_spelled_out(function: Any, depth: int) -> str:
    # Lists, dicts and sets that a function closes over tend to be logs and caches, not settings.
    enclosed = [
        cell.cell_contents
        for cell in function.__closure__ or ()
        if not isinstance(cell.cell_contents, list | dict | set)
    ]
    bound = _spelled_out([function.__defaults__, function.__kwdefaults__, enclosed], depth - 1)
    # A lambda's "source" is the whole line around it, and a function typed at a prompt has none.
    if function.__name__ != "<lambda>":
        try:
            return textwrap.dedent(inspect.getsource(function.__code__)) + bound
        except OSError:
            pass
    return _spelled_out(function.__code__, depth) + bound


class Portable:
    """A callable that travels with its code, so that workers need none of the user's files."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.__wrapped__ = function
        self.__signature__ = inspect.signature(function)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.__wrapped__(*arguments, **keywords)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, (self._packed,)

    @cached_property
    def _packed(self) -> bytes:
        import cloudpickle

        function = self.__wrapped__
        module = inspect.getmodule(function.func if isinstance(function, partial) else function)
        if module is None or _is_installed(module):
            return cloudpickle.dumps(function)
        cloudpickle.register_pickle_by_value(module)
        try:
            return cloudpickle.dumps(function)
        finally:
            cloudpickle.unregister_pickle_by_value(module)


@lru_cache(maxsize=64)
def _unpack(packed: bytes) -> Portable:
    import cloudpickle

    portable = Portable(cloudpickle.loads(packed))
    portable._packed = packed
    return portable


def _is_installed(module: ModuleType) -> bool:
    file = getattr(module, "__file__", None)
    if file is None or module.__name__.partition(".")[0] == "spreadlab":
        return True
    path = Path(file)
    return "site-packages" in path.parts or path.is_relative_to(sysconfig.get_path("stdlib"))
