"""Locate the source of a spread and benchmark influence rankings, on Dask.

Names load on first use, so that importing the package loads neither Dask nor numba.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "InputError": "tasks.errors",
    "Network": "tasks.network",
    "read_network": "tasks.files",
    "locate": "questions.source",
    "centrality": "questions.spreaders",
    "describe": "questions.statistics",
    "place": "questions.observers",
}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'spreadlab' has no attribute {name!r}")
    return getattr(import_module(f"spreadlab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
