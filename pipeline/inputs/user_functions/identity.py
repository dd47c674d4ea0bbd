"""Digests of a user's function or data that are the same in every process.

They catch most edits at once. What they cannot see, such as a data file or an object's state, the
engine's audit catches by recomputing.
"""

import ast
import inspect
import sys
import textwrap
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from numbers import Number
from pathlib import PurePath
from types import ModuleType
from typing import Any

import numpy as np

from spreadlab.inputs.user_functions.loading import is_installed
from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.streams import digest


def code_digest(function: Callable[..., Any], bound: Any) -> str:
    """Of its source, that of the user's helpers and constants that it names, and `bound` values."""
    return digest(spelled_out([_code_of(function), bound]).encode())


def data_digest(function: Callable[..., Any]) -> str:
    """Of the containers and objects that it names. They may be mere logs, so it proves no edit."""
    texts = []
    for each in _reached(function, set()):
        # Some objects, such as open files, will not say what they hold.
        with suppress(Exception):
            texts.append(spelled_out(each, depth=4))
    return digest("".join(texts).encode())


def _code_of(function: Callable[..., Any]) -> list[str]:
    return [each for each in _reached(function, set()) if isinstance(each, str)]


def _reached(value: Any, seen: set[int]) -> Iterator[Any]:
    """Code and constants as text, and anything else as it is."""
    if isinstance(value, Number | str):
        yield repr(value)
    elif isinstance(value, tuple):
        for each in value:
            yield from _reached(each, seen)
    elif not callable(value):
        yield value
    elif id(value) not in seen:
        seen.add(id(value))
        inner = value.func if isinstance(value, partial) else getattr(value, "__func__", value)
        inner = inspect.unwrap(inner)
        module = sys.modules.get(getattr(inner, "__module__", ""))
        if inner is not value:
            yield getattr(getattr(value, "__self__", None), "__dict__", None)
            yield from _reached(inner, seen)
        elif module and is_installed(module):
            yield getattr(value, "__qualname__", type(value).__qualname__)
        elif not inspect.isfunction(value):
            members = vars(value if isinstance(value, type) else type(value))
            attributes = {**members, **getattr(value, "__dict__", {})}.items()
            yield {
                name: each for name, each in attributes if not (name[:2] == "__" or callable(each))
            }
            for method in filter(inspect.isfunction, members.values()):
                yield from _reached(method, seen)
        elif tree := _parsed(value):
            yield ast.unparse(tree)
            for each in _named_in(tree, value):
                yield from _reached(each, seen)
        else:
            yield [each for each in value.__code__.co_consts if not inspect.iscode(each)]
            with suppress(ValueError):
                named = inspect.getclosurevars(value)
                yield {**named.nonlocals, **named.globals}


def _parsed(function: Callable[..., Any]) -> ast.AST | None:
    """None for a function typed at a prompt, and for a lambda, whose source is its whole line."""
    if function.__name__ != "<lambda>":
        with suppress(OSError, SyntaxError), warnings.catch_warnings(action="ignore"):
            return ast.parse(textwrap.dedent(inspect.getsource(function)))
    return None


def _named_in(tree: ast.AST, function: Any) -> Iterator[Any]:
    """The values of the outside names that it only reads, `helpers.name` included."""
    nodes, outside = list(ast.walk(tree)), dict(function.__globals__)
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):
            outside[name] = cell.cell_contents
    for node in nodes:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            outside.pop(node.id, None)
        elif isinstance(node, ast.arg):
            outside.pop(node.arg, None)
    for node in nodes:
        if isinstance(node, ast.Name) and not node.id.startswith("__"):
            yield outside.get(node.id)
        elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            owner = outside.get(node.value.id)
            if isinstance(owner, ModuleType) and not is_installed(owner):
                yield getattr(owner, node.attr, None)


def spelled_out(value: Any, depth: int = 10) -> str:
    """Data as text, whatever the order of its sets and dicts."""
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
    return inner(_parts(value))


def _parts(value: Any) -> Any:
    """What an object is made of, leaving out the caches of those that keep them."""
    if isinstance(value, Network):
        return value.fingerprint, value.labels
    if hasattr(value, "is_directed") and hasattr(value, "adjacency"):
        return dict(value.nodes(data=True)), dict(value.adjacency()), value.graph
    if hasattr(value, "tocoo"):
        entries = value.tocoo()
        return entries.shape, entries.coords, entries.data
    if hasattr(value, "to_numpy"):
        return value.to_numpy(), [np.asarray(axis) for axis in getattr(value, "axes", ())]
    if callable(value):
        return _code_of(value)
    shown = repr(value)
    return type(value), value.__getstate__() or (None if " at 0x" in shown else shown)
