"""Text that changes when a user's function or data does, and is the same in every process."""

import dis
import inspect
import linecache
import textwrap
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import pairwise
from numbers import Number
from pathlib import PurePath
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.streams import digest

_MUTATORS = {"append", "extend", "add", "update", "setdefault", "pop", "clear"}


def source_digest(function: Callable[..., Any]) -> str:
    """A hash of a callable's source and of the values bound into it; not of what it calls."""
    return digest(spelled_out(function).encode())


def spelled_out(value: Any, depth: int = 10) -> str:
    inner = partial(spelled_out, depth=depth - 1)
    if value is None or isinstance(value, Number | str | bytes | PurePath):
        return repr(value)
    if depth == 0 or isinstance(value, type | ModuleType):
        return getattr(value, "__name__", type(value).__name__)
    if isinstance(value, np.ndarray):
        content = inner(value.tolist()) if value.dtype == object else digest(value.tobytes())
        return f"{value.shape}{content}"
    if isinstance(value, list | tuple):
        return f"[{','.join(map(inner, value))}]"
    if isinstance(value, set | frozenset):
        return ",".join(sorted(map(inner, value)))
    if isinstance(value, Mapping):
        return ",".join(sorted(f"{inner(key)}:{inner(item)}" for key, item in value.items()))
    if isinstance(value, CodeType):
        return inner([value.co_code, value.co_names]) + spelled_out(value.co_consts, depth)
    if inspect.isfunction(value):
        bound = [value.__defaults__, value.__kwdefaults__, _enclosed(value)]
        return (_source(value.__code__) or spelled_out(value.__code__, depth)) + inner(bound)
    return inner(_parts(value))


def _parts(value: Any) -> Any:
    """What an object is made of, leaving out the caches of those that keep them."""
    if isinstance(value, partial):
        return value.func, value.args, value.keywords
    if inspect.ismethod(value):
        return value.__func__, value.__self__.__getstate__()
    if hasattr(value, "__wrapped__"):
        return value.__wrapped__
    if isinstance(value, Network):
        return value.fingerprint, value.labels
    if hasattr(value, "is_directed") and hasattr(value, "adjacency"):
        return dict(value.nodes(data=True)), dict(value.adjacency()), value.graph
    if hasattr(value, "tocoo"):
        entries = value.tocoo()
        return entries.shape, entries.coords, entries.data
    if hasattr(value, "to_numpy"):
        return value.to_numpy(), [np.asarray(axis) for axis in getattr(value, "axes", ())]
    if callable(value) and inspect.ismethod(value.__call__):
        return value.__call__
    shown = repr(value)
    return type(value), value.__getstate__() or (None if " at 0x" in shown else shown)


def _enclosed(function: Any) -> list[Any]:
    """The values that it closes over, but for the logs and caches that it writes to."""
    steps = [step for code in _nested(function.__code__) for step in dis.get_instructions(code)]
    written = {step.argval for step, after in pairwise(steps) if str(after.argval) in _MUTATORS}
    written |= {step.argval for step in steps if step.opname == "STORE_DEREF"}
    stores_items = any(step.opname == "STORE_SUBSCR" for step in steps)
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    values = [cell.cell_contents for name, cell in cells if name not in written]
    return [value for value in values if not (stores_items and type(value) is dict)]


def _source(code: CodeType) -> str | None:
    """None if the code's text cannot be had, and its bytecode must stand in.

    So it is for a lambda, whose "source" is the whole line around it; for a function typed at a
    prompt; and for one whose file was edited after it was imported.
    """
    if code.co_name == "<lambda>":
        return None
    with suppress(OSError, SyntaxError), warnings.catch_warnings(action="ignore"):
        source = inspect.getsource(code)
        file = compile("".join(linecache.getlines(code.co_filename)), code.co_filename, "exec")
        if code in _nested(file):
            return textwrap.dedent(source)
    return None


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)
