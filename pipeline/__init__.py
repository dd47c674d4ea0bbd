"""Locate the source of a spread and benchmark influence rankings, on Dask.

Names load on first use, so that importing the package loads neither Dask nor numba.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    # Studies
    "sweep": "localization.interface",
    "cell": "localization.interface",
    "simulate": "localization.interface",
    "compete": "competition.interface",
    "replay": "competition.interface",
    "run": "running.interface",
    "start": "running.interface",
    # Their results
    "open": "results",
    "status": "results",
    "summarize": "localization.summary",
    "standings": "competition.summary",
    "head_to_head": "competition.summary",
    "separation": "competition.summary",
    "fingerprints": "competition.summary",
    "report": "reporting",
    # One network
    "read_network": "tasks.files",
    "locate": "questions.source",
    "centrality": "questions.spreaders",
    "describe": "questions.statistics",
    "place": "questions.observers",
    # Types and constants
    "Network": "tasks.network",
    "State": "storage.schema",
    "TEN": "tasks.rankings",
    "InputError": "tasks.errors",
    "Unreachable": "tasks.errors",
    "DamagedStore": "storage.group",
    "ClusterError": "cluster",
    "FailedResultsWarning": "running.runs",
}

__all__ = sorted([*_HOMES, "plot"])


def __getattr__(name: str) -> Any:
    if name == "plot":
        return import_module("spreadlab.plot")
    if name not in _HOMES:
        raise AttributeError(f"module 'spreadlab' has no attribute {name!r}")
    return getattr(import_module(f"spreadlab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
